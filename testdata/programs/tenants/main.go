// Tenants serves two tenants in turn, with a handler that sets a label inside itself, as
// tracing libraries do. It prints the CPU of each tenant's work.
//
//	tenants same|unique    says whether each request has a span ID of its own
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"

	"latecc/testdata/programs/threadclock"
)

var sink uint64 = 1

// work is inlined, so only samples can find it.
func work(steps int) {
	x := sink
	for range steps {
		x = x*x + 1
	}
	sink = x
}

//go:noinline
func startSpan(ctx context.Context, id string) {
	pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels("span_id", id)))
}

//go:noinline
func handle(ctx context.Context, id string) (worked time.Duration) {
	startSpan(ctx, id)
	start := threadclock.Now()
	work(50_000)
	worked = threadclock.Now() - start
	pprof.SetGoroutineLabels(ctx)
	return worked
}

func main() {
	runtime.LockOSThread()
	tenants, worked := [...]string{"a", "b"}, [2]time.Duration{}
	for n := range 20_000 {
		id := os.Args[1]
		if id == "unique" {
			id = strconv.Itoa(n)
		}
		pprof.Do(context.Background(), pprof.Labels("tenant", tenants[n%2]), func(ctx context.Context) { worked[n%2] += handle(ctx, id) })
	}
	for i, tenant := range tenants {
		fmt.Println(tenant, int64(worked[i]))
	}
}
