package serve

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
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
	// leaks has the processes look for leaked goroutines first.
	leaks bool
	// page says that it has a chart of the history, and that a window comes again as a range of that.
	page bool
	// report is nil unless the request has the flags of one.
	report *Report
}

// A tooSoon is a refusal that time will lift.
type tooSoon struct {
	reason string
	wait   time.Duration
}

func (e tooSoon) Error() string { return e.reason }

// sendTimeout keeps a client that does not read from holding a slot.
const sendTimeout = time.Minute

// A badRequest is a failure of what a request has asked for.
type badRequest struct{ error }

// asked takes nil too.
func asked(err error) error {
	if err == nil {
		return nil
	}
	return badRequest{err}
}

// take reads a request's window into e, and calls prepare in a slot that it holds until release. It reports false if it has refused the request.
func (s *Server) take(w http.ResponseWriter, r *http.Request, e *endpoint, prepare func() error) (release func(), ok bool) {
	release = func() {}
	// As in net/http/pprof, 0 is the usual length of what is always a window.
	if query := r.URL.Query(); query.Has("seconds") && (e.seconds == 0 || query.Get("seconds") != "0") {
		var err error
		if e.seconds, err = strconv.Atoi(query.Get("seconds")); err != nil || e.seconds < 1 || e.seconds > s.MaxSeconds {
			refuse(w, http.StatusBadRequest, fmt.Sprintf("seconds must be a whole number from 1 to %d; latecc serve -max-seconds sets the bound", s.MaxSeconds))
			return release, false
		}
	}
	slots, err := s.takeSlot(r.Context(), *e)
	if err == nil {
		release, err = func() { <-slots }, prepare()
	}
	_, isOutOfRange := errors.AsType[recording.OutOfRangeError](err)
	if refusal, ok := errors.AsType[tooSoon](err); ok {
		w.Header().Set("Retry-After", strconv.Itoa(int(refusal.wait.Seconds())))
		refuse(w, http.StatusTooManyRequests, err.Error())
	} else if _, isBad := errors.AsType[badRequest](err); isBad || isOutOfRange {
		refuse(w, http.StatusBadRequest, err.Error())
	} else if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
	}
	return release, err == nil
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, e endpoint) {
	var body bytes.Buffer
	release, ok := s.take(w, r, &e, func() error {
		p, err := s.profile(r.Context(), e)
		if err != nil {
			return err
		}
		return e.write(&body, p)
	})
	defer release()
	if ok {
		send(w, e, body.Bytes())
	}
}

func send(w http.ResponseWriter, e endpoint, body []byte) {
	if e.file != "" {
		w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", e.file))
	}
	w.Header().Set("Content-Type", e.contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendTimeout)) // it fails only once the client has gone
	_, _ = w.Write(body)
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
	processes, err := s.processes(e.seconds > 0 || e.scraped)
	if ended, is := errors.AsType[live.NotRunningError](err); is && e.seconds == 0 {
		return nil, fmt.Errorf("no process of %s is running; latecc report and export show how it ended", string(ended))
	} else if err != nil {
		return nil, err
	}
	options, query := s.Options, recording.Query{}
	if e.report != nil {
		options.ByProcess, options.ByProcessIfSeveral = e.report.ByProcess, e.page
		if query, err = e.report.Query(processes); err != nil {
			return nil, asked(err)
		}
		processes, query.Chart = s.runCovering(query.Range, processes), e.page
	}
	switch {
	case e.seconds > 0:
		return s.watch(ctx, e, processes, options, query.Request)
	case e.leaks && !findsLeaks(processes[0].GoVersion):
		err = asked(errors.New("goroutineleak needs Go 1.27, or a build with GOEXPERIMENT=goroutineleakprofile; latecc report -goroutines shows those that pile up"))
	case e.leaks:
		err = live.FindLeaks(ctx, processes)
	case e.collect:
		err = live.Collect(ctx, processes)
	}
	if err != nil {
		return nil, err
	}
	recordings, err := processes.Answer(query)
	if err != nil {
		return nil, err
	}
	for _, r := range recordings {
		if r.Timed && s.Time != "" {
			r.Names += "," + s.Time // for the warnings about them
		}
	}
	return merge.BuildWith(options, recordings...), nil
}

func findsLeaks(goVersion string) bool {
	release, experiments, _ := strings.Cut(strings.Replace(goVersion, "-X:", " X:", 1), " ")
	return version.Compare(version.Lang(release), "go1.27") >= 0 || strings.Contains(experiments, "goroutineleakprofile")
}

func (s *Server) watch(ctx context.Context, e endpoint, processes store.Run, options profile.Options, request string) (p *profile.Profile, err error) {
	caveat, err := s.withWindow(e, processes, func(w live.Window) (err error) {
		w.Options, w.Request = options, request
		p, err = w.Watch(ctx, processes)
		return err
	})
	if err == nil && caveat != "" {
		p.Warnings = append(p.Warnings, caveat)
	}
	return p, err
}

// withWindow has use take one. Raising a process costs it more, and so does keeping a window's
// slowest calls, which restarts the sampler's highest rate. Both draw on the allowance.
func (s *Server) withWindow(e endpoint, processes store.Run, use func(live.Window) error) (caveat string, err error) {
	window := live.Window{Length: time.Duration(e.seconds) * time.Second, Raise: s.Raise && e.raises, Slowest: e.slowest, Collect: e.collect, EndsPeriod: e.page}
	if e.raises {
		window.Time = s.Time
	}
	raises := window.Raise && slices.ContainsFunc(processes, func(p *recording.Process) bool { return p.Mode == layout.ModeCount })
	if !raises && !window.Slowest {
		return "", use(window)
	}
	wait := s.raised.begin(time.Now())
	if wait == 0 {
		defer func() { s.raised.end(time.Now()) }()
		return "", use(window)
	}
	spent := fmt.Sprintf("windows have used up the %v an hour that latecc serve -max-raised allows", s.MaxRaised)
	if raises {
		return "", tooSoon{fmt.Sprintf("the process stays in count mode: %s; try again in %v, or run it with LATECC_MODE=auto", spent, wait.Truncate(time.Second)), wait}
	}
	window.Slowest = false
	return "this window has fewer samples, and only the slow calls that are the slowest ever: " + spent, use(window)
}

// refuse answers in the way that makes go tool pprof show the reason.
func refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("X-Go-Pprof", "1")
	http.Error(w, "latecc: "+display.CleanLines(reason), status)
}
