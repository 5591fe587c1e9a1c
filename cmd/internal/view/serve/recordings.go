package serve

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// answerRecordings sends a snapshot of each process, for a command that was given this server's URL.
func (s *Server) answerRecordings(w http.ResponseWriter, r *http.Request) {
	e := endpoint{scraped: true, raises: true, slowest: true, collect: r.URL.Query().Has("gc")}
	var readings []*store.Reading
	release, ok := s.take(w, r, &e, func() (err error) {
		readings, err = s.snapshots(r.Context(), e)
		return err
	})
	defer release()
	if !ok {
		return
	}
	var body io.Writer = w
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		defer packed.Close()
		body = packed
		w.Header().Set("Content-Encoding", "gzip")
	}
	parts := multipart.NewWriter(body)
	w.Header().Set("Content-Type", "multipart/mixed; boundary="+parts.Boundary())
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendTimeout)) // it fails only once the client has gone
	for _, reading := range readings {
		part, err := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {binaryType}})
		if err == nil {
			_, err = reading.WriteTo(part)
		}
		if err != nil {
			return
		}
	}
	_ = parts.Close() // as above
}

func (s *Server) snapshots(ctx context.Context, e endpoint) (readings []*store.Reading, err error) {
	processes, err := s.processes(e.seconds > 0)
	switch {
	case err != nil:
		return nil, err
	case e.seconds > 0:
		_, err = s.withWindow(e, processes, func(w live.Window) (err error) {
			readings, _, err = w.Snapshots(ctx, processes)
			return err
		})
		return readings, err
	case e.collect:
		if err := live.Collect(ctx, processes); err != nil {
			return nil, err
		}
	}
	return processes.Snapshots(recording.Range{})
}

// processes returns those that are running, or else if it may, those of the latest run.
func (s *Server) processes(mustRun bool) (store.Run, error) {
	processes, err := live.Running(s.Finder, s.Paths)
	if _, ended := errors.AsType[live.NotRunningError](err); ended && !mustRun {
		var runs []store.Run
		runs, err = s.Finder.Find(s.Paths)
		processes = slices.Concat(runs...)
	}
	return processes, err
}
