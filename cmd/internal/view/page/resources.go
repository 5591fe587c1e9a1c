package page

import (
	"errors"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/words"
)

// held is one function's part of what the processes held. A function
// can have one without a summary, as when it did not run in a window.
type held struct {
	self, total profile.HeapValues
	goroutines  int
}

func heldByName(p *profile.Profile) map[string]held {
	self, total := p.Heap.ByFunction(len(p.Functions))
	goroutines, last := make([]int, len(p.Functions)), make([]*profile.GoroutineGroup, len(p.Functions))
	for i := 0; p.Census != nil && i < len(p.Census.Groups); i++ {
		g := &p.Census.Groups[i]
		for s := range g.Stack.Frames() {
			if id := s.Function.ID; last[id] != g {
				goroutines[id], last[id] = goroutines[id]+g.Count, g
			}
		}
	}
	all := map[string]held{}
	for id, f := range p.Functions {
		if total[id].Bytes > 0 || goroutines[id] > 0 {
			all[f.Name] = held{self[id], total[id], goroutines[id]}
		}
	}
	return all
}

func (s *side) addHeld(f *function) {
	h := s.held[f.Name]
	if s.Heap != nil {
		f.InUseBytes, f.InUseObjects, f.TotalInUseBytes = new(model.Round(h.self.Bytes)), new(model.Round(h.self.Objects)), new(model.Round(h.total.Bytes))
	}
	if s.Census != nil {
		f.Goroutines = &h.goroutines
	}
}

// withoutPresent drops from a range of the past what the processes hold now.
func withoutPresent(p *profile.Profile) *profile.Profile {
	if p == nil || p.Part == nil {
		return p
	}
	past := *p
	past.Resources, past.Earlier, past.Baseline = profile.Resources{NoHeap: errors.New(noPast), NoCensus: errors.New(noPast)}, nil, nil
	return &past
}

func weighInUse(p placed, add weigher) {
	for _, row := range p.Heap.Held {
		add(p.nodes[row.Stack.ID], row.Bytes)
	}
}

func weighGoroutines(p placed, add weigher) {
	for _, g := range p.Census.Groups {
		add(p.nodes[g.Stack.ID], float64(g.Count))
	}
}

// resources returns p's, against the base's if there is one.
func resources(p, base *profile.Profile) inuse.Comparison {
	if base == nil {
		return inuse.ResourcesOf(p)
	}
	same := slices.EqualFunc(p.Processes, base.Processes, func(a, b recording.Process) bool { return a.PID() == b.PID() && a.Started.Equal(b.Started) })
	return inuse.Comparison{After: &p.Resources, Before: &base.Resources, SameProcess: same}
}

type heapLine struct {
	At place `json:"at"`
	// In is the library's function that allocated for it, if any.
	In string `json:"in,omitempty"`
	inuse.InUse
}

type heapData struct {
	section[heapLine]
	// Functions are the first of report -heap.
	Functions []heapLine `json:"functions"`
	// Stale says that no collection finished in a window.
	Stale bool `json:"stale"`
}

// noPast is why a range has neither memory in use nor goroutines.
const noPast = "a part of the past has only the totals of memory and goroutines, under History; the whole run and a window have the rest"

func heapSection(c inuse.Comparison, x *index, most int, cut *cuts) heapData {
	heap, err := inuse.NewHeap(c, filter.Selection{})
	if err != nil {
		return heapData{section: section[heapLine]{Unknown: err.Error()}}
	}
	cut.note(most, len(heap.Lines), "lines that hold memory", "latecc report -heap")
	row := func(site model.Site, m inuse.InUse) heapLine {
		// A whole run is ranked by size, but for what has surely grown.
		if heap.GrowthOverNS != nil && m.Grown() == 0 {
			m.GrowthBytes, m.GrowthErrorBytes = nil, nil
		}
		return heapLine{x.place(site.Place), site.In, m}
	}
	return heapData{
		section: section[heapLine]{Notes: words.HeapFacts(heap), Rows: mapped(first(heap.Lines, most), func(l inuse.HeapLine) heapLine { return row(l.Site, l.InUse) })},
		Functions: mapped(first(heap.Functions, mostOwn), func(f inuse.HeapFunction) heapLine {
			return row(model.Site{Place: model.Place{Function: f.Name}}, f.InUse)
		}),
		Stale: c.SameCollection(),
	}
}

// A goroutineGroup is an inuse.GoroutineGroup, with functions and files by number.
type goroutineGroup struct {
	Count         int    `json:"count"`
	Growth        *int   `json:"growth"`
	State         string `json:"state"`
	OldestNS      *int64 `json:"oldest_ns"`
	LongestWaitNS *int64 `json:"longest_wait_ns"`
	// Frames start at the user's that waits.
	Frames     []place `json:"frames"`
	MoreFrames int     `json:"more_frames"`
	CreatedAt  *place  `json:"created_at"`
}

func goroutineSection(c inuse.Comparison, x *index, most int, cut *cuts) section[goroutineGroup] {
	all, err := inuse.NewGoroutines(c, filter.Selection{})
	if err != nil {
		return section[goroutineGroup]{Unknown: err.Error()}
	}
	cut.note(most, len(all.Groups), "groups of goroutines", "latecc report -goroutines")
	return section[goroutineGroup]{Notes: words.CensusFacts(all.Census), Rows: mapped(first(all.Groups, most), func(g inuse.GoroutineGroup) goroutineGroup {
		frames := g.Frames[max(slices.Index(g.Frames, g.Place), 0):]
		row := goroutineGroup{
			Count: g.Count, Growth: g.Growth, State: g.Doing(), OldestNS: g.OldestNS, LongestWaitNS: g.LongestWaitNS,
			Frames: x.places(first(frames, mostCallers)), MoreFrames: max(len(frames)-mostCallers, 0),
		}
		if all.GrowthOverNS != nil && !g.HasGrown() {
			row.Growth = nil
		}
		if g.CreatedAt != nil {
			row.CreatedAt = new(x.place(*g.CreatedAt))
		}
		return row
	})}
}
