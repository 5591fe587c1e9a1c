package serve

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/runtime/layout"
)

// An endpoint is one form of the profile.
type endpoint struct {
	contentType string
	file        string // the name to save it under, if it is not for a browser to show
	write       func(io.Writer, *profile.Profile) error
	// seconds is the window when a request gives none; 0 is the whole run.
	seconds int
	// These are live.Window's.
	raises, slowest, collect bool
	// scraped says that collectors take it for the present state, and ask for several at once.
	scraped bool
}

// A tooSoon is a refusal that time will lift.
type tooSoon struct {
	reason string
	wait   time.Duration
}

func (e tooSoon) Error() string { return e.reason }

// sendTimeout keeps a client that does not read from holding a slot.
const sendTimeout = time.Minute

func (s *Server) answer(w http.ResponseWriter, r *http.Request, e endpoint) {
	if query := r.URL.Query(); query.Has("seconds") {
		var err error
		if e.seconds, err = strconv.Atoi(query.Get("seconds")); err != nil || e.seconds < 1 || e.seconds > s.MaxSeconds {
			refuse(w, http.StatusBadRequest, fmt.Sprintf("seconds must be a whole number from 1 to %d; latecc serve -max-seconds sets the bound", s.MaxSeconds))
			return
		}
	}
	slots, err := s.takeSlot(r.Context(), e)
	var p *profile.Profile
	if err == nil {
		defer func() { <-slots }()
		p, err = s.profile(r.Context(), e)
	}
	var body bytes.Buffer
	if err == nil {
		err = e.write(&body, p)
	}
	if refusal, ok := errors.AsType[tooSoon](err); ok {
		w.Header().Set("Retry-After", strconv.Itoa(int(refusal.wait.Seconds())))
		refuse(w, http.StatusTooManyRequests, err.Error())
		return
	} else if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	if e.file != "" {
		w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", e.file))
	}
	w.Header().Set("Content-Type", e.contentType)
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendTimeout)) // it fails only once the client has gone
	_, _ = body.WriteTo(w)
}

// takeSlot returns the channel to give the slot back to. Scrapes that need no window wait their turn.
func (s *Server) takeSlot(ctx context.Context, e endpoint) (chan struct{}, error) {
	if e.scraped && e.seconds == 0 {
		select {
		case s.scrapes <- struct{}{}:
			return s.scrapes, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	select {
	case s.windows <- struct{}{}:
		return s.windows, nil
	default:
		return nil, tooSoon{fmt.Sprintf("%d windows are open already; try again, or raise latecc serve -max-windows", s.MaxWindows), time.Second}
	}
}

func (s *Server) profile(ctx context.Context, e endpoint) (*profile.Profile, error) {
	processes, err := live.Running(s.Finder, s.Paths)
	ended, hasEnded := errors.AsType[live.NotRunningError](err)
	var recordings []*recording.Recording
	switch {
	case err == nil && e.seconds > 0:
		return s.watch(ctx, e, processes)
	case hasEnded && e.scraped:
		return nil, fmt.Errorf("no process of %s is running; latecc report and export show how it ended", string(ended))
	case hasEnded && e.seconds == 0:
		recordings, err = s.Finder.Load(s.Paths)
	case err == nil && e.collect:
		if err = live.Collect(ctx, processes); err == nil {
			recordings, err = processes.Read()
		}
	case err == nil:
		recordings, err = processes.Read()
	}
	if err != nil {
		return nil, err
	}
	for _, r := range recordings {
		if r.Timed && s.Time != "" {
			r.Names += "," + s.Time // for the warnings about them
		}
	}
	return merge.BuildWith(s.Options, recordings...), nil
}

// watch takes a window. Raising a process costs it more, and so does keeping a window's
// slowest calls, which restarts the sampler's highest rate. Both draw on the allowance.
func (s *Server) watch(ctx context.Context, e endpoint, processes store.Run) (*profile.Profile, error) {
	window := live.Window{Length: time.Duration(e.seconds) * time.Second, Raise: s.Raise && e.raises, Slowest: e.slowest, Collect: e.collect, Options: s.Options}
	if e.raises {
		window.Time = s.Time
	}
	raises := window.Raise && slices.ContainsFunc(processes, func(p *recording.Process) bool { return p.Mode == layout.ModeCount })
	if !raises && !window.Slowest {
		return window.Watch(ctx, processes)
	}
	wait := s.raised.begin(time.Now())
	if wait == 0 {
		defer func() { s.raised.end(time.Now()) }()
		return window.Watch(ctx, processes)
	}
	spent := fmt.Sprintf("windows have used up the %v an hour that latecc serve -max-raised allows", s.MaxRaised)
	if raises {
		return nil, tooSoon{fmt.Sprintf("the process stays in count mode: %s; try again in %v, or run it with LATECC_MODE=auto", spent, wait.Truncate(time.Second)), wait}
	}
	window.Slowest = false
	p, err := window.Watch(ctx, processes)
	if err == nil {
		p.Warnings = append(p.Warnings, "this window has fewer samples, and only the slow calls that are the slowest ever: "+spent)
	}
	return p, err
}

// refuse answers in the way that makes go tool pprof show the reason.
func refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("X-Go-Pprof", "1")
	http.Error(w, "latecc: "+display.CleanLines(reason), status)
}
