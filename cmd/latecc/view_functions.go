package main

import (
	"cmp"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
)

func renderFunction(_ *view, p *profile.Profile, r *rendering) error {
	f, err := filter.FindFunction(p, r.value)
	if err != nil {
		return err
	}
	sel := r.selection
	r.selection = filter.Only(f)
	r.selection.Sort = sel.Sort
	r.addJSON = func(doc *report.Document) {
		callers, callees := model.Neighbours(p, f, r.by)
		doc.Callers, doc.Callees = first(callers, sel.Limit), first(callees, sel.Limit)
	}
	r.text = func(s *display.Screen) { report.Neighbours(s, p, f, r.by, sel.Limit) }
	return nil
}

// selectByValue has the view's pattern choose the functions.
func (r *rendering) selectByValue() {
	r.selection.Match, _ = filter.NamePattern(r.value) // its flag has checked it
}

func renderPeek(_ *view, p *profile.Profile, r *rendering) error {
	r.selectByValue()
	r.selection.Sort = cmp.Or(r.selection.Sort, "self")
	summaries, more := r.selection.Apply(p.Summaries(), "")
	if len(summaries) == 0 {
		return filter.NoMatch(p, r.selection.Match)
	}
	peeks := model.Peeks(p, summaries, r.by)
	r.addJSON = func(doc *report.Document) { doc.Peek = peeks }
	r.text = func(s *display.Screen) { report.Peek(s, p, peeks, r.by, more) }
	return nil
}
