package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/replicas"
	"latecc/cmd/internal/data/store"
)

// recordingsHelp explains REC.
const recordingsHelp = `
REC is a recording, or a folder: that means its latest run, with the run's child
processes. ./... takes the latest run of each package below, as go test ./...
leaves them. A number is a PID. The default is $LATECC_OUT, or ./latecc.out.
A test records in a private folder, which is searched as if it were its ./latecc.out.`

// A subject is the flags that say, with REC, which processes are meant.
type subject struct {
	all, raise bool
	pids       []uint64
}

func (s *subject) register(flags *flag.FlagSet) {
	s.registerChoice(flags)
	flags.BoolVar(&s.raise, "raise", true, "have a process in count mode run in auto mode during a window")
}

func (s *subject) registerChoice(flags *flag.FlagSet) {
	flags.BoolVar(&s.all, "all", false, "merge every run in a folder, not only the latest")
	flags.Func("pid", "take the recording of the process with this `PID`", func(text string) error {
		pid, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return errors.New("a PID is a number")
		}
		s.pids = append(s.pids, pid)
		return nil
	})
}

// paths returns the REC arguments, with recordings in place of PIDs.
func (s *subject) paths(call *cli.Call) ([]string, error) {
	paths, err := live.ResolvePIDs(slices.Concat(call.Args, call.Passed))
	if err != nil {
		return nil, err
	}
	for _, pid := range s.pids {
		path, err := live.RecordingOf(pid)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// arguments returns those that name the same processes again.
func (s *subject) arguments(call *cli.Call) (args []string) {
	if s.all {
		args = append(args, "-all")
	}
	for _, pid := range s.pids {
		args = append(args, fmt.Sprint("-pid=", pid))
	}
	if args = append(args, call.Args...); len(call.Passed) > 0 {
		args = append(append(args, "--"), call.Passed...)
	}
	return args
}

// A source turns REC arguments into a profile.
type source struct {
	subject
	window  time.Duration
	past    rangeFlags
	timed   string
	collect bool
	timer   timer
	options profile.Options
	// query has what a view needs beyond sums.
	query recording.Query

	remote replicas.Request
	// copies are those of the URLs among the arguments, or nil.
	copies *replicas.Copies
}

func (s *source) register(flags *flag.FlagSet) {
	s.timer.register(flags)
	s.registerWithoutTimer(flags)
}

func (s *source) registerWithoutTimer(flags *flag.FlagSet) {
	s.subject.register(flags)
	s.past.register(flags, "", "cover")
	registerCollect(flags, &s.collect)
	registerTimeout(flags, &s.remote)
	registerTime(flags, &s.timed, "during the window of -for")
	flags.Func("for", "watch the running process for this `duration`, such as 30s, and cover only that", func(text string) (err error) {
		if s.window, err = cli.ParseDuration(text); err != nil || s.window <= 0 {
			return errors.New("give a positive time with its unit, such as 30s or 2m")
		}
		return nil
	})
}

func (s *source) check() error {
	switch {
	case s.timed != "" && s.window == 0:
		return cli.UsageError("-time needs -for, as calls that are over cannot be timed; for a whole run, use latecc run -time or set LATECC_TIME")
	case s.timer.on && s.window > 0:
		return cli.UsageError("-for and a benchmark's timer both choose a stretch of time; use one")
	case s.past.isSet() && (s.timer.on || s.window > 0):
		return cli.UsageError("-since and -until choose a stretch of time, and so do -for and a benchmark's timer; use one way")
	case s.query.History && (s.timer.on || s.window > 0):
		return cli.UsageError("-history shows the past, so it goes with -since and -until, but not with -for or a benchmark's timer")
	}
	return nil
}

// resolve returns the REC arguments as paths. Serves have then done all that -for and -gc ask.
func (s *source) resolve(ctx context.Context, call *cli.Call) ([]string, error) {
	paths, err := s.paths(call)
	if err = cmp.Or(s.check(), err); err != nil {
		return nil, err
	} else if s.timed != "" && slices.ContainsFunc(paths, replicas.IsURL) {
		return nil, cli.UsageError("a latecc serve times only what its own -time names; give it there")
	}
	// So that an interrupt leaves no copies behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	s.remote.Window, s.remote.Collect = s.window, s.collect
	if paths, s.copies, err = fetchReplicas(ctx, s.remote, paths); s.copies != nil {
		s.window, s.collect = 0, false
	}
	return paths, err
}

func (s *source) load(ctx context.Context, call *cli.Call) (*profile.Profile, error) {
	paths, err := s.resolve(ctx, call)
	if err != nil {
		return nil, err
	}
	defer s.copies.Close()
	finder := store.Finder{All: s.all, Warn: call.Warn}
	if s.window > 0 {
		return s.watch(ctx, call, finder, paths)
	}
	recordings, err := s.read(ctx, finder, paths)
	if s.copies.Name(recordings); err == nil {
		recordings, err = s.timer.apply(recordings)
	}
	if err != nil {
		return nil, err
	}
	p := merge.BuildWith(s.options, recordings...)
	if s.copies != nil {
		p.Warnings = append(s.copies.Failures, p.Warnings...)
	}
	return withWarningsShown(call, p), nil
}

func (s *source) read(ctx context.Context, finder store.Finder, paths []string) ([]*recording.Recording, error) {
	runs, err := finder.Find(paths)
	if err != nil {
		return nil, err
	}
	processes := slices.Concat(runs...)
	if s.collect && !slices.ContainsFunc(processes, func(p *recording.Process) bool { return p.Alive }) {
		return nil, errors.New("-gc needs a running process, and this one has ended; leave it out")
	} else if s.collect {
		if err := live.Collect(ctx, processes); err != nil {
			return nil, err
		}
	}
	if s.query.Range, err = s.past.in(processes); err != nil {
		return nil, err
	}
	return processes.Answer(s.query)
}

func (s *source) watch(ctx context.Context, call *cli.Call, finder store.Finder, paths []string) (*profile.Profile, error) {
	processes, err := live.Running(finder, paths)
	if err != nil {
		return nil, err
	}
	var p *profile.Profile
	s.during(ctx, call, processes, func(ctx context.Context, w live.Window) { p, err = w.Watch(ctx, processes) })
	if err != nil {
		return nil, err
	}
	return withWarningsShown(call, p), nil
}

// during has take open the window of -for, shows its progress, and lets an interrupt end it.
func (s *source) during(ctx context.Context, call *cli.Call, processes store.Run, take func(context.Context, live.Window)) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	eraseProgress := func() {}
	take(ctx, live.Window{Length: s.window, Raise: s.raise, Slowest: true, Collect: s.collect, Time: s.timed, Request: s.query.Request, Options: s.options, Opened: func() {
		who := live.Name(processes[0])
		if len(processes) > 1 {
			who += fmt.Sprintf(" and %d more", len(processes)-1)
		}
		call.Warn(fmt.Sprintf("watching %s for %v", who, s.window))
		eraseProgress = live.ShowProgress(call.Stderr, s.window)
	}})
	eraseProgress()
}

// withWarningsShown tells the user the profile's caveats.
func withWarningsShown(call *cli.Call, p *profile.Profile) *profile.Profile {
	for _, warning := range p.Warnings {
		call.Warn(warning)
	}
	return p
}
