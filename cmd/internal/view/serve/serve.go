// Package serve offers a running process's profile over HTTP.
package serve

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/page"
	"latecc/cmd/internal/view/report"
)

// A Server finds its processes anew for each request, so it outlives them.
type Server struct {
	Options profile.Options
	Finder  store.Finder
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
	Hosts    []string
	Audience Audience

	MaxSeconds int
	// MaxWindows bounds the profiles in the making, and so the memory.
	MaxWindows int
	// MaxRaised is the time in an hour for which windows may raise what the processes cost; 0 is all of it.
	MaxRaised time.Duration
	// MaxSamples bounds a pprof profile, unless it is 0.
	MaxSamples int

	windows, scrapes chan struct{} // a slot for each under way
	raised           allowance
}

// Serve answers requests until ctx ends. Open windows then give what they have.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if s.Time != "" {
		timing, stop := context.WithCancel(ctx)
		defer stop()
		go s.keepTiming(timing)
	}
	// Each scrape holds a profile in memory, and mostly waits for a beat.
	const scrapesAtOnce = 2
	s.windows, s.scrapes, s.raised.perHour = make(chan struct{}, s.MaxWindows), make(chan struct{}, scrapesAtOnce), s.MaxRaised
	mux := http.NewServeMux()
	for path, e := range map[string]endpoint{
		"/{$}":         {contentType: "text/html; charset=utf-8", write: s.writePage, raises: true, slowest: true},
		"/report.json": {contentType: "application/json", write: writeJSON, raises: true, slowest: true},
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, e) })
	}
	s.handlePprof(mux)
	server := &http.Server{
		Handler:           newGuard(listener.Addr(), s.Hosts).protect(s.Audience.protect(mux)),
		ConnContext:       notePeer,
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
