// Package observer runs Go's own CPU profiler, tracer or flight recorder until exit, into
// the file named by OBSERVER_PPROF, OBSERVER_TRACE or OBSERVER_FLIGHT. They start with the
// program, or if OBSERVER_WAIT is set, at the first line on standard input.
//
// An overlay puts it in the standard library as runtime/observer, where it can add an exit hook.
package observer

import (
	"internal/runtime/exithook"
	"io"
	"os"
	"runtime/pprof"
	"runtime/trace"
)

func init() {
	if os.Getenv("OBSERVER_WAIT") == "" {
		start()
		return
	}
	go func() {
		_, err := os.Stdin.Read(make([]byte, 1))
		must(err)
		start()
		_, err = os.Stdout.WriteString("observing\n")
		must(err)
	}()
}

func start() {
	observe("OBSERVER_PPROF", pprof.StartCPUProfile, func(io.Writer) { pprof.StopCPUProfile() })
	observe("OBSERVER_TRACE", trace.Start, func(io.Writer) { trace.Stop() })
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
	// One snapshot, at the end, shows that it ran.
	observe("OBSERVER_FLIGHT", func(io.Writer) error { return recorder.Start() }, func(file io.Writer) {
		_, err := recorder.WriteTo(file)
		must(err)
	})
}

func observe(variable string, start func(io.Writer) error, stop func(io.Writer)) {
	path := os.Getenv(variable)
	if path == "" {
		return
	}
	file, err := os.Create(path)
	must(err)
	must(start(file))
	exithook.Add(exithook.Hook{F: func() { stop(file) }, RunOnFailure: true})
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
