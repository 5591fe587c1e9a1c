package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/export"
	"latecc/cmd/internal/view/otlp"
	"latecc/cmd/internal/view/words"
)

var exportCommand = cli.Command{
	Name:    "export",
	Usage:   "-format=FORMAT -o FILE [flags] [REC…]",
	Summary: "write the profile for a browser or another tool",
	Details: `
  html    one page that works offline: flame graph, functions, latency and source
  pprof   for go tool pprof, with CPU, wall time, calls, allocations and memory in use
  pgo     for go build -pgo, with call sites weighed by their calls
  folded  a line for each stack, for flamegraph.pl and speedscope
  trace   a timeline of calls and waits, for Perfetto and Chrome's tools
  otlp    OpenTelemetry profiles of CPU, wall time and allocations, as serve -otlp pushes
` + recordingsHelp + replicasHelp,
	Examples: []string{
		"latecc export -o profile.html",
		"latecc export -diff_base=old.out -o diff.html new.out",
		"latecc export -format=pprof -o cpu.pprof && go tool pprof -top cpu.pprof",
		"latecc export -format=pgo -o default.pgo && go build",
		"latecc export -format=folded -value=wall -tagfocus=route=/search -o -",
		"latecc export -format=trace -slowest=main.handleSearch -o slow.json",
	},
	Choices: map[string][]string{"format": exportFormats, "value": strings.Split(export.SampleTypeNames(), ", ")},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var from source
		var to exporter
		from.register(flags)
		registerProfile(flags, &from.options)
		to.register(flags)
		return func(ctx context.Context, call *cli.Call) error {
			if err := to.check(); err != nil {
				return err
			}
			from.query.Request, from.query.Spans = to.cut.request, to.format == "otlp"
			if to.page.options.Request = to.cut.request; to.format == "html" {
				from.query.Chart, from.options.ByProcessIfSeveral = true, true
			}
			p, err := from.load(ctx, call)
			if err != nil {
				return err
			}
			if err := to.page.prepare(call, p, &from, &to.filter); err != nil {
				return err
			}
			if p, err = to.filter.Apply(p); err != nil {
				return err
			}
			if p.Timed && !p.WaitsHaveStacks && to.hasWall() {
				call.Warn("an older latecc made this recording: its waits lie in the innermost timed call, so other functions have too little wall time")
			}
			err = writeResult(call, to.file, func(w io.Writer) error { return to.write(ctx, w, p) })
			if err == nil && to.format == "trace" && !to.cut.isSet() {
				call.Warn(words.CoverageLine(p))
			}
			return err
		}
	},
}

var exportFormats = []string{"html", "pprof", "pgo", "folded", "trace", "otlp"}

// An exporter is the flags that say what to write, and where.
type exporter struct {
	format, file string
	filter       filter.Stacks
	value        *export.SampleType // nil for the default
	cut          traceCut
	page         pageExport
}

func (e *exporter) register(flags *flag.FlagSet) {
	registerFilter(flags, &e.filter)
	e.cut.register(flags)
	flags.StringVar(&e.format, "format", "", "the `format`: "+strings.Join(exportFormats, ", ")+"; by default the file's suffix chooses")
	flags.StringVar(&e.file, "o", "", "the `file` to write; - is standard output")
	e.page.register(flags)
	flags.Func("value", "the `value` of folded stacks: "+export.SampleTypeNames()+" (default cpu)", func(name string) error {
		value, err := export.ParseSampleType(name)
		e.value = &value
		return err
	})
}

func (e *exporter) check() error {
	if e.format == "" {
		var err error
		if e.format, err = formatOf(e.file); err != nil {
			return err
		}
	}
	switch {
	case !slices.Contains(exportFormats, e.format):
		return cli.UsageError(fmt.Sprintf("unknown format %q; choose from %s", e.format, strings.Join(exportFormats, ", ")))
	case e.file == "":
		return cli.UsageError("name the file to write with -o")
	case e.cut.function != "" && e.format != "trace":
		return cli.UsageError("-slowest is for -format=trace")
	case e.cut.request != "" && e.format != "trace" && e.format != "html":
		return cli.UsageError("-request is for -format=trace and html")
	case e.cut.request != "" && e.cut.function != "":
		return cli.UsageError("-request and -slowest both choose a call; use one")
	case e.cut.rank > 0 && e.cut.function == "":
		return cli.UsageError("-rank chooses the call for -slowest=FUNC")
	case e.value != nil && e.format != "folded":
		return cli.UsageError("-value is for -format=folded; html and pprof hold every value")
	case e.page.base != "" && e.format != "html":
		return cli.UsageError("-diff_base is for -format=html; see also latecc diff, and go tool pprof -diff_base")
	}
	return nil
}

func (e *exporter) hasWall() bool {
	return e.format == "html" || e.format == "pprof" || e.value != nil && e.value.Name == "wall"
}

func (e *exporter) write(ctx context.Context, w io.Writer, p *profile.Profile) error {
	switch e.format {
	case "html":
		return e.page.write(ctx, w, p)
	case "trace":
		return e.cut.write(w, p)
	case "otlp":
		return otlp.Write(w, p)
	case "pgo":
		return export.PGO(w, p)
	case "folded":
		value := export.DefaultSampleType(p)
		if e.value != nil {
			if !p.Timed && !e.value.InUse && e.value.Name != value.Name {
				return fmt.Errorf("calls were only counted, so %s is unknown; run with LATECC_MODE=auto", e.value.Name)
			}
			value = *e.value
		}
		return export.Folded(w, p, value)
	}
	return export.Pprof(w, p)
}

// writeResult writes to the file that a user named, but never over a recording.
func writeResult(call *cli.Call, name string, write func(io.Writer) error) error {
	if name == "-" {
		return write(call.Stdout)
	}
	if _, err := store.ReadProcess(name); err == nil {
		return fmt.Errorf("%s is a recording; -o names the file to write", name)
	}
	// Made first, so that a failure leaves an earlier file as it was. A trace can be too large for memory.
	draft, err := os.CreateTemp("", "latecc-export")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := write(draft); err != nil {
		return err
	}
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, draft)
	return errors.Join(err, file.Close())
}
