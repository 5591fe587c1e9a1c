// Package serve offers a running process's profile over HTTP.
package serve

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/export"
	"latecc/cmd/internal/view/page"
	"latecc/cmd/internal/view/report"
)

// A Server finds its processes anew for each request, so it outlives them.
type Server struct {
	Options profile.Options
	Finder  recording.Finder
	// Paths are REC arguments.
	Paths []string
	// Raise is live.Window's.
	Raise bool
	// Time names functions whose every call is timed while the server runs. A request
	// cannot name more: anyone may send one, and timing a hot function slows the service.
	Time string
	// Warn is told what no request would hear of.
	Warn func(string)
	Page page.Options
	// Hosts are the names that requests may use, beyond the listener's addresses.
	Hosts []string

	MaxSeconds int
	// MaxWindows bounds the profiles in the making, and so the memory.
	MaxWindows int
}

// PprofPath is where collectors look for a CPU profile.
const PprofPath = "/debug/pprof/profile"

// An endpoint is one form of the profile.
type endpoint struct {
	contentType string
	write       func(io.Writer, *profile.Profile) error
	// seconds is the window when a request gives none; 0 is the whole run.
	seconds int
	slowest bool
}

// Serve answers requests until ctx ends. Open windows then give what they have.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if s.Time != "" {
		timing, stop := context.WithCancel(ctx)
		defer stop()
		go s.keepTiming(timing)
	}
	mux, slots := http.NewServeMux(), make(chan struct{}, s.MaxWindows)
	for path, e := range map[string]endpoint{
		"/{$}":         {contentType: "text/html; charset=utf-8", write: s.writePage, slowest: true},
		"/report.json": {contentType: "application/json", write: writeJSON, slowest: true},
		PprofPath:      {contentType: "application/octet-stream", write: export.Pprof, seconds: min(30, s.MaxSeconds)},
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, e, slots) })
	}
	server := &http.Server{
		Handler:           newGuard(listener.Addr(), s.Hosts).protect(mux),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (s *Server) writePage(w io.Writer, p *profile.Profile) error { return page.Profile(w, p, s.Page) }

func writeJSON(w io.Writer, p *profile.Profile) error {
	return display.JSON(w, report.NewDocument(p, filter.Selection{}))
}

// sendTimeout keeps a client that does not read from holding a slot.
const sendTimeout = time.Minute

func (s *Server) answer(w http.ResponseWriter, r *http.Request, e endpoint, slots chan struct{}) {
	if query := r.URL.Query(); query.Has("seconds") {
		var err error
		if e.seconds, err = strconv.Atoi(query.Get("seconds")); err != nil || e.seconds < 1 || e.seconds > s.MaxSeconds {
			refuse(w, http.StatusBadRequest, fmt.Sprintf("seconds must be a whole number from 1 to %d; latecc serve -max-seconds sets the bound", s.MaxSeconds))
			return
		}
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	default:
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, fmt.Sprintf("%d windows are open already; try again, or raise latecc serve -max-windows", s.MaxWindows))
		return
	}

	p, err := s.profile(r.Context(), e)
	var body bytes.Buffer
	if err == nil {
		err = e.write(&body, p)
	}
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	w.Header().Set("Content-Type", e.contentType)
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendTimeout)) // it fails only once the client has gone
	_, _ = body.WriteTo(w)
}

func (s *Server) profile(ctx context.Context, e endpoint) (*profile.Profile, error) {
	processes, err := live.Running(s.Finder, s.Paths)
	if e.seconds > 0 {
		if err != nil {
			return nil, err
		}
		return live.Window{Length: time.Duration(e.seconds) * time.Second, Raise: s.Raise, Slowest: e.slowest, Time: s.Time, Options: s.Options}.Watch(ctx, processes)
	}
	var recordings []*recording.Recording
	if _, ended := errors.AsType[live.NotRunningError](err); ended {
		recordings, err = s.Finder.Load(s.Paths)
	} else if err == nil {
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
	return s.Options.Build(recordings...), nil
}

// refuse answers in the way that makes go tool pprof show the reason.
func refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("X-Go-Pprof", "1")
	http.Error(w, "latecc: "+display.CleanLines(reason), status)
}
