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

func renderSlowest(_ *view, p *profile.Profile, r *rendering) error {
	f, err := filter.FindFunction(p, r.value)
	if err != nil {
		return err
	}
	calls, common := words.SlowCalls(p)(f, r.selection.Limit)
	r.selection = filter.Only(f)
	r.addJSON = func(doc *report.Document) { doc.Slowest, doc.CommonCauses = calls, common }
	r.text = func(s *display.Screen) { report.Slowest(s, p, f, calls, common) }
	return nil
}

func renderRequest(_ *view, p *profile.Profile, r *rendering) error {
	limit := r.selection.Limit
	calls, err := words.RequestCalls(p, r.value, limit)
	if err != nil {
		return err
	}
	request := report.Request{ID: r.value, Calls: calls}
	if call := calls[0]; call.HasTimeline {
		request.Critical, request.Children = flight.NewCriticalCall(p, r.selection, call.Source), slowcalls.Children(p, call.Source)
	}
	r.selection = filter.Only(calls[0].Source.Stack.Function)
	r.addJSON = func(doc *report.Document) {
		if doc.Slowest, doc.Children = calls, request.Children; request.Critical != nil {
			doc.Critical, doc.CriticalPath = first(request.Critical.Functions, limit), new(words.NewCriticalPath(request.Critical))
		}
	}
	r.text = func(s *display.Screen) { request.Write(s, p, limit) }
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
	if !v.has("slowest") {
		return flight.NewCritical(p, sel)
	}
	f, err := filter.FindFunction(p, v.values["slowest"])
	if err != nil {
		return nil, err
	}
	call, err := slowcalls.WithTimeline(p, f, v.rank)
	if err != nil {
		return nil, err
	}
	return flight.NewCriticalCall(p, sel, call), nil
}
