package serve

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/page"
)

// keptWindows are the latest windows' pages, by the query of their range. A range alone
// brings back the same time, but not the change in memory and goroutines.
type keptWindows struct {
	mu      sync.Mutex
	queries []string
	pages   [][]byte
}

func (k *keptWindows) add(query string, page []byte) {
	const most = 4
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.queries, k.pages = append(k.queries, query), append(k.pages, page); len(k.pages) > most {
		k.queries, k.pages = slices.Delete(k.queries, 0, 1), slices.Delete(k.pages, 0, 1)
	}
}

func (k *keptWindows) find(query string) []byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := slices.Index(k.queries, query); i >= 0 {
		return k.pages[i]
	}
	return nil
}

// againAt returns the query that shows p again, and asks nothing more of its processes.
func againAt(query url.Values, p *profile.Profile) string {
	if query.Has("seconds") {
		const inMilliseconds = "2006-01-02T15:04:05.000Z07:00"
		since := p.Processes[0].Started.UTC()
		query.Set("since", since.Format(inMilliseconds))
		query.Set("until", since.Add(time.Duration(p.Wall)).Format(inMilliseconds))
	}
	query.Del("seconds")
	query.Del("gc")
	return query.Encode()
}

func (s *Server) answerPage(w http.ResponseWriter, r *http.Request) {
	e, query := endpoint{contentType: "text/html; charset=utf-8", page: true}, r.URL.Query()
	if kept := s.kept.find(query.Encode()); kept != nil {
		send(w, e, kept)
		return
	}
	report := s.reportOf(w, r, &e)
	if report == nil {
		return
	}
	e.write = func(w io.Writer, whole *profile.Profile) error {
		p, err := report.Filter.Apply(whole)
		if err != nil {
			return asked(err)
		}
		options := s.Page
		options.Whole, options.Request, options.Compiles, options.IsWindow = whole, query.Get("request"), query.Has("explain"), query.Has("seconds")
		options.Query = againAt(query, p)
		var body bytes.Buffer
		if err = page.Profile(r.Context(), io.MultiWriter(w, &body), p, options); err == nil && options.IsWindow && r.Context().Err() == nil {
			s.kept.add(options.Query, body.Bytes())
		}
		return err
	}
	s.answer(w, r, e)
}

// A runningProcess is what a page needs to tell whether its own have ended, or were replaced.
type runningProcess struct {
	Identity string `json:"identity"`
	PID      uint64 `json:"pid"`
}

func (s *Server) answerRunning(w http.ResponseWriter, _ *http.Request) {
	processes, _ := live.Running(s.Finder, s.Paths) // then none is
	all := make([]runningProcess, len(processes))
	for i, p := range processes {
		all[i] = runningProcess{page.Identity(p), p.PID()}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = display.JSON(w, all) // it fails only once the client has gone
}

// runCovering returns the processes that a range is of. That may be an earlier run than the latest.
func (s *Server) runCovering(within recording.Range, latest store.Run) store.Run {
	if within.Until.IsZero() || within.Until.After(latest.Span().Since) {
		return latest
	}
	runs, _ := store.Finder{All: true}.Find(s.Paths) // the latest then says what it covers
	for _, run := range slices.Backward(runs) {
		if span := run.Span(); span.Since.Before(within.Until) && span.Until.After(within.Since) {
			return run
		}
	}
	return latest
}
