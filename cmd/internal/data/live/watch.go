package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/runtime/layout"
)

const (
	// Lease is how long a raised process stays so after the last word from latecc.
	Lease = 3 * time.Second
	// checkEvery is the time between two looks at a process's header.
	checkEvery = 100 * time.Millisecond
	// restartGrace is how long to wait for a successor to a process that has ended.
	restartGrace = 300 * time.Millisecond
)

// A watch is a window on one process.
type watch struct {
	Window
	process *recording.Process
	handle  *store.Handle
	raised  bool
	// leased says that there are requests to renew.
	leased  bool
	renewed time.Time

	first, last *store.Reading
	result      *recording.Recording
	caveats     []string
}

func (w *watch) note(caveat string) { w.caveats = append(w.caveats, Name(w.process)+" "+caveat) }

func (w *watch) run(ctx context.Context, opened func()) (err error) {
	defer opened()
	if w.handle, err = store.OpenHandle(w.process.Path); err != nil {
		return err
	}
	defer w.handle.Close()
	first, err := w.open(ctx)
	if err != nil {
		return err
	}
	opened()
	whole, err := w.wait(ctx)
	if err != nil {
		return err
	}
	if w.Collect {
		// An interrupt asks for the report, and that needs the collection.
		if err := collect(context.WithoutCancel(ctx), w.process, w.handle, false); err != nil {
			return err
		}
	}
	if w.EndsPeriod && w.handle.Alive() {
		_ = w.handle.BeginPeriod() // its range is then longer, and says so
	}
	last, err := w.handle.Read()
	if err != nil {
		return err
	}
	if w.result, err = last.Since(first, recording.Query{Request: w.Request}); err != nil {
		return err
	}
	w.first, w.last, w.result.Names = first, last, w.Time
	if w.raised {
		w.result.Timed, w.result.Mode = true, layout.ModeAuto
	}

	part := fmt.Sprintf("%s into the window of %v, so this is a partial report", display.Duration(w.result.Wall), w.Length)
	switch {
	case !w.result.Alive:
		w.note(howItEnded(w.result.Ending) + " " + part + w.restart())
	case !last.StampedSince(first):
		w.note("showed no life in the window; it may be stopped, or frozen with its container")
	case !whole:
		w.note("was watched until an interrupt " + part)
	}
	return nil
}

// open makes the window's requests, and reads the recording once they hold.
func (w *watch) open(ctx context.Context) (*store.Reading, error) {
	if w.Collect {
		if err := collect(ctx, w.process, w.handle, false); err != nil {
			return nil, err
		}
	}
	if w.Raise && w.process.Mode == layout.ModeCount {
		if err := w.raise(ctx); errors.Is(err, store.ErrReadOnly) {
			w.note("stays in count mode: raising it takes write access to " + w.process.Path)
		} else if err != nil {
			return nil, err
		}
	}
	if w.Time != "" {
		if !w.raised && w.process.Mode == layout.ModeCount {
			return nil, fmt.Errorf("%s only counts calls, and must be raised to time any; that takes -raise, and write access to %s", Name(w.process), w.process.Path)
		}
		if err := w.handle.Time(w.Time, Lease); err != nil {
			return nil, fmt.Errorf("cannot have %s time %s: %w", Name(w.process), w.Time, err)
		}
		// Each P takes the request up within a few milliseconds of this beat, and so before the next.
		if _, err := w.handle.AwaitBeat(); err != nil {
			return nil, err
		}
		w.leased = true
	}
	if counting := w.process.Mode == layout.ModeCount; w.raised || w.saving && counting || w.Slowest && !counting {
		if err := w.handle.BeginPeriod(); errors.Is(err, store.ErrReadOnly) && w.saving {
			w.note("is saved from the start of its present ten seconds: beginning them anew takes write access to " + w.process.Path)
		} else if errors.Is(err, store.ErrReadOnly) {
			w.note("shows a slow call only if it is among the slowest of its ten seconds: keeping a window's own takes write access to " + w.process.Path)
		} else if err != nil {
			return nil, err
		}
	}
	return w.handle.Read()
}

// raise returns once the process runs in auto mode, or has had time to.
func (w *watch) raise(ctx context.Context) error {
	for deadline := time.Now().Add(Lease); time.Now().Before(deadline) && ctx.Err() == nil && w.handle.Alive(); time.Sleep(checkEvery / 10) {
		if err := w.renew(); err != nil {
			return err
		}
		if mode, err := w.handle.ActiveMode(); err != nil || mode == layout.ModeAuto {
			w.raised, w.leased = true, true
			return err
		}
	}
	w.note("stays in count mode: it did not answer the request for auto mode")
	return nil
}

func (w *watch) renew() error {
	if time.Since(w.renewed) < Lease/6 {
		return nil
	}
	w.renewed = time.Now()
	if w.Time != "" && w.leased {
		if err := w.handle.Time(w.Time, Lease); err != nil {
			return err
		}
	}
	return w.handle.Raise(Lease)
}

// wait keeps up the lease, and reports whether the window ran its length.
func (w *watch) wait(ctx context.Context) (whole bool, err error) {
	end, check := time.After(w.Length), time.Tick(checkEvery)
	for lapsed := false; ; {
		select {
		case <-end:
			whole = true
		case <-ctx.Done():
			return false, nil
		case <-check:
		}
		if w.leased {
			mode, err := w.handle.ActiveMode()
			if err = errors.Join(err, w.renew()); err != nil {
				return false, err
			}
			if mode == layout.ModeCount && !lapsed {
				lapsed = true
				w.note("fell back to count mode for a part of the window, as latecc was held up: its times are too low")
			}
		}
		if whole || !w.handle.Alive() {
			return whole, nil
		}
	}
}

func howItEnded(ending layout.Ending) string {
	switch ending {
	case layout.EndingExit:
		return "exited"
	case layout.EndingCrash:
		return "crashed"
	case layout.EndingSignal:
		return "was ended by a signal"
	case layout.EndingExec:
		return "called exec"
	}
	return "was killed"
}

// startOf returns how long after the window's start another process began.
func (w *watch) startOf(other *recording.Process) time.Duration {
	return other.Uptime - w.process.Uptime - w.result.Started.Sub(w.process.Started)
}

// restart names the process that has taken the place of the ended one, if any.
func (w *watch) restart() string {
	for deadline := time.Now().Add(restartGrace); time.Now().Before(deadline); time.Sleep(checkEvery) {
		for _, p := range newcomers(w.process) {
			if p.Alive && p.Executable == w.process.Executable && w.startOf(p) > 0 {
				return fmt.Sprintf("; it has restarted as PID %d, which this report leaves out", p.PID())
			}
		}
	}
	return ""
}
