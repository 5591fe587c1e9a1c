package main

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
)

// tableViews sum the profile's table in other ways than by function.
var tableViews = []switchedView{
	{"tree", "show the call tree", renderTree},
	{"alloc", "show heap allocations", renderAllocations},
	{"packages", "show a row for each package", renderPackages},
	{"labels", "show a row for each pprof label", renderLabels},
	{"benchmarks", "show what one operation of each benchmark costs", renderBenchmarks},
	{"benchfmt", "print the benchmarks' instructions/op and calls/op, for benchstat", renderBenchmarks},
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
	groups := model.Labels(p, r.by)
	r.addJSON = func(doc *report.Document) { doc.Labels, doc.WideLabels = first(groups, r.selection.Limit), p.WideKeys }
	r.text = func(s *display.Screen) {
		if report.GroupTable(s, p, "label", groups, r.by, r.selection.Limit); len(p.WideKeys) > 0 {
			s.Line(display.Faint, "The "+profile.WideKeysText(p.WideKeys)+".")
		}
	}
	return nil
}

func renderBenchmarks(v *view, p *profile.Profile, r *rendering) error {
	benchmarks, err := model.Benchmarks(p, r.selection)
	r.addJSON = func(doc *report.Document) { doc.Benchmarks = benchmarks }
	if r.text = func(s *display.Screen) { report.Benchmarks(s, benchmarks) }; *v.on["benchfmt"] {
		r.text = func(s *display.Screen) { report.Benchfmt(s, p, benchmarks) }
	}
	return err
}
