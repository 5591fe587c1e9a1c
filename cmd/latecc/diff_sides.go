package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/replicas"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/diff"
)

// fetch puts a folder of copies in place of each side that is URLs. With a base in the past, all URLs are one run's.
func (d *differ) fetch(ctx context.Context, args []string) (paths []string, copies []*replicas.Copies, err error) {
	if d.base.isSet() && len(args) > 1 && !slices.ContainsFunc(args, func(arg string) bool { return !replicas.IsURL(arg) }) {
		args = []string{strings.Join(args, ",")}
	}
	paths, copies, failures := slices.Clone(args), make([]*replicas.Copies, len(args)), make([]error, len(args))
	var fetching sync.WaitGroup
	for i := range args {
		fetching.Go(func() {
			if _, copies[i], failures[i] = fetchReplicas(ctx, d.remote, args[i:i+1]); copies[i] != nil {
				paths[i] = copies[i].Folder
			}
		})
	}
	fetching.Wait()
	if d.fleet = len(args) == 1 && copies[0] != nil; d.fleet && !d.base.isSet() {
		failures[0] = cli.UsageError("name the other side, or compare two parts of these recordings with -base_until")
	}
	return paths, copies, errors.Join(failures...)
}

// load fills the sides from what the arguments and the flags for ranges name.
func (d *differ) load(finder store.Finder, args []string, before, after *comparison.Side) error {
	if d.base.isSet() && len(args) < 2 {
		return d.loadParts(store.Finder{All: d.fleet, Warn: finder.Warn}, args, before, after)
	}
	a, b, err := findSides(finder, args)
	if err != nil {
		return err
	}
	base := cmp.Or(d.base, d.past)
	d.snapshots = diff.Snapshots(a, b) && !d.timer.on && !base.isSet()
	before.KeepsResources, after.KeepsResources = d.onlyResources() || d.snapshots, d.onlyResources() || d.snapshots
	if err := before.Load(a, base.in); err != nil {
		return err
	}
	if err := after.Load(b, d.past.in); err != nil {
		return err
	}
	// Only a service's requests make two stretches of different lengths alike.
	earlier, later := a[len(a)-1], b[len(b)-1]
	if !d.snapshots || d.onlyResources() || before.Requests == nil || !later.Span().Until.After(earlier.Span().Until) {
		return nil
	}
	recordings, err := store.Between(earlier, later)
	if errors.Is(err, store.ErrOlder) {
		return nil
	} else if err != nil {
		return err
	}
	d.between = comparison.NewSide("")
	if err := d.between.Add(recordings); err != nil || d.between.Requests == nil {
		d.between = nil
	}
	return err
}

// loadParts takes both sides from one run. An end that is not given is where the other side begins or ends.
func (d *differ) loadParts(finder store.Finder, args []string, before, after *comparison.Side) error {
	runs, err := finder.Find(args)
	if err != nil {
		return err
	}
	base, baseErr := d.base.in(slices.Concat(runs...))
	past, err := d.past.in(slices.Concat(runs...))
	switch err = cmp.Or(baseErr, err); {
	case err != nil:
		return err
	case past.IsWhole() && base.Until.IsZero():
		return cli.UsageError("say where the base ends and the rest begins, with -base_until or -since")
	case past.IsWhole():
		past.Since = base.Until
	case base.Until.IsZero() && base.Since.Before(past.Since):
		base.Until = past.Since
	}
	if err := after.Load(runs, func(store.Run) (recording.Range, error) { return past, nil }); err != nil {
		return err
	}
	// Ranges are whole periods, and one that lies in both belongs to the later side.
	if part := after.First.Part; !base.Until.IsZero() && !base.Until.After(past.Since) {
		if part == nil || !base.Since.Before(part.Since) {
			return errors.New("both ranges lie in one period of ten seconds; choose times that are further apart, as report -history lists them")
		} else if base.Until.After(part.Since) {
			base.Until = part.Since
		}
	}
	return before.Load(runs, func(store.Run) (recording.Range, error) { return base, nil })
}

func findSides(finder store.Finder, args []string) (before, after []store.Run, err error) {
	switch len(args) {
	case 0, 1:
		runs, err := finder.Find(args)
		if err != nil {
			return nil, nil, err
		}
		before, after, ok := comparison.LastTwo(runs)
		if !ok {
			return nil, nil, errors.New("the program has run only once there; run it again, name two recordings or folders, or compare two parts of it with -base_until")
		}
		return before, after, nil
	case 2:
		if before, err = finder.Find(args[:1]); err != nil {
			return nil, nil, err
		}
		after, err = finder.Find(args[1:])
		return before, after, err
	}
	return nil, nil, cli.UsageError("name two recordings or folders; to compare repeats, put each side's in a folder")
}
