package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/export"
)

// These are the paths of net/http/pprof.
const (
	PprofIndex = "/debug/pprof/"
	// PprofPath is where collectors look for a CPU profile.
	PprofPath = PprofIndex + "profile"
)

// Pyroscope refuses a profile with more samples or bytes than these, unless it is set up otherwise.
const (
	DefaultMaxSamples = 16000
	bytesPerSample    = 4 << 20 / DefaultMaxSamples
)

const (
	binaryType = "application/octet-stream"
	textType   = "text/plain; charset=utf-8"
)

func (s *Server) handlePprof(mux *http.ServeMux) {
	mux.HandleFunc("GET "+PprofPath, func(w http.ResponseWriter, r *http.Request) {
		s.answer(w, r, endpoint{contentType: binaryType, file: "profile", write: s.writeCPU, seconds: min(30, s.MaxSeconds), raises: true})
	})
	for _, standard := range export.Standards {
		mux.HandleFunc("GET "+PprofIndex+standard.Name, func(w http.ResponseWriter, r *http.Request) {
			if e, err := s.standardEndpoint(standard, r); err != nil {
				refuse(w, http.StatusBadRequest, err.Error())
			} else {
				s.answer(w, r, e)
			}
		})
	}
	mux.HandleFunc("GET "+PprofIndex+"{$}", writeIndex)
	mux.HandleFunc("GET "+PprofIndex+"cmdline", s.writeCommandLine)
	mux.HandleFunc("GET "+PprofIndex, func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "there is no such profile; "+PprofIndex+" lists them")
	})
}

// standardEndpoint reads debug and gc as net/http/pprof does, to which anything but a number is 0.
func (s *Server) standardEndpoint(standard export.Standard, r *http.Request) (endpoint, error) {
	query := r.URL.Query()
	debug, _ := strconv.Atoi(query.Get("debug"))
	gc, _ := strconv.Atoi(query.Get("gc"))
	e := endpoint{contentType: binaryType, file: standard.Name, scraped: true, raises: standard.OfWaits, collect: gc > 0 && standard.Name == "heap", leaks: standard.Name == export.Leaks}
	if debug != 0 {
		e.contentType, e.file = textType, ""
	}
	e.write = func(w io.Writer, p *profile.Profile) error {
		if debug >= 2 && strings.HasPrefix(standard.Name, "goroutine") {
			return export.Tracebacks(w, p)
		}
		converted, err := standard.Convert(p)
		switch {
		case err != nil:
			return err
		case debug != 0:
			return export.Text(w, standard.Name, converted)
		}
		if p.Earlier != nil || strings.HasPrefix(standard.Name, "goroutine") {
			return s.writeWithinLimits(w, converted)
		}
		return s.limits.apply(s.newLimit(), standard.Name, p.Processes[0].Identity(), converted).Write(w)
	}
	if e.leaks && query.Has("seconds") {
		return e, errors.New("goroutineleak is of one moment; leave out seconds")
	}
	if debug != 0 && query.Has("seconds") {
		return e, errors.New("seconds and debug do not go together; leave one out")
	}
	return e, nil
}

func (s *Server) writeCPU(w io.Writer, p *profile.Profile) error {
	p.Heap = nil // a collector would add it up from one window to the next
	return s.writeWithinLimits(w, export.ToPprof(p))
}

// newLimit returns nil if there is none.
func (s *Server) newLimit() *export.Limit {
	if s.MaxSamples == 0 {
		return nil
	}
	return &export.Limit{Samples: s.MaxSamples, Bytes: max(s.MaxSamples, DefaultMaxSamples) * bytesPerSample}
}

// writeWithinLimits is for a profile that no collector subtracts from the next.
func (s *Server) writeWithinLimits(w io.Writer, p *pprof.Profile) error {
	if limit := s.newLimit(); limit != nil {
		if p = p.Compact(); !limit.Fits(p) {
			p = limit.Apply(p)
		}
	}
	return p.Write(w)
}

// limits has one for each profile that sums a process's whole run.
type limits struct {
	mu      sync.Mutex
	process string
	byName  map[string]*export.Limit
}

// apply takes the limit to begin with, which may be nil.
func (l *limits) apply(fresh *export.Limit, name, process string, p *pprof.Profile) *pprof.Profile {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.process != process {
		l.process, l.byName = process, map[string]*export.Limit{}
	}
	if l.byName[name] = cmp.Or(l.byName[name], fresh); fresh == nil {
		return p
	}
	return l.byName[name].Apply(p)
}

func writeIndex(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, "<!doctype html>\n<title>", PprofIndex, "</title>\n<p>Give these to <code>go tool pprof</code>, or see <a href=\"../../\">the whole profile</a>.\n<ul>\n")
	for _, standard := range export.Standards {
		fmt.Fprintf(w, "<li><a href=\"%s?debug=1\">%[1]s</a>: %s\n", standard.Name, standard.About)
	}
	fmt.Fprint(w, `<li><a href="goroutine?debug=2">goroutine?debug=2</a>: each goroutine's traceback
<li><a href="profile">profile</a>: the CPU of the next 30 seconds
<li><a href="cmdline">cmdline</a>: the program's arguments
</ul>
`)
}

func (s *Server) writeCommandLine(w http.ResponseWriter, _ *http.Request) {
	processes, err := live.Running(s.Finder, s.Paths)
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	w.Header().Set("Content-Type", textType)
	fmt.Fprint(w, strings.Join(processes[0].Arguments, "\x00"))
}
