package main

import (
	"flag"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/internal/view/words"
)

// waitViews say what goroutines waited for.
var waitViews = []switchedView{
	{"waits", "show where goroutines waited, by kind and line, and who ended the waits", renderWaits},
	{"critical", "show what the run's wall time was waiting on, across goroutines; with -slowest, one call's", renderCritical},
}

func renderWaits(_ *view, p *profile.Profile, r *rendering) error {
	waits, err := model.NewWaits(p, r.selection)
	if err != nil {
		return err
	}
	r.addJSON = func(doc *report.Document) {
		doc.Waits, doc.UnseenWaitsNS = first(waits.Sites, r.selection.Limit), waits.UnseenNS
	}
	r.text = func(s *display.Screen) { report.Waits(s, waits, r.selection.Limit) }
	return nil
}

func registerRank(flags *flag.FlagSet, rank *uint) {
	flags.UintVar(rank, "rank", 0, "follow the call that report -slowest lists with this `number`, not the slowest that has a timeline")
}

func renderCritical(v *view, p *profile.Profile, r *rendering) error {
	critical, err := v.criticalPath(p, r.selection)
	if err != nil {
		return err
	}
	r.addJSON = func(doc *report.Document) {
		if doc.Critical, doc.CriticalPath = first(critical.Functions, r.selection.Limit), new(words.NewCriticalPath(critical)); critical.Call != nil {
			doc.Slowest = []words.SlowCall{words.NewSlowCall(p, critical.Call)}
		}
	}
	r.text = func(s *display.Screen) { report.Critical(s, p, critical, r.selection.Limit) }
	return nil
}

func (v *view) criticalPath(p *profile.Profile, sel filter.Selection) (*flight.Critical, error) {
	if v.slowest == "" {
		return flight.NewCritical(p, sel)
	}
	f, err := filter.FindFunction(p, v.slowest)
	if err != nil {
		return nil, err
	}
	call, err := slowcalls.WithTimeline(p, f, v.rank)
	if err != nil {
		return nil, err
	}
	return flight.NewCriticalCall(p, sel, call), nil
}
