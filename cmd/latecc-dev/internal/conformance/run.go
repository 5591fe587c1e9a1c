//go:build linux

package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"latecc/cmd/latecc-dev/internal/docpart"
)

// Run prints the counts. A test that passes only without probes is an error.
func Run(ctx context.Context, o Options) (err error) {
	if restarted, err := leaveNetwork(o); restarted || err != nil {
		return err
	}
	work := o.Work
	if work == "" {
		if work, err = os.MkdirTemp("", "conformance"); err != nil {
			return err
		}
		defer func() {
			if err == nil {
				err = os.RemoveAll(work)
			}
		}()
	}
	lab, err := openLab(work, o.Blocks)
	if err != nil {
		return err
	}
	units, err := lab.units()
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !o.Only.MatchString(u.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("nothing matches -only=%s", o.Only)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if o.Limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.Limit)
		defer cancel()
	}
	err = lab.runAll(ctx, chosen, o)

	if o.Doc == "" {
		units = chosen
	}
	total := summarise(units)
	fmt.Fprint(o.Stdout, total.markdown(lab.goVersion))
	if o.Doc != "" {
		err = errors.Join(err, docpart.Write(o.Doc, "conformance", total.markdown(lab.goVersion)))
	}
	if len(total.faults) > 0 {
		err = errors.Join(err, fmt.Errorf("%d faults; their output is in %s", len(total.faults), lab.results))
	}
	return err
}

// runAll takes faults of another latecc first, then what has never run, then
// what passed under another latecc.
func (l *lab) runAll(ctx context.Context, units []*unit, o Options) error {
	urgency := func(u *unit) int {
		switch {
		case len(summarise([]*unit{u}).faults) > 0:
			return 0
		case !u.complete():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(units, func(a, b *unit) int { return urgency(a) - urgency(b) })
	failures := make([]error, len(units))
	slots := make(chan struct{}, max(o.Jobs, 1))
	var running sync.WaitGroup
	for i, u := range units {
		if u.complete() && u.Latecc == l.identity || u.usesNetwork() && !isolated() {
			continue
		}
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			started := time.Now()
			if err := l.runUnit(ctx, u); ctx.Err() == nil {
				failures[i] = err
				fmt.Fprintf(o.Stderr, "%s (%.0f s): %s\n", u.name, time.Since(started).Seconds(), summarise([]*unit{u}).line())
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}
