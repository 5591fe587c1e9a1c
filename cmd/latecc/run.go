package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

var runCommand = cli.Command{
	Name:    "run",
	Usage:   "[flags] " + targetUsage,
	Summary: "build, run and report in one step",
	Details: `
The recording stays in $LATECC_OUT, or ./latecc.out, for latecc report and export.
Ctrl-C ends the program, and the report follows. With -json or -benchfmt the
program's standard output goes to standard error.

It takes go test's flags, such as -v, -count, -short, -timeout, -cpu and -benchmem.
They imply -test, and the package may then be left out, for the current one.
-args is the same as --. -json and -list keep their meaning here.`,
	Choices:   map[string][]string{"sort": filter.SortKeys(), "mode": {"auto", "full", "count"}},
	Separator: "-args",
	Examples:  []string{"latecc run ./cmd/app -- input.txt", "latecc run -test ./parser", "latecc run -v -count=1 -run=Parse", "latecc run -bench=Decode -timer -explain ./codec", "latecc run -run=Parse -precision=1", "latecc run -time='main.handle*' ./cmd/app"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var r runner
		registerTarget(flags, &r.target)
		registerTestFlags(flags, &r.target)
		r.view.register(flags)
		r.timer.register(flags)
		registerProfile(flags, &r.options)
		registerPrecision(flags, &r.precision)
		mode := flags.String("mode", "", "the `mode`: auto, full or count; the default is $LATECC_MODE, or auto")
		var timed string
		registerTime(flags, &timed, "in place of $LATECC_TIME")
		return func(ctx context.Context, call *cli.Call) error {
			if *mode == "" {
				*mode = os.Getenv("LATECC_MODE")
			}
			if !slices.Contains([]string{"", "auto", "full", "count"}, *mode) {
				return cli.UsageError(fmt.Sprintf("mode %q gives nothing to report; choose auto, full or count", *mode))
			}
			if *mode == "count" && r.precision > 0 {
				return cli.UsageError("-precision is of times, and count mode has none; choose -mode=auto")
			}
			r.settings = []string{"LATECC_MODE=" + *mode, "LATECC_RATE=" + cmp.Or(os.Getenv("LATECC_RATE"), runRate)}
			if timed != "" {
				if *mode == "count" {
					return cli.UsageError("-time cannot work in count mode, which times nothing; choose -mode=auto")
				}
				r.settings = append(r.settings, "LATECC_TIME="+timed)
			}
			if err := errors.Join(completeTarget(&r.target, call), r.view.check()); err != nil {
				return err
			}
			if r.options.ByProcess = r.view.isByProcess(); r.timer.on && r.view.has("history") {
				return cli.UsageError("-history shows the whole run, so it does not go with a benchmark's timer")
			}
			return r.runAndReport(ctx, call)
		}
	},
}

// runRate is the LATECC_RATE of whoever wants precision before low cost.
const runRate = "10000"

// A runner runs a target, and reports on it.
type runner struct {
	target   target.Target
	settings []string
	timer    timer
	options  profile.Options
	view     view
	// precision is in points, or 0.
	precision float64

	binary *target.Binary
	// interrupts reach the go command and the program by themselves.
	interrupts chan os.Signal
}

func (r *runner) runAndReport(ctx context.Context, call *cli.Call) error {
	r.interrupts = make(chan os.Signal, 1)
	signal.Notify(r.interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(r.interrupts)

	scratch, err := os.MkdirTemp("", "latecc-run")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	toolexec, err := target.Instrumented(r.target.Probes)
	if err != nil {
		return err
	}
	if r.binary, err = r.target.Build(ctx, scratch, call.Stderr, toolexec); err != nil {
		return err
	}
	last, err := r.runToPrecision(ctx, call)
	if err != nil {
		return err
	}
	var again []string
	if r.timer.on {
		again = append(again, "-timer")
	}
	if r.options.Instances {
		again = append(again, "-instances")
	}
	if err := r.view.show(ctx, call, withWarningsShown(call, last.profile), again, nil); err != nil {
		return err
	}
	if last.failure != nil {
		return fmt.Errorf("%s ended with %w; the report covers it up to then", filepath.Base(r.binary.Path), last.failure)
	}
	return nil
}

// An outcome is one run's. failure is the program's own.
type outcome struct {
	profile *profile.Profile
	failure error
}

func (r *runner) run(ctx context.Context, call *cli.Call, args []string) (outcome, error) {
	folder, err := filepath.Abs(store.DefaultFolder())
	if err != nil {
		return outcome{}, err
	}
	cmd := r.binary.Command(context.WithoutCancel(ctx), args, append(r.settings, "LATECC_OUT="+folder)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = call.Stdin, call.Stdout, call.Stderr
	if r.view.json || r.view.has("benchfmt") {
		cmd.Stdout = call.Stderr
	}
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return outcome{}, err
	}
	failure := waitPassingOn(cmd, r.interrupts)

	run, err := runOf(cmd.Process.Pid, started, folder, r.view.query())
	if err == nil {
		run, err = r.timer.apply(run)
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{merge.BuildWith(r.options, run...), failure}, nil
}

// waitPassingOn waits for the program, and hands it the signals that only latecc got.
func waitPassingOn(cmd *exec.Cmd, signals <-chan os.Signal) error {
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			return err
		case received := <-signals:
			if received != os.Interrupt || !fromTerminal() {
				_ = cmd.Process.Signal(received) // it may have ended
			}
		}
	}
}

// fromTerminal reports whether an interrupt can have come from a terminal, which sends it to the program too.
func fromTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err == nil {
		terminal.Close()
	}
	return err == nil
}

// runOf reads the recordings of a process and its descendants. Other programs
// may be recording to the same folder.
func runOf(pid int, started time.Time, folder string, q recording.Query) ([]*recording.Recording, error) {
	runs, _ := store.Finder{All: true}.Find([]string{folder}) // the program has said why there are none
	for _, run := range runs {
		first := slices.IndexFunc(run, func(p *recording.Process) bool {
			return p.PID() == uint64(pid) && p.Started.After(started.Add(-time.Second))
		})
		if first >= 0 {
			return store.GroupIntoRuns(run[first:])[0].Answer(q)
		}
	}
	return nil, fmt.Errorf("the program left no recording in %s", folder)
}
