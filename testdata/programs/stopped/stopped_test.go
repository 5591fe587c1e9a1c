// Package stopped has a benchmark that stops its timer in every operation.
package stopped

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"latecc/testdata/programs/threadclock"
)

//go:noinline
func shuffle(numbers []int) {
	for i := range numbers {
		numbers[i] = i * 7919 % len(numbers)
	}
}

// BenchmarkSort reports the CPU of its timed part by the thread's own clock.
func BenchmarkSort(b *testing.B) {
	numbers := make([]int, 1000)
	var cpu time.Duration
	for range b.N {
		b.StopTimer()
		shuffle(numbers)
		b.StartTimer()
		runtime.LockOSThread()
		start := threadclock.Now()
		slices.Sort(numbers)
		cpu += threadclock.Now() - start
		runtime.UnlockOSThread()
	}
	b.ReportMetric(float64(cpu)/float64(b.N), "cpu-ns/op")
}
