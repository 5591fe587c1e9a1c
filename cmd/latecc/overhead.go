package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/lab/experiment"
	"latecc/cmd/internal/lab/overhead"
	"latecc/cmd/internal/view/page"
)

var overheadCommand = cli.Command{
	Name:    "overhead",
	Usage:   "[flags] " + targetUsage,
	Summary: "measure how much the probes slow and disturb a program",
	Details: `
Builds the target plain and with probes, and runs them in shuffled rounds beside a
plain copy that shows the noise. It then compares their code and their behaviour.
Ctrl-C ends the rounds early. The result stays in $LATECC_OUT, or ./latecc.out, where
latecc report finds it for the same build, mode and arguments.

With -pid it measures a running process under its own load, by switching timing,
sampling and waits off and on in short turns. The recording lacks those for half of the time.
` + experimentHelp,
	Examples: []string{
		"latecc overhead ./cmd/app -- input.txt",
		"latecc overhead -mode=auto,count,full -bench=Decode ./codec",
		"latecc overhead -ready=localhost:8080 -load='./client -n 10000' ./cmd/server",
		"latecc overhead -pid=4711 -limit=5m",
		"latecc overhead -benchfmt ./cmd/app | benchstat -col /build -",
	},
	Choices: map[string][]string{"mode": {"auto", "full", "count", "off"}},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var options overhead.Options
		var output overheadOutput
		registerExperiment(flags, &options.Options)
		modes := flags.String("mode", "", "measure these comma-separated `modes`: auto, full, count, off; the default is $LATECC_MODE, or auto")
		flags.BoolVar(&options.Compile, "compile", false, "also time the build: three pairs of builds of every package")
		flags.BoolVar(&output.json, "json", false, "print JSON")
		flags.BoolVar(&output.benchmarks, "benchfmt", false, "print every run in Go's benchmark format")
		flags.StringVar(&output.html, "html", "", "also write a page with plots to this `file`")
		flags.IntVar(&output.limit, "n", 10, "list this many `functions` in each table; 0 lists all")
		pid := flags.Uint64("pid", 0, "measure the running `process` with this ID, in place of a target")
		return func(ctx context.Context, call *cli.Call) (err error) {
			if *pid != 0 {
				return measureRunning(ctx, call, flags, *pid, &options.Options, output.json)
			}
			if options.Modes, err = parseModes(cmp.Or(*modes, os.Getenv("LATECC_MODE"), "auto")); err != nil {
				return err
			}
			if err := cmp.Or(output.check(), completeExperiment(&options.Options, call)); err != nil {
				return err
			}
			result, err := overhead.Measure(ctx, &options, call.Stderr)
			if err != nil {
				return err
			}
			if err := result.Save(store.DefaultFolder()); err != nil {
				call.Warn("latecc report will not find this result: " + err.Error())
			}
			return errors.Join(output.print(call, result), output.writePage(call, result))
		}
	},
}

func measureRunning(ctx context.Context, call *cli.Call, flags *flag.FlagSet, pid uint64, options *experiment.Options, json bool) (err error) {
	flags.Visit(func(f *flag.Flag) {
		if !slices.Contains([]string{"pid", "json", "limit", "rounds", "precision"}, f.Name) {
			err = cli.UsageError(fmt.Sprintf("-%s is for a target, and -pid measures a running process; leave one out", f.Name))
		}
	})
	if len(call.Args) > 0 {
		err = cli.UsageError("-pid measures a running process, and takes no target")
	}
	if err = cmp.Or(err, checkRounds(options)); err != nil {
		return err
	}
	path, err := live.RecordingOf(pid)
	if err != nil {
		return err
	}
	running, err := live.Running(store.Finder{Warn: call.Warn}, []string{path})
	if err != nil {
		return fmt.Errorf("process %d is not running; latecc overhead PACKAGE measures a program from its start", pid)
	}
	handle, err := store.OpenHandle(path)
	if err != nil {
		return err
	}
	defer handle.Close()
	name := live.Name(running[0])
	fmt.Fprintf(call.Stderr, "latecc: measuring %s; Ctrl-C ends the rounds early\n", display.Clean(name))
	result, err := overhead.MeasureRunning(ctx, name, handle, options)
	if err != nil {
		return fmt.Errorf("cannot measure %s: %w", name, err)
	}
	if json {
		return display.JSON(call.Stdout, result)
	}
	screen := display.NewScreen(call.Stdout)
	result.Show(screen)
	return screen.Err()
}

func parseModes(list string) (modes []string, err error) {
	for mode := range strings.SplitSeq(list, ",") {
		if mode = strings.TrimSpace(mode); !slices.Contains([]string{"auto", "full", "count", "off"}, mode) {
			return nil, cli.UsageError(fmt.Sprintf("there is no mode %q; choose from auto, full, count and off", mode))
		}
		if !slices.Contains(modes, mode) {
			modes = append(modes, mode)
		}
	}
	return modes, nil
}

type overheadOutput struct {
	json, benchmarks bool
	limit            int
	html             string
}

func (o *overheadOutput) check() error {
	switch {
	case o.json && o.benchmarks:
		return cli.UsageError("-json and -benchfmt are different outputs; choose one")
	case o.html == "-":
		return cli.UsageError("-html needs a file, since standard output has the result")
	case o.limit < 0:
		return cli.UsageError("-n cannot be negative; -n=0 lists all functions")
	}
	return nil
}

func (o *overheadOutput) writePage(call *cli.Call, result *overhead.Result) error {
	if o.html == "" {
		return nil
	}
	return writeResult(call, o.html, func(w io.Writer) error { return page.Overhead(w, result, o.limit) })
}

func (o *overheadOutput) print(call *cli.Call, result *overhead.Result) error {
	switch {
	case o.json:
		return display.JSON(call.Stdout, result)
	case o.benchmarks:
		return result.WriteBenchmarks(call.Stdout)
	}
	screen := display.NewScreen(call.Stdout)
	result.Show(screen, o.limit)
	return screen.Err()
}
