package main

import "latecc/testdata/programs/naming/lib"

//go:noinline
func drive(f func(int) uint64) {
	for range 100 {
		sink += f(100_000)
	}
}

//go:noinline
func three(yield func(int) bool) {
	_ = yield(1) && yield(2) && yield(3)
}

//go:noinline
func north() {
	drive(func(int) uint64 { return sink })
	drive(lib.Mixer(1))
	drive(lib.Second(1))
	drive(lib.Nested(2)())
	sink += uint64(lib.Sum(three))
}

//go:noinline
func south() {
	a, b := lib.OneLine()
	drive(a)
	drive(b)
	drive(b)
	drive(lib.Mixer(2))
	drive(lib.Through())
	drive(lib.Constant(uint64(3)))
	sink += uint64(lib.Sum(three))
	for n := range lib.Pairs(three, drive) {
		drive(func(int) uint64 { return uint64(n) })
		drive(lib.Second(n))
	}
}

var early = lib.Mixer(3)

func closures() {
	north()
	south()
	drive(early)
}
