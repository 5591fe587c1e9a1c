package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/store"
)

var snapshotCommand = cli.Command{
	Name:    "snapshot",
	Usage:   "-o NAME [flags] [REC…]",
	Summary: "save a running process's recording as it is now",
	Details: `
NAME is a new folder, or for one process a new file if it ends in .latecc. Any
command takes it as a REC, and diff of two shows the memory and goroutines that grew.
With -for, -since or -until it shows only that time, though the file has the rest.
` + recordingsHelp + replicasHelp,
	Examples: []string{"latecc snapshot -gc -o before.out; sleep 60; latecc snapshot -gc -o after.out", "latecc diff -heap before.out after.out", "latecc snapshot -since=10m -o incident.out"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var from source
		from.registerWithoutTimer(flags)
		name := flags.String("o", "", "the `name` of the folder or file to make")
		return func(ctx context.Context, call *cli.Call) error {
			if *name == "" {
				return cli.UsageError("name the folder or file to make with -o")
			} else if _, err := os.Lstat(*name); err == nil {
				return fmt.Errorf("%s exists; remove it, or give -o another name", *name)
			}
			readings, err := from.snapshots(ctx, call, strings.HasSuffix(*name, store.Suffix))
			if err != nil {
				return err
			}
			return saveSnapshots(readings, *name)
		}
	},
}

func (s *source) snapshots(ctx context.Context, call *cli.Call, onlyOne bool) (readings []*store.Reading, err error) {
	if s.collect && (s.window > 0 || s.past.isSet()) {
		return nil, cli.UsageError("-gc is for the memory in use, which a snapshot of a stretch of time does not show; leave it out")
	}
	paths, err := s.resolve(ctx, call)
	if err != nil {
		return nil, err
	}
	defer s.copies.Close()
	for i := 0; s.copies != nil && i < len(s.copies.Failures); i++ {
		call.Warn(s.copies.Failures[i])
	}
	finder := store.Finder{All: s.all, Warn: call.Warn}
	processes, err := live.Running(finder, paths)
	if ended, ok := errors.AsType[live.NotRunningError](err); ok && (s.past.isSet() || s.copies != nil) {
		var runs []store.Run
		runs, err = finder.Find(paths)
		processes = slices.Concat(runs...)
	} else if ok {
		return nil, fmt.Errorf("no process of %s is running; its recording no longer changes, so use it as it is", string(ended))
	}
	switch {
	case err != nil:
		return nil, err
	case onlyOne && len(processes) > 1:
		return nil, fmt.Errorf("%d processes are running; give -o a folder, or choose one with -pid", len(processes))
	case s.window > 0:
		var caveats []string
		s.during(ctx, call, processes, func(ctx context.Context, w live.Window) { readings, caveats, err = w.Snapshots(ctx, processes) })
		for _, caveat := range caveats {
			call.Warn(caveat)
		}
		return readings, err
	case s.collect:
		if err := live.Collect(ctx, processes); err != nil {
			return nil, err
		}
	}
	within, err := s.past.in(processes)
	if err != nil {
		return nil, err
	}
	return processes.Snapshots(within)
}

func registerCollect(flags *flag.FlagSet, collect *bool) {
	flags.BoolVar(collect, "gc", false, "have running processes collect garbage first, so that memory in use is of now")
}

func saveSnapshots(readings []*store.Reading, name string) error {
	if strings.HasSuffix(name, store.Suffix) {
		return readings[0].Save(name)
	}
	if err := os.Mkdir(name, 0o700); err != nil {
		return err
	}
	for i, r := range readings {
		// Processes in different containers can have one PID.
		if err := r.Save(filepath.Join(name, fmt.Sprintf("%d-%d%s", i+1, r.PID(), store.Suffix))); err != nil {
			return err
		}
	}
	return nil
}
