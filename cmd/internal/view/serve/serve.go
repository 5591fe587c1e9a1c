// Package serve offers a running process's profile over HTTP.
package serve

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/replicas"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/metrics"
	"latecc/cmd/internal/view/otlp"
	"latecc/cmd/internal/view/page"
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

	Metrics metrics.Options
	// OTLP is the address of a receiver to push to, or empty.
	OTLP string
	// Report reads the query of a request as the flags of latecc report.
	Report func(url.Values) (Report, error)

	collector *metrics.Collector
	pusher    *otlp.Pusher
	limits    limits

	windows, scrapes chan struct{} // a slot for each under way
	raised           allowance
	kept             keptWindows
}

// A Report is what a request asks of the profile.
type Report struct {
	// Query returns the part of some processes' recordings that it needs.
	Query     func(store.Run) (recording.Query, error)
	ByProcess bool
	// IsOfPast says that it does not go with a window.
	IsOfPast  bool
	Filter    *filter.Stacks
	WriteJSON func(context.Context, io.Writer, *profile.Profile) error
}

// Prepare checks the settings, and must come before Serve.
func (s *Server) Prepare() (err error) {
	if s.collector, err = metrics.NewCollector(s.Metrics, s.Finder, s.Paths, s.Options, s.Warn); err != nil || s.OTLP == "" {
		return err
	}
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		s.Warn("nothing is pushed, as OTEL_SDK_DISABLED is true")
		return nil
	}
	s.pusher, err = otlp.NewPusher(s.OTLP, s.Finder, s.Paths, s.Options, s.Warn)
	return err
}

// Serve answers requests until ctx ends. Open windows then give what they have.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	var beside sync.WaitGroup
	defer beside.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if s.Time != "" {
		beside.Go(func() { s.keepTiming(ctx) })
	}
	if s.pusher != nil {
		beside.Go(func() { s.pusher.Run(ctx) })
	}
	// Each scrape holds a profile in memory, and mostly waits for a beat.
	const scrapesAtOnce = 2
	s.windows, s.scrapes, s.raised.perHour = make(chan struct{}, s.MaxWindows), make(chan struct{}, scrapesAtOnce), s.MaxRaised
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.answerPage)
	mux.HandleFunc("GET /running.json", s.answerRunning)
	mux.HandleFunc("GET /report.json", s.answerJSON)
	mux.HandleFunc("GET "+replicas.Path, s.answerRecordings)
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.collector)
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{EnableOpenMetrics: true, MaxRequestsInFlight: 2 * scrapesAtOnce}))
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
