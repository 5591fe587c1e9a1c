#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>

#include "_cgo_export.h"

long bounce(long depth) { return fromC(depth) + 1; }

static void *callBack(void *calls) {
	intptr_t sum = 0;
	for (intptr_t i = 0; i < (intptr_t)calls; i++)
		sum += fromC(i % 3);
	return (void *)sum;
}

// The threads have small stacks, which the slow paths run on.
long onThreads(long calls) {
	enum { count = 4 };
	pthread_t threads[count];
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], &small, callBack, (void *)calls))
			return -1;
	long sum = 0;
	for (int i = 0; i < count; i++) {
		void *part;
		pthread_join(threads[i], &part);
		sum += (intptr_t)part;
	}
	pthread_attr_destroy(&small);
	return sum;
}

int interrupted(void) { return poll(0, 0, 1) < 0 && errno == EINTR; }

static void *computeAndBlock(void *unused) {
	intptr_t count = 0;
	for (int i = 0; i < 40; i++) {
		compute(i);
		count += interrupted();
	}
	return (void *)count;
}

long interruptedAfterCallbacks(int onOwnThread) {
	void *count;
	pthread_t thread;
	if (!onOwnThread)
		return (intptr_t)computeAndBlock(0);
	if (pthread_create(&thread, 0, computeAndBlock, 0))
		return -1;
	pthread_join(thread, &count);
	return (intptr_t)count;
}
