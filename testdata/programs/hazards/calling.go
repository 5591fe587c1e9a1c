package main

import (
	"fmt"
	"reflect"
	"runtime"

	"latecc/testdata/programs/hazards/own"
	"latecc/testdata/programs/hazards/shapes"
)

var (
	valueCalls   = own.Calls("main.base.value")
	pointerCalls = own.Calls("main.(*base).pointer")
	boxCalls     = own.Calls("main.(*box[...]).get")
	mixCalls     = own.Calls("main.mix")
	spreadCalls  = own.Calls("main.spread")
	gatherCalls  = own.Calls("main.gather")
	closureCalls = own.Calls("main.scaler.func1")
)

type base struct{ n int }

//go:noinline
func (b base) value() int {
	valueCalls.Add(1)
	return b.n
}

//go:noinline
func (b *base) pointer() int {
	pointerCalls.Add(1)
	return b.n
}

// The wrappers of its promoted methods end in tail calls.
type embedding struct {
	_ int
	*base
}

type box[T any] struct{ content T }

//go:noinline
func (b *box[T]) get() T {
	boxCalls.Add(1)
	return b.content
}

type methods interface {
	value() int
	pointer() int
}

var receivers = []methods{&base{1}, embedding{base: &base{2}}, &embedding{base: &base{3}}}

func wrappers() {
	var getter interface{ get() string } = &box[string]{"text"}
	made := reflect.MakeFunc(reflect.TypeFor[func() int](), func([]reflect.Value) []reflect.Value {
		return reflect.ValueOf(receivers[1].value).Call(nil)
	}).Interface().(func() int)
	sum := 0
	for i := range 3000 {
		r := receivers[i%len(receivers)]
		for _, f := range []func() int{r.value, r.pointer, base{4}.value, (&box[int]{i}).get, made} {
			sum += f()
		}
		sum += methods.pointer(r) + len(getter.get())
		sum += shapes.Larger(i, 7) + shapes.Positive(-i) + int(shapes.Larger(1.5, 2.5)) + len(shapes.Larger("a", "bc"))
	}
	fmt.Println(sum)
}

// Together these fill the argument registers of either architecture.
type (
	integers struct{ a, b, c, d, e, f, g, h, i int }
	more     struct{ j, k, l, m, n, o, p int }
	floats   struct{ a, b, c, d, e, f, g, h, i, j, k, l, m, n, o float64 }
)

//go:noinline
func mix(x integers, y more, z floats, last float32) (integers, more, floats, float32) {
	mixCalls.Add(1)
	return integers{x.b, x.c, x.d, x.e, x.f, x.g, x.h, x.i, x.a + y.j}, more{y.k, y.l, y.m, y.n, y.o, y.p, y.j + 1},
		floats{z.b, z.c, z.d, z.e, z.f, z.g, z.h, z.i, z.j, z.k, z.l, z.m, z.n, z.o, z.a + 0.25}, last + 1
}

// spread has floating-point results only, and gather such arguments only.
//
//go:noinline
func spread(n int) (complex128, float32) {
	spreadCalls.Add(1)
	return complex(float64(n), 0.5), float32(n % 64)
}

//go:noinline
func gather(c complex128, f float32) int {
	gatherCalls.Add(1)
	return int(real(c)*imag(c)) + int(f)
}

//go:noinline
func scaler(factor int) func(integers) int {
	return func(x integers) int {
		closureCalls.Add(1)
		return factor * (x.a ^ x.e ^ x.i)
	}
}

func registers() {
	x, y, last := integers{1, 2, 3, 4, 5, 6, 7, 8, 9}, more{10, 11, 12, 13, 14, 15, 16}, float32(0)
	z := floats{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	sum, scale := 0, scaler(3)
	for i := range 200_000 {
		x, y, z, last = mix(x, y, z, last)
		sum += scale(x) + gather(spread(i))
	}
	fmt.Println(x, y, z, last, sum)
}

var kept *[8]int

func allocations() {
	runtime.GOMAXPROCS(1)
	least := ^uint64(0)
	// The runtime's background goroutines allocate now and then.
	for range 5 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for i := range 2000 {
			kept = &[8]int{gather(spread(i))}
		}
		runtime.ReadMemStats(&after)
		least = min(least, after.Mallocs-before.Mallocs)
	}
	fmt.Println(least, "allocations")
}
