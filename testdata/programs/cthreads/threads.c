#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "_cgo_export.h"

long cpu_in_c, disturbed;
static volatile unsigned long sink;

long thread_cpu(void) {
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

// BURNER defines a function that uses some microseconds of CPU.
#define BURNER(name, factor) \
	__attribute__((noinline)) static void name(long us) { \
		unsigned long x = 1; \
		for (long end = thread_cpu() + us * 1000; thread_cpu() < end;) \
			for (int i = 0; i < 50000; i++) \
				x = x * factor + i; \
		sink = x; \
	}

BURNER(light, 6364136223846793005UL)
BURNER(heavy, 2862933555777941757UL)

static void add(long *sum, long n) { __atomic_add_fetch(sum, n, __ATOMIC_RELAXED); }

static void *body(void *work) {
	((void (*)(void))work)();
	add(&cpu_in_c, thread_cpu());
	return 0;
}

static pthread_t start(void (*work)(void)) {
	pthread_t thread;
	pthread_create(&thread, 0, body, work);
	return thread;
}

static void both(void) {
	for (int i = 0; i < 20; i++) {
		light(15000);
		heavy(45000);
	}
}

void run_long(void) { pthread_join(start(both), 0); }

static void brief(void) { light(20000); }

void run_short(void) {
	for (int i = 0; i < 40; i++)
		pthread_join(start(brief), 0);
}

static void calling(void) {
	for (int i = 0; i < 40; i++) {
		heavy(20000);
		long before = thread_cpu();
		calledBack();
		add(&cpu_in_c, before - thread_cpu());
	}
}

void run_callbacks(void) { pthread_join(start(calling), 0); }

static void pausing(void) {
	static const struct timespec outside = {0, 20000000};
	for (int i = 0; i < 5; i++) {
		sleepInKernel();
		nanosleep(&outside, 0);
	}
}

void run_syscalls(void) { pthread_join(start(pausing), 0); }

static const struct timespec moment = {0, 200000};

static void sleeping(void) {
	for (int i = 0; i < 400; i++) {
		heavy(1500);
		add(&disturbed, nanosleep(&moment, 0) != 0);
	}
}

static sigset_t block_all(void) {
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, 0);
	return all;
}

// waiting and polling block every signal, and let all in while they sleep.
static void waiting(void) {
	sigset_t all = block_all();
	for (int i = 0; i < 600; i++) {
		light(500);
		add(&disturbed, sigtimedwait(&all, 0, &moment) >= 0 || errno != EAGAIN);
	}
}

static void polling(void) {
	block_all();
	sigset_t none;
	sigemptyset(&none);
	for (int i = 0; i < 600; i++) {
		light(500);
		add(&disturbed, ppoll(0, 0, &moment, &none) != 0);
	}
}

// scanning lets them in too, but never sleeps, and so it is often found running with another mask than its own.
static void scanning(void) {
	static const struct timespec at_once;
	block_all();
	sigset_t none;
	sigemptyset(&none);
	int ends[2];
	add(&disturbed, pipe(ends) != 0);
	struct pollfd quiet[500];
	for (int i = 0; i < 500; i++)
		quiet[i] = (struct pollfd){ends[0], POLLIN};
	for (int i = 0; i < 10000; i++) {
		light(50);
		add(&disturbed, ppoll(quiet, 500, &at_once, &none) != 0);
	}
}

void run_signals(void) {
	pthread_t threads[] = {start(sleeping), start(waiting), start(polling), start(scanning)};
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], 0);
}
