package main

import "time"

var (
	questions = make(chan time.Duration, 1) // how long to take
	answers   = make(chan time.Duration, 1) // when it was sent
)

func answer() {
	for delay := range questions {
		if delay >= time.Millisecond {
			time.Sleep(delay)
		} else {
			spin(int(delay))
		}
		answers <- now()
	}
}

// ask is blocked until the answer is sent, and runnable from then on.
//
//go:noinline
func (t *truth) ask(delay time.Duration) {
	questions <- delay
	asked := now()
	t.Blocked += max(<-answers-asked, 0)
}

//go:noinline
func shortWait(t *truth) { t.ask(5 * time.Microsecond) }

//go:noinline
func mediumWait(t *truth) { t.ask(100 * time.Microsecond) }

//go:noinline
func longWait(t *truth) {
	entered := now()
	t.ask(2 * time.Millisecond)
	t.Inside += now() - entered
}

func inlinedWait(t *truth) { t.ask(20 * time.Microsecond) }

func waits() {
	go answer()
	short, medium, long, inline := truthOf("main.shortWait"), truthOf("main.mediumWait"), truthOf("main.longWait"), truthOf("main.inlinedWait")
	for round := range 4000 {
		l := begin()
		shortWait(short)
		short.end(l, 1)
		if round%4 == 0 {
			l = begin()
			inlinedWait(inline)
			inline.end(l, 1)
		}
		if round%20 == 0 {
			l = begin()
			mediumWait(medium)
			medium.end(l, 1)
		}
		if round%400 == 0 {
			l = begin()
			longWait(long)
			long.end(l, 1)
		}
	}
}
