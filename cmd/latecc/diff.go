package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/replicas"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/diff"
	"latecc/cmd/internal/view/report"
)

var diffCommand = cli.Command{
	Name:    "diff",
	Usage:   "[flags] [BEFORE AFTER]",
	Summary: "show what changed between two runs, and fail if the work grew",
	Details: `
BEFORE and AFTER are recordings, or folders whose runs count as repeats. Given
one folder, or none for $LATECC_OUT or ./latecc.out, it compares the last two runs.
With -base_since or -base_until it compares two parts of one recording. Two snapshots
of one process show what grew, and hold the time between them against that before.
A service is compared for each request, and by route. A side may be the URLs of
latecc serves, with commas between them; the replicas count as repeats.

With -threshold the exit status is 1 if the work grew by more. That reads no clock,
so it suits CI, where LATECC_MODE=count is enough. Recordings of builds with
-toolexec='latecc -blocks' fail on more instructions, more calls into the runtime,
more allocations or lost inlining, in any function that matters. Others fail only
on more calls in the main module.`,
	Examples: []string{
		"latecc diff", "latecc diff old.out new.out", "latecc diff -threshold=10% base.out head.out",
		"latecc diff -base_since=20m -base_until=10m -since=5m",
		"latecc diff -heap before.out after.out",
		"latecc diff -threshold=5% -timer -markdown base.out head.out",
	},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var d differ
		registerSelection(flags, &d.selection, 8)
		d.register(flags)
		d.timer.register(flags)
		d.past.register(flags, "", "compare")
		d.base.register(flags, "base_", "take for BEFORE")
		registerTimeout(flags, &d.remote)
		flags.BoolVar(&d.json, "json", false, "print JSON, with every function")
		flags.BoolVar(&d.noise, "noise", false, "also show the differences that are within noise")
		flags.BoolVar(&d.heap, "heap", false, "show only the memory in use, of each side's latest run")
		flags.BoolVar(&d.goroutines, "goroutines", false, "show only the goroutines that exist, of each side's latest run")
		return d.run
	},
}

// A differ compares two sides, gates them and shows the result.
type differ struct {
	gateFlags
	selection   filter.Selection
	timer       timer
	json, noise bool
	past, base  rangeFlags
	remote      replicas.Request
	// fleet says that the one folder has replicas, which all count.
	fleet bool

	heap, goroutines bool
	// snapshots says that the sides are one process at two times. between is then what it did meanwhile, or nil.
	snapshots bool
	between   *comparison.Side
}

func (d *differ) run(ctx context.Context, call *cli.Call) error {
	if d.selection.Limit < 0 {
		return errNegativeRows
	}
	if err := d.check(d.json); err != nil {
		return err
	}
	if d.onlyResources() && (d.gated || d.markdown || d.timer.on) {
		return cli.UsageError("-heap and -goroutines do not go with -threshold, -markdown or a benchmark's timer; leave those out")
	}
	if (d.past.isSet() || d.base.isSet()) && (d.onlyResources() || d.timer.on) {
		return cli.UsageError("a range of the past has no -heap, -goroutines or benchmarks; leave those out")
	}
	before, after := d.newSide(""), d.newSide("")
	args, copies, err := d.fetch(ctx, slices.Concat(call.Args, call.Passed))
	var failures []string
	for _, c := range copies {
		if c != nil {
			defer c.Close()
			failures = append(failures, c.Failures...)
		}
	}
	if err == nil {
		err = d.load(store.Finder{All: true, Warn: call.Warn}, args, before, after)
	}
	if err != nil {
		return err
	}
	return d.show(call, before, after, failures)
}

func (d *differ) newSide(title string) *comparison.Side {
	side := comparison.NewSide(title)
	if d.timer.on {
		side.ByBenchmark(d.timer.pattern)
	}
	return side
}

func (d *differ) onlyResources() bool { return d.heap || d.goroutines }

func (d *differ) compareResources(r *diff.Result) error {
	for _, part := range []struct {
		asked   bool
		compare func(bool, filter.Selection) error
	}{{d.heap, r.CompareHeaps}, {d.goroutines, r.CompareGoroutines}} {
		if !part.asked && (d.onlyResources() || !d.snapshots) {
			continue
		}
		if err := part.compare(d.snapshots, d.selection); err != nil && part.asked {
			return err
		} else if err != nil && !slices.Contains(r.Warnings, err.Error()) {
			r.Warnings = append(r.Warnings, err.Error())
		}
	}
	return nil
}

