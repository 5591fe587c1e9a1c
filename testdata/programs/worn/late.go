package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"latecc/testdata/programs/threadclock"
)

// The late work needs each instrument: counts, samples, timing, labels and waits.

const rounds, shortCalls, longCalls = 400, 3000, 12

//go:noinline
func lateShort() { spin(300) }

//go:noinline
func lateLong() time.Duration {
	start := time.Now()
	spin(50_000)
	return time.Since(start)
}

//go:noinline
func lateNap() time.Duration {
	start := time.Now()
	time.Sleep(20 * time.Millisecond)
	return time.Since(start)
}

func late() {
	runtime.LockOSThread()
	cpu := map[string]time.Duration{}
	route := func(name string, work func()) {
		pprof.Do(context.Background(), pprof.Labels("route", name), func(context.Context) {
			start := threadclock.Now()
			work()
			cpu[name] += threadclock.Now() - start
		})
	}
	var latencies []time.Duration
	for range rounds {
		route("short", func() {
			for range shortCalls {
				lateShort()
			}
		})
		route("long", func() {
			for range longCalls {
				latencies = append(latencies, lateLong())
			}
		})
	}
	slices.Sort(latencies)
	fmt.Println("calls:short", rounds*shortCalls)
	fmt.Println("calls:long", len(latencies))
	fmt.Println("cpu:short", int64(cpu["short"]))
	fmt.Println("cpu:long", int64(cpu["long"]))
	fmt.Println("p50:long", int64(latencies[len(latencies)/2]))
	fmt.Println("nap", int64(lateNap()))
}
