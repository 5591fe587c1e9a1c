// Package live profiles a window of time in running processes, as the
// difference between two readings of their recordings.
package live

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// A Window says how to watch.
type Window struct {
	Length time.Duration
	// Raise has processes in count mode run in auto mode meanwhile.
	Raise bool
	// Slowest has the processes keep the window's own slowest calls. Without it,
	// only those are known that are also the slowest ever.
	Slowest bool
	// Collect has them collect garbage before each reading, so that memory in use is of the window's ends.
	Collect bool
	// EndsPeriod has the window end with a period, as with Slowest it begins with one. Its range then shows the same.
	EndsPeriod bool
	// Time names functions whose every call is timed meanwhile, as in LATECC_TIME.
	Time string
	// Request is as in a recording.Query.
	Request string
	Options profile.Options
	// Opened, if set, is called once every process has had its first reading.
	Opened func()

	// saving has the window begin with a period, since a copy can show only whole ones.
	saving bool
}

// watchAll returns when the window or ctx has ended, or all the processes have.
func (w Window) watchAll(ctx context.Context, processes store.Run) ([]*watch, error) {
	watches, errs := make([]*watch, len(processes)), make([]error, len(processes))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var opening, watching sync.WaitGroup
	opening.Add(len(processes))
	for i, process := range processes {
		watches[i] = &watch{Window: w, process: process}
		watching.Go(func() {
			if errs[i] = watches[i].run(ctx, sync.OnceFunc(opening.Done)); errs[i] != nil {
				cancel()
			}
		})
	}
	if opening.Wait(); w.Opened != nil && ctx.Err() == nil {
		w.Opened()
	}
	watching.Wait()
	return watches, errors.Join(errs...)
}

// Snapshots returns copies of the recordings that show only the window, and what a user should know of them.
func (w Window) Snapshots(ctx context.Context, processes store.Run) (readings []*store.Reading, caveats []string, err error) {
	w.saving = true
	watches, err := w.watchAll(ctx, processes)
	for i := 0; i < len(watches) && err == nil; i++ {
		err = watches[i].last.CutToWindow(watches[i].first, watches[i].raised)
		readings, caveats = append(readings, watches[i].last), append(caveats, watches[i].caveats...)
	}
	return readings, caveats, err
}

// Watch returns the profile of the window, with the child processes that start
// in it. If ctx ends, or all the processes do, it returns the part so far, with
// a warning that says so.
func (w Window) Watch(ctx context.Context, processes store.Run) (*profile.Profile, error) {
	watches, err := w.watchAll(ctx, processes)
	if err != nil {
		return nil, err
	}

	var recordings []*recording.Recording
	var caveats []string
	for _, watch := range watches {
		recordings, caveats = append(recordings, watch.result), append(caveats, watch.caveats...)
	}
	for _, child := range children(watches) {
		if r, err := store.Read(child.Path); err == nil {
			recordings = append(recordings, r)
		} else {
			caveats = append(caveats, "a child process is left out: "+err.Error())
		}
	}
	p := merge.BuildWith(w.Options, recordings...)
	p.Warnings = append(slices.Compact(caveats), p.Warnings...)
	return p, nil
}

// children returns the watched processes' descendants that started in the window.
func children(watches []*watch) (found store.Run) {
	taken := map[string]bool{}
	for _, w := range watches {
		taken[w.process.Path] = true
	}
	for _, w := range watches {
		for _, p := range newcomers(w.process) {
			age := w.startOf(p)
			if !taken[p.Path] && age >= 0 && float64(age) < w.result.Wall && slices.Contains(p.Lineage[1:], w.process.Lineage[0]) {
				found, taken[p.Path] = append(found, p), true
			}
		}
	}
	return found
}

// Name names a process for people.
func Name(p *recording.Process) string {
	return fmt.Sprintf("%s (PID %d)", path.Base(p.Arguments[0]), p.PID())
}
