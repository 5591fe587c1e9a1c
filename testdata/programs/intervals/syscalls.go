package main

import (
	"runtime"
	"syscall"
)

var buffer [4 << 20]byte

func read(fd, size int) {
	if _, err := syscall.Read(fd, buffer[:size]); err != nil {
		panic(err)
	}
}

//go:noinline
func shortSystemCall(fd int) { read(fd, 128<<10) }

//go:noinline
func longSystemCall(t *truth, fd int) {
	entered := now()
	read(fd, len(buffer))
	t.Inside += now() - entered
}

// An interrupted sleep is as good as a whole one.
//
//go:noinline
func sleepingSystemCall(t *truth) {
	entered := now()
	_ = syscall.Nanosleep(&syscall.Timespec{Nsec: 300_000}, nil)
	t.Inside += now() - entered
}

//go:noinline
func timedAmongCalls(t *truth, steps int) {
	entered := now()
	spin(steps)
	t.Inside += now() - entered
}

//go:noinline
func untimedAmongCalls() { spin(shortSteps) }

func inlinedAmongCalls(steps int) { spin(steps) }

func amongSystemCalls() {
	runtime.LockOSThread()
	zeros, err := syscall.Open("/dev/zero", syscall.O_RDONLY, 0)
	if err != nil {
		panic(err)
	}
	short, long, sleeping := truthOf("main.shortSystemCall"), truthOf("main.longSystemCall"), truthOf("main.sleepingSystemCall")
	timed, untimed, inline := truthOf("main.timedAmongCalls"), truthOf("main.untimedAmongCalls"), truthOf("main.inlinedAmongCalls")
	for round := range 5000 {
		steps, calls := about(10_000), about(30)
		l := begin()
		shortSystemCall(zeros)
		short.end(l, 1)

		l = begin()
		timedAmongCalls(timed, 3*steps) // long enough for the budget to pay for it
		timed.end(l, 1)

		l = begin()
		for range calls {
			untimedAmongCalls()
		}
		untimed.end(l, calls)

		l = begin()
		inlinedAmongCalls(steps)
		inline.end(l, 1)

		switch round % 50 {
		case 0:
			l = begin()
			longSystemCall(long, zeros)
			long.end(l, 1)
		case 25:
			l = begin()
			sleepingSystemCall(sleeping)
			sleeping.end(l, 1)
		}
	}
}
