package report

import (
	"fmt"
	"math"
	"strconv"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// Benchmarks writes a row for each result, and for a single one its functions.
func Benchmarks(s *display.Screen, benchmarks []model.Benchmark) {
	var rows []display.Row
	for _, b := range benchmarks {
		rows = append(rows, display.Row{Cells: []string{
			display.Count(float64(b.Operations)), each(&b.WallNS, shortDuration), each(&b.CPUNS, shortDuration), each(&b.CPUErrorNS, shortDuration),
			each(b.Instructions, fraction), each(&b.Calls, fraction), each(&b.AllocBytes, display.Bytes), each(&b.AllocObjects, fraction), resultName(&b),
		}})
	}
	s.Table([]display.Column{
		{Title: "operations"}, {Title: "wall/op"}, {Title: "CPU/op"}, {Title: "±", Optional: 2}, {Title: "instructions/op"},
		{Title: "calls/op"}, {Title: "bytes/op", Optional: 1}, {Title: "allocs/op"}, {Title: "benchmark", Text: true},
	}, rows)
	s.Line(display.Plain, "")
	if len(benchmarks) > 1 {
		s.Line(display.Faint, "latecc report -benchmarks -bench=NAME shows the functions of one.")
	} else {
		benchmarkFunctions(s, benchmarks[0].Functions)
	}
	s.Line(display.Faint, "All are of the timed part. wall/op is go test's figure, with the probes' cost; CPU is without it.")
	if benchmarks[0].Instructions == nil {
		s.Line(display.Faint, "Instructions need a build with -blocks.")
	}
}

// resultName is what go test prints.
func resultName(b *model.Benchmark) string {
	if b.Procs == 1 {
		return b.Name
	}
	return b.Name + "-" + strconv.Itoa(b.Procs)
}

func benchmarkFunctions(s *display.Screen, functions []model.BenchmarkFunction) {
	var rows []display.Row
	for _, f := range functions {
		rows = append(rows, display.Row{Cells: []string{
			each(f.SelfNS, shortDuration), each(f.SelfErrorNS, shortDuration), each(f.TotalNS, shortDuration), each(f.TotalErrorNS, shortDuration),
			each(f.Instructions, fraction), each(f.Calls, fraction), display.Estimate(each(f.AllocBytes, display.Bytes), f.AllocErrorBytes != nil && *f.AllocErrorBytes > 0), f.Name,
		}})
	}
	s.Table([]display.Column{
		{Title: "self/op"}, {Title: "±"}, {Title: "total/op"}, {Title: "±", Optional: 2}, {Title: "instructions/op"}, {Title: "calls/op"},
		{Title: "bytes/op", Optional: 1}, {Title: "function", Text: true},
	}, rows)
	s.Line(display.Plain, "")
}

func each(value *float64, format func(float64) string) string {
	if value == nil {
		return display.Unknown
	}
	return format(*value)
}

// fraction keeps three digits of a small count.
func fraction(n float64) string {
	if n >= 100 || n == math.Trunc(n) {
		return display.Count(n)
	}
	return strconv.FormatFloat(n, 'g', 3, 64)
}

func shortDuration(ns float64) string {
	if ns < 100 {
		return fmt.Sprintf("%.2fns", ns)
	}
	return display.Duration(ns)
}

// Benchfmt writes the counts in the format of go test -bench, for benchstat. It has no
// times, which a plain build measures better.
func Benchfmt(s *display.Screen, p *profile.Profile, benchmarks []model.Benchmark) {
	s.Width = 0
	line := func(format string, args ...any) { s.Line(display.Plain, fmt.Sprintf(format, args...)) }
	line("goos: linux")
	line("goarch: %s", p.Processes[0].Arch)
	// benchstat then needs no repeats to show a change.
	line("Unit instructions/op assume=exact")
	line("Unit calls/op assume=exact")
	for i, b := range benchmarks {
		if i == 0 || b.Package != benchmarks[i-1].Package {
			line("pkg: %s", b.Package)
		}
		name, instructions := resultName(&b), ""
		if b.Instructions != nil {
			instructions = fmt.Sprintf("  %.2f instructions/op", *b.Instructions)
		}
		line("%s  %d%s  %.2f calls/op  %.0f B/op  %.2f allocs/op", name, b.Operations, instructions, b.Calls, b.AllocBytes, b.AllocObjects)
	}
}
