package main

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/internal/data/model/history"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
)

func renderTable(v *view, p *profile.Profile, r *rendering) error {
	if r.by == model.Wall {
		r.text = func(s *display.Screen) { report.WallTimes(s, p, r.selection) }
	} else if v.frames.Lines {
		r.text = func(s *display.Screen) { report.Lines(s, p, r.selection) }
	}
	return nil
}

func renderTree(_ *view, p *profile.Profile, r *rendering) error {
	if p.Timed {
		r.addJSON = func(doc *report.Document) { doc.Tree = model.Tree(p, r.by) }
		r.text = func(s *display.Screen) { report.CallTree(s, p, r.selection, r.by) }
	}
	return nil
}

func renderAllocations(_ *view, p *profile.Profile, r *rendering) error {
	sel := r.selection
	r.selection.Sort = cmp.Or(sel.Sort, "bytes")
	r.text = func(s *display.Screen) { report.Allocations(s, p, sel) }
	return nil
}

func renderPackages(_ *view, p *profile.Profile, r *rendering) error {
	only := r.selection.Packages
	groups := slices.DeleteFunc(model.Packages(p, r.by), func(g model.Group) bool { return only != nil && !only.MatchString(g.Name) })
	if r.selection.Cumulative && r.by == model.CPU && p.Timed {
		slices.SortStableFunc(groups, func(a, b model.Group) int { return cmp.Compare(*b.TotalNS, *a.TotalNS) })
	}
	r.addJSON = func(doc *report.Document) { doc.Packages = first(groups, r.selection.Limit) }
	r.text = func(s *display.Screen) { report.GroupTable(s, p, "package", groups, r.by, r.selection.Limit) }
	return nil
}

func renderLabels(_ *view, p *profile.Profile, r *rendering) error {
	if r.value != "" {
		if err := bylabel.CheckKey(p, r.value); err != nil {
			return err
		}
	}
	groups := model.Labels(p, r.value, r.by)
	r.addJSON = func(doc *report.Document) { doc.Labels, doc.WideLabels = first(groups, r.selection.Limit), p.WideKeys }
	r.text = func(s *display.Screen) {
		if report.GroupTable(s, p, "label", groups, r.by, r.selection.Limit); len(p.WideKeys) > 0 {
			s.Line(display.Faint, "The "+profile.WideKeysText(p.WideKeys)+".")
		}
	}
	return nil
}

func renderByLabel(_ *view, p *profile.Profile, r *rendering) error {
	groups, err := bylabel.Groups(p, r.value, r.selection)
	r.addJSON = func(doc *report.Document) { doc.Groups, doc.WideLabels = first(groups, r.selection.Limit), p.WideKeys }
	r.text = func(s *display.Screen) { report.ByLabel(s, p, r.value, groups, r.selection.Limit) }
	return err
}

func renderHistory(_ *view, p *profile.Profile, r *rendering) error {
	all := history.New(p, r.selection)
	r.addJSON = func(doc *report.Document) {
		for _, h := range all {
			doc.History = append(doc.History, h.Periods...)
		}
	}
	r.text = func(s *display.Screen) { report.History(s, p, all, r.selection.Limit, r.recordings) }
	return nil
}

func renderBenchmarks(v *view, p *profile.Profile, r *rendering) error {
	benchmarks, err := model.Benchmarks(p, r.selection)
	r.addJSON = func(doc *report.Document) { doc.Benchmarks = benchmarks }
	if r.text = func(s *display.Screen) { report.Benchmarks(s, benchmarks) }; v.has("benchfmt") {
		r.text = func(s *display.Screen) { report.Benchfmt(s, p, benchmarks) }
	}
	return err
}
