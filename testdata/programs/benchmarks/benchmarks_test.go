// Package benchmarks uses the timer in every way. Only measured runs while it is on.
package benchmarks

import (
	"sync"
	"testing"
	"time"
)

var (
	sum  uint64
	kept []byte
)

//go:noinline
func spin(n int) (x uint64) {
	for i := range n {
		x = x*31 + uint64(i)
	}
	return x
}

//go:noinline
func prepare(n int) {
	sum += spin(n)
	kept = make([]byte, 1<<10)
}

//go:noinline
func measured(n int) uint64 { return spin(n) }

//go:noinline
func allocate() { kept = make([]byte, 4096) }

const long = 60_000_000

func TestFirst(*testing.T) { measured(1) }

func BenchmarkLoop(b *testing.B) {
	prepare(long)
	for b.Loop() {
		measured(20_000)
	}
	prepare(long / 4)
}

func BenchmarkReset(b *testing.B) {
	prepare(100)
	b.ResetTimer()
	for range b.N {
		measured(10)
		allocate()
	}
}

func BenchmarkPaused(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		prepare(40_000)
		b.StartTimer()
		measured(20_000)
	}
}

func BenchmarkSizes(b *testing.B) {
	prepare(100)
	for _, size := range []struct {
		name  string
		calls int
	}{{"small", 2}, {"large", 2000}} {
		b.Run(size.name, func(inner *testing.B) {
			b.StopTimer() // the parent's, which changes nothing
			for inner.Loop() {
				for range size.calls {
					measured(1)
				}
			}
		})
		prepare(100)
	}
}

func BenchmarkParallel(b *testing.B) {
	prepare(100)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			measured(1000)
		}
	})
}

//go:noinline
func await(done chan struct{}) { <-done }

// Its helper waits through the set-up, and on into the timed part.
func BenchmarkWaiting(b *testing.B) {
	var helper sync.WaitGroup
	done := make(chan struct{})
	wake := done
	helper.Go(func() { await(wake) })
	time.Sleep(200 * time.Millisecond)
	for b.Loop() {
		measured(1000)
		if done != nil {
			close(done)
			helper.Wait()
			done = nil
		}
	}
}

//go:noinline
func fail() { panic("expected") }

//go:noinline
func survive() {
	defer func() { _ = recover() }()
	fail()
	prepare(1)
}

func BenchmarkPanicking(b *testing.B) {
	survive()
	for b.Loop() {
		survive()
		measured(10)
	}
}

func BenchmarkSkipped(b *testing.B) {
	prepare(1)
	b.Skip()
}
