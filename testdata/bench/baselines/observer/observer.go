// Package observer runs Go's own CPU profiler or tracer from start to exit,
// into the file named by OBSERVER_PPROF or OBSERVER_TRACE. An overlay puts it in
// the standard library as runtime/observer, where it can add an exit hook.
package observer

import (
	"internal/runtime/exithook"
	"io"
	"os"
	"runtime/pprof"
	"runtime/trace"
)

func init() {
	observe(os.Getenv("OBSERVER_PPROF"), pprof.StartCPUProfile, pprof.StopCPUProfile)
	observe(os.Getenv("OBSERVER_TRACE"), trace.Start, trace.Stop)
}

func observe(path string, start func(io.Writer) error, stop func()) {
	if path == "" {
		return
	}
	file, err := os.Create(path)
	if err == nil {
		err = start(file)
	}
	if err != nil {
		panic(err)
	}
	exithook.Add(exithook.Hook{F: stop, RunOnFailure: true})
}
