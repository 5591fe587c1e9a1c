package segments

import (
	"cmp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A view converts one table, which must not be reset meanwhile. IDs are hashes of
// the content, and so alike in every table and every reading of a process.
type view struct {
	*reader
	*fold.Table
	converted []*recording.Stack // by node
	sets      map[uint32]*recording.LabelSet
	spare     []recording.Stack // allocated in bulk
}

func (d *reader) viewOf(t *fold.Table) *view {
	return &view{reader: d, Table: t, sets: map[uint32]*recording.LabelSet{}}
}

func (v *view) stack(id uint32) *recording.Stack {
	nodes := v.Nodes()
	v.converted = append(v.converted, make([]*recording.Stack, len(nodes)-len(v.converted))...)
	pending := make([]uint32, 0, 16)
	for ; nodes[id].Parent != 0 && v.converted[id] == nil; id = nodes[id].Parent {
		pending = append(pending, id)
	}
	s := v.converted[id]
	for _, id := range slices.Backward(pending) {
		if len(v.spare) == 0 {
			v.spare = make([]recording.Stack, min(len(nodes), 2048))
		}
		v.stacks++
		v.spare[0] = recording.Stack{ID: layout.Mix(idOf(s), uint64(nodes[id].PC)+1), Index: v.stacks, PC: nodes[id].PC, Caller: s, Frames: v.site(nodes[id].PC).frames}
		if nodes[id].PC == layout.Unstarted && s != nil && len(s.Frames) > 0 {
			v.spare[0].Caller, v.spare[0].Frames = nil, v.unstarted(startedFunction(s))
		}
		s, v.spare = &v.spare[0], v.spare[1:]
		v.converted[id] = s
	}
	return s
}

// startedFunction returns a goroutine's, or for a helper's that only calls what it was given, the user's that called the helper.
func startedFunction(s *recording.Stack) recording.Frame {
	name := s.Frames[len(s.Frames)-1].Symbol.Name
	helpers := []string{"sync.(*WaitGroup).Go.", "golang.org/x/sync/", "iter.Pull", "context."}
	if s.Caller != nil && len(s.Caller.Frames) > 0 && slices.ContainsFunc(helpers, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		s = s.Caller
	}
	return s.Frames[len(s.Frames)-1]
}

func idOf(s *recording.Stack) uint64 {
	if s == nil {
		return 1
	}
	return s.ID
}

func (v *view) labels(text uint32) *recording.LabelSet {
	if text != 0 && v.sets[text] == nil {
		v.sets[text] = &recording.LabelSet{ID: fold.HashOf(v.TextAt(text)), Labels: recording.DecodeLabels(v.TextAt(text))}
	}
	return v.sets[text]
}

func (v *view) location(r *fold.Row) recording.Location {
	stack := r.Stack
	// A kill can come before the allocator's frames have names. Its callers have had theirs since their first call.
	for nodes := v.Nodes(); r.Kind == layout.SampleAllocation || r.Kind == layout.RowHeld; stack = nodes[stack].Parent {
		if pc := nodes[stack].PC; pc == layout.Gap || len(v.site(pc).frames) > 0 {
			break
		}
	}
	return recording.Location{Caller: v.stack(r.Context), Function: v.symbol(r.Function), Stack: cmp.Or(v.stack(stack), v.stack(r.Stack))}
}

// waker returns the place that ended the waits of a SampleWoken, or nil.
func (v *view) waker(r *fold.Row) *recording.Location {
	if r.Kind != layout.SampleWoken || r.Waker == 0 {
		return nil
	}
	return new(v.location(&v.Rows()[r.Waker]))
}

// sampleID hashes a key.
func (v *view) sampleID(key fold.Key) uint64 {
	id := layout.Mix(layout.Mix(uint64(key.Kind)<<48|uint64(key.Wait)<<32|uint64(key.Function), idOf(v.stack(key.Context))), idOf(v.stack(key.Stack)))
	if set := v.labels(key.Labels); set != nil {
		id = layout.Mix(id, set.ID)
	}
	if key.Waker != 0 {
		id = layout.Mix(id, idOf(v.stack(v.Rows()[key.Waker].Stack)))
	}
	return layout.Mix(id, key.Size) | 1
}

// addTo gives r all of the table's sums, and the counts.
func (v *view) addTo(r *recording.Recording, c *counts) {
	tallies := v.addCounts(r, c)
	latencies := map[int][]*fold.Row{}
	for i := range v.Rows()[1:] {
		switch row := &v.Rows()[i+1]; row.Kind {
		case layout.RowCall:
			v.addCall(r, row)
		case layout.RowLatency:
			if i, ok := tallies[v.symbol(row.Function)]; ok && row.Detail != 0 {
				latencies[i] = append(latencies[i], row)
			}
		case layout.RowSignals:
			r.Costs.Signals, r.Costs.Handlers = whole(row.Count), v.ns(row.Amount)
		case layout.RowCoarse:
			r.Losses.Folded, r.Losses.Samples = whole(row.Count), whole(row.Extra)
		case layout.RowWideKey:
			if row.Labels == 0 {
				r.Losses.LabelSets = whole(row.Count)
			} else {
				r.WideKeys = append(r.WideKeys, recording.LabelText(string(v.TextAt(row.Labels))))
			}
		default:
			v.addSample(r, row)
		}
	}
	for i, rows := range latencies {
		v.addLatency(&r.Tallies[i], rows)
	}
}

func (v *view) addCall(r *recording.Recording, row *fold.Row) {
	switch symbol := v.symbol(row.Function); {
	case !symbol.IsProgram():
		r.Outside += v.ns(row.Amount)
	case row.Count+row.Extra+row.Amount > 0:
		r.Calls = append(r.Calls, recording.Call{
			Caller: v.stack(row.Context), Symbol: symbol, Labels: v.labels(row.Labels),
			Timed: whole(row.Count), Weight: whole(row.Extra), Children: whole(row.Children), Variance: max(row.Variance, 0), Self: v.ns(row.Amount),
		})
	}
}

func (v *view) addSample(r *recording.Recording, row *fold.Row) {
	if row.Kind >= layout.SampleKinds || row.Kind == layout.SampleWaker || row.Count+row.Amount+row.Extra <= 0 && row.Detail == 0 {
		return
	}
	s := recording.Sample{
		ID: v.sampleID(row.Key), Kind: row.Kind, Wait: row.Wait, Location: v.location(row), Labels: v.labels(row.Labels),
		Size: row.Size, Count: whole(row.Count), Amount: max(row.Amount, 0), Variance: max(row.Variance, 0), Waker: v.waker(row),
	}
	timesWaits := s.IsWait() || s.Kind == layout.SampleWoken
	if s.Wait >= layout.WaitKinds && (s.Wait != layout.NoWait || timesWaits) {
		v.damaged("a sample has the unknown wait %d", uint64(s.Wait))
		return
	}
	if s.Wait = s.TrueWait(s.Wait); !timesWaits {
		s.OffCPU = max(row.Extra, 0)
		r.Samples = append(r.Samples, s)
		return
	}
	s.Amount, s.Variance = v.ns(s.Amount), v.ns(v.ns(s.Variance))
	s.Ended, s.EndedVariance = max(row.Extra, 0), max(row.Children, 0)
	for i := 0; row.Detail != 0 && i < len(v.DetailOf(row).Longest); i++ {
		if kept := v.DetailOf(row).Longest[i]; kept.Wall != 0 {
			s.Longest = append(s.Longest, recording.LongWait{Start: v.sinceStart(kept.Start), Wall: v.ns(float64(kept.Wall)), Goroutine: kept.Goroutine})
		}
	}
	if s.IsWait() {
		r.Samples = append(r.Samples, s)
	} else if s.Waker != nil {
		r.Wakes = append(r.Wakes, s)
	}
}
