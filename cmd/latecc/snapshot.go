package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
` + recordingsHelp,
	Examples: []string{"latecc snapshot -gc -o before.out; sleep 60; latecc snapshot -gc -o after.out", "latecc diff -heap before.out after.out"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var of subject
		var collect bool
		of.registerChoice(flags)
		registerCollect(flags, &collect)
		name := flags.String("o", "", "the `name` of the folder or file to make")
		return func(ctx context.Context, call *cli.Call) error {
			if *name == "" {
				return cli.UsageError("name the folder or file to make with -o")
			}
			paths, err := of.paths(call)
			if err != nil {
				return err
			}
			processes, err := live.Running(store.Finder{All: of.all, Warn: call.Warn}, paths)
			if ended, ok := errors.AsType[live.NotRunningError](err); ok {
				return fmt.Errorf("no process of %s is running; its recording no longer changes, so use it as it is", string(ended))
			} else if err == nil && collect {
				err = live.Collect(ctx, processes)
			}
			if err == nil {
				err = saveSnapshots(processes, *name)
			}
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists; remove it, or give -o another name", *name)
			}
			return err
		}
	},
}

func registerCollect(flags *flag.FlagSet, collect *bool) {
	flags.BoolVar(collect, "gc", false, "have running processes collect garbage first, so that memory in use is of now")
}

func saveSnapshots(processes store.Run, name string) error {
	if strings.HasSuffix(name, store.Suffix) {
		if len(processes) > 1 {
			return fmt.Errorf("%d processes are running; give -o a folder, or choose one with -pid", len(processes))
		}
		return store.Snapshot(processes[0].Path, name)
	}
	if err := os.Mkdir(name, 0o700); err != nil {
		return err
	}
	for i, p := range processes {
		// Processes in different containers can have one PID.
		if err := store.Snapshot(p.Path, filepath.Join(name, fmt.Sprintf("%d-%d%s", i+1, p.PID(), store.Suffix))); err != nil {
			return err
		}
	}
	return nil
}
