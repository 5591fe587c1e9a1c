package main

import (
	"context"
	"errors"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
)

func renderExplain(_ *view, p *profile.Profile, r *rendering) error {
	if !p.Timed {
		return errors.New("calls were only counted, so no remark has a cost; run with LATECC_MODE=auto")
	}
	var all []remarks.Remark
	all, r.warnings = remarks.Explain(r.ctx, p, r.selection)
	r.addJSON = func(doc *report.Document) { doc.Remarks = first(all, r.selection.Limit) }
	r.text = func(s *display.Screen) { report.Explain(s, p, all, r.selection.Limit) }
	return nil
}

func renderDisassembly(_ *view, p *profile.Profile, r *rendering) error {
	r.selectByValue()
	all, more, err := compiled.Disassemble(r.ctx, p, r.selection)
	r.addJSON = func(doc *report.Document) { doc.Disassembly = all }
	r.text = func(s *display.Screen) { report.Disassembly(s, p, all, more) }
	return err
}

func renderList(v *view, p *profile.Profile, r *rendering) error {
	if !p.Timed && !model.HasWork(p) {
		return errors.New("calls were only counted, so nothing is known of lines; run with LATECC_MODE=auto, or build with -blocks")
	}
	r.selectByValue()
	listings, more, err := model.Listings(p, r.selection, r.by)
	var remarked []remarks.Remark
	if err == nil && p.Timed && !v.frames.Hides() {
		// A listing does not wait for the whole program to compile, as on a machine that has never built it.
		ctx, stop := context.WithTimeout(r.ctx, 10*time.Second)
		defer stop()
		remarked, _ = remarks.Explain(ctx, p, r.selection) // a listing has its own note on the source
	}
	r.addJSON = func(doc *report.Document) {
		doc.SetListings(listings)
		doc.Remarks = remarked
	}
	r.text = func(s *display.Screen) { report.List(s, p, listings, remarked, r.by, more) }
	return err
}
