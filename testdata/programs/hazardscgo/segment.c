#include <sys/syscall.h>
#include <unistd.h>

long bounce(long depth);

static long mismatches;

#ifdef __x86_64__
#include <asm/prctl.h>

// Large enough for any probe that took it for its table.
static char own[1 << 22];
static int set;

static void checkSegment(void) {
	if (!set++) syscall(SYS_arch_prctl, ARCH_SET_GS, own);
	char *base;
	syscall(SYS_arch_prctl, ARCH_GET_GS, &base);
	mismatches += base != own;
}

long segmentMismatches(void) {
	for (unsigned long i = 0; i < sizeof own; i++) mismatches += own[i] != 0;
	return mismatches;
}
#else
static void checkSegment(void) {}
long segmentMismatches(void) { return mismatches; }
#endif

long keepsSegment(long depth) {
	checkSegment();
	long result = bounce(depth);
	checkSegment();
	return result;
}
