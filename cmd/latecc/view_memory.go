package main

import (
	"cmp"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/internal/view/words"
)

// memoryViews show what a process holds at one moment.
var memoryViews = []switchedView{
	{"heap", "show the memory in use, by function, line and stack; with -for, what grew", renderHeap},
	{"goroutines", "show the goroutines that exist, by stack and age; with -for, what grew", renderGoroutines},
}

func renderHeap(_ *view, p *profile.Profile, r *rendering) error {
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
