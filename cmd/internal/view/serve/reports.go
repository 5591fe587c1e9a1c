package serve

import (
	"io"
	"net/http"

	"latecc/cmd/internal/data/profile"
)

// reportOf returns nil if it has refused the request.
func (s *Server) reportOf(w http.ResponseWriter, r *http.Request, e *endpoint) *Report {
	query := r.URL.Query()
	e.raises, e.slowest, e.collect = true, true, query.Get("gc") != "" && query.Get("gc") != "0"
	window := query.Has("seconds")
	query.Del("seconds")
	query.Del("gc")
	report, err := s.Report(query)
	switch {
	case err != nil:
		refuse(w, http.StatusBadRequest, err.Error())
	case window && report.IsOfPast:
		refuse(w, http.StatusBadRequest, "seconds covers the time to come, and since, until and history the past; use one way")
	default:
		e.report = &report
	}
	return e.report
}

func (s *Server) answerJSON(w http.ResponseWriter, r *http.Request) {
	e := endpoint{contentType: "application/json"}
	if report := s.reportOf(w, r, &e); report != nil {
		e.write = func(w io.Writer, p *profile.Profile) error { return asked(report.WriteJSON(r.Context(), w, p)) }
		s.answer(w, r, e)
	}
}
