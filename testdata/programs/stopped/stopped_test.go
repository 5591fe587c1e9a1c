// Package stopped has a benchmark that stops its timer in every operation.
package stopped

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"latecc/testdata/programs/threadclock"
)

//go:noinline
func shuffle(numbers []int) {
	for i := range numbers {
		numbers[i] = i * 7919 % len(numbers)
	}
}

func processCPU() time.Duration {
	const processClock = 2
	var now syscall.Timespec
	if _, _, errno := syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, processClock, uintptr(unsafe.Pointer(&now)), 0); errno != 0 {
		panic(errno)
	}
	return time.Duration(now.Nano())
}

// readingCost is what two readings of the thread's clock add to the time between them.
func readingCost() time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := threadclock.Now()
	return threadclock.Now() - start
}

// BenchmarkSort reports the CPU of its timed part by the kernel's clocks. The process uses more than
// the thread, since each switch of the timer stops the world, and that keeps sysmon awake.
func BenchmarkSort(b *testing.B) {
	numbers := make([]int, 1000)
	var thread, process time.Duration
	for range b.N {
		b.StopTimer()
		shuffle(numbers)
		thread -= readingCost()
		b.StartTimer()
		runtime.LockOSThread()
		process, thread = process-processCPU(), thread-threadclock.Now()
		slices.Sort(numbers)
		thread, process = thread+threadclock.Now(), process+processCPU()
		runtime.UnlockOSThread()
	}
	b.ReportMetric(float64(thread)/float64(b.N), "thread-ns/op")
	b.ReportMetric(float64(process)/float64(b.N), "process-ns/op")
}
