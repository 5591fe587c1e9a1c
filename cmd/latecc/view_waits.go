package main

import (
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
)

// waitViews say what goroutines waited for.
var waitViews = []switchedView{
	{"waits", "show where goroutines waited, by kind and line", renderWaits},
}

func renderWaits(_ *view, p *profile.Profile, r *rendering) error {
	waits, err := model.NewWaits(p, r.selection)
	if err != nil {
		return err
	}
	r.addJSON = func(doc *report.Document) { doc.Waits = first(waits.Sites, r.selection.Limit) }
	r.text = func(s *display.Screen) { report.Waits(s, waits, r.selection.Limit) }
	return nil
}
