package main

import (
	"cmp"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/internal/view/words"
)

func renderHeap(_ *view, p *profile.Profile, r *rendering) error {
	if r.selection.Cumulative {
		r.selection.Sort = "total"
	}
	resources := inuse.ResourcesOf(p)
	heap, err := inuse.NewHeap(resources, r.selection)
	if err != nil {
		return err
	}
	r.selection.Sort = cmp.Or(r.selection.Sort, "inuse")
	r.addJSON = func(doc *report.Document) { doc.Heap = heap.Limit(r.selection.Limit) }
	r.text = func(s *display.Screen) { report.Heap(s, heap, words.Stale(resources), r.selection.Limit) }
	return nil
}

func renderGoroutines(_ *view, p *profile.Profile, r *rendering) error {
	all, err := inuse.NewGoroutines(inuse.ResourcesOf(p), r.selection)
	if err != nil {
		return err
	}
	r.addJSON = func(doc *report.Document) {
		doc.Census, doc.Goroutines = &all.Census, first(all.Groups, r.selection.Limit)
	}
	r.text = func(s *display.Screen) { report.Goroutines(s, all, r.selection.Limit) }
	return nil
}
