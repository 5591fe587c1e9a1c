#include <time.h>

static volatile long tracebacks;

void countTraceback(void *arg) { tracebacks++; }

long tracebacksWhileSpinning(void) {
	for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
	}
	return tracebacks;
}
