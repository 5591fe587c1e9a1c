package words

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/fold"
)

// RequestCalls tells of the first calls that have a label with some value, or of all for 0. It is an error if none was kept.
func RequestCalls(p *profile.Profile, id string, most int) ([]SlowCall, error) {
	calls := slowcalls.OfRequest(p, id)
	if len(calls) == 0 {
		return nil, notKept(p, id)
	}
	return tellOf(p, timeline.NewSampleIndex(p), calls, most), nil
}

func notKept(p *profile.Profile, id string) error {
	switch {
	case !p.Timed:
		return errors.New("calls were only counted, so none was kept; run with LATECC_MODE=auto")
	case len(p.WideKeys)+len(bylabel.Keys(p)) == 0:
		return errors.New("this recording has no labels to find a request by; a program sets them with pprof.Do, or has its tracer do so")
	case !p.HasPeriods:
		return fmt.Errorf("no kept call has a label with the value %q; an older latecc made this recording, which keeps only a few of each function's slowest", id)
	}
	lines := []string{
		fmt.Sprintf("no kept call has a label with the value %q.", id),
		fmt.Sprintf("Kept are the %d slowest calls of each timed function, for each route and each ten seconds%s.", fold.MostKept, inTheLog(p)),
	}
	limits := slowcalls.Limits(p)
	if len(limits) > 0 {
		lines = append(lines, "So if the request was served in this time and had that label, its handler took at most:")
	}
	for _, l := range limits[:min(len(limits), 8)] {
		lines = append(lines, fmt.Sprintf("%9s  %s", display.Duration(l.Wall), l.Handler.Name))
	}
	if len(limits) > 0 && p.Part == nil {
		lines = append(lines, "-since and -until narrow that down.")
	}
	return errors.New(strings.Join(lines, "\n"))
}

func inTheLog(p *profile.Profile) string {
	all := flight.Coverages(p)
	if len(all) == 0 {
		return ""
	}
	c := slices.MinFunc(all, func(a, b flight.Coverage) int { return cmp.Compare(a.ToNS-a.FromNS, b.ToNS-b.FromNS) })
	if c.ToNS == c.FromNS {
		return ""
	}
	return ", and all timed calls of the last " + duration(c.ToNS-c.FromNS)
}