// benchmarkResults is the JSON with -timer.
type benchmarkResults struct {
	Benchmarks []*diff.Result `json:"benchmarks"`
	Warnings   []string       `json:"warnings"`
}

// warn says each warning once.
func (all *benchmarkResults) warn(call *cli.Call) {
	said := slices.Clone(all.Warnings)
	for _, result := range all.Benchmarks {
		said = append(said, result.Warnings...)
	}
	for i, warning := range said {
		if !slices.Contains(said[:i], warning) {
			call.Warn(warning)
		}
	}
}

func (d *differ) show(call *cli.Call, before, after *comparison.Side, warnings []string) (err error) {
	all := benchmarkResults{Warnings: append([]string{}, warnings...)}
	if d.timer.on {
		compared, warnings, err := comparison.CompareBenchmarks(before, after)
		if err != nil {
			return err
		}
		for _, r := range compared {
			all.Benchmarks = append(all.Benchmarks, diff.New(r))
		}
		all.Warnings = append(all.Warnings, warnings...)
	} else {
		whole := diff.New(comparison.Compare(before, after))
		if whole.Warnings = append(all.Warnings, whole.Warnings...); d.between != nil {
			whole.Costs = comparison.CompareCosts(before, d.between)
		}
		if err := d.compareResources(whole); err != nil {
			return err
		}
		all = benchmarkResults{Benchmarks: []*diff.Result{whole}}
	}
	var failure error
	for _, result := range all.Benchmarks {
		if d.gated && err == nil {
			if result.Gate, err = d.gate.Check(result.Result); err == nil {
				failure = cmp.Or(failure, result.Gate.Failure())
			}
		}
		result.Select(d.selection)
	}
	all.warn(call)
	if err != nil {
		return err
	}
	return cmp.Or(d.write(call.Stdout, all), failure)
}

func (d *differ) write(w io.Writer, all benchmarkResults) error {
	switch {
	case d.json && d.timer.on:
		return display.JSON(w, all)
	case d.json:
		return display.JSON(w, all.Benchmarks[0])
	case d.markdown:
		var text strings.Builder
		for _, result := range all.Benchmarks {
			text.WriteString(result.Markdown(d.selection.Limit))
		}
		_, err := io.WriteString(w, text.String()+diff.MarkdownWarnings(all.Warnings))
		return err
	}
	screen := display.NewScreen(w)
	for i, result := range all.Benchmarks {
		if i > 0 {
			screen.Line(display.Plain, "")
		}
		result.WriteTitles(screen)
		if wall := result.Totals[comparison.Wall]; d.snapshots && wall != nil {
			screen.Line(display.Plain, fmt.Sprintf("These are snapshots of one process, %s apart.", display.Duration(math.Abs(wall.After-wall.Before))))
		}
		// Since a snapshot every count and time has grown, which tells nothing.
		sinceSnapshot := d.snapshots && result.Before.First.Processes[0].Alive && result.Heap != nil && !d.gated
		layout := diff.Layout{Limit: d.selection.Limit, Noise: d.noise}
		if sinceSnapshot && d.between != nil {
			result.WriteCosts(screen, layout)
		}
		if d.writeResources(screen, result.Resources); !d.onlyResources() && !sinceSnapshot {
			result.WriteChanges(screen, layout)
		}
	}
	return screen.Err()
}

func (d *differ) writeResources(s *display.Screen, h diff.Resources) {
	if h.Heap != nil {
		s.Line(display.Plain, "")
		report.Heap(s, h.Heap, h.HeapCaveat, d.selection.Limit)
	}
	if h.Census != nil {
		changed := slices.DeleteFunc(h.Goroutines, func(g inuse.GoroutineGroup) bool { return *g.Growth == 0 && !d.noise })
		s.Line(display.Plain, "")
		report.Goroutines(s, &inuse.Goroutines{Census: *h.Census, Groups: changed}, d.selection.Limit)
	}
}
