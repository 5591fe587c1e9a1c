package legacy

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// openWork books the calls and waits that are under way, as if they all ended at one tick.
type openWork struct {
	*callMerger
	r   *recording.Recording
	end uint64

	sampleIndex map[layout.Ref]int
	madeIndex   map[recording.WaitID]int
	open        map[*recording.Symbol]uint64
	// Many goroutines wait in one place, so each place's frames are counted once.
	frames map[recording.Location]map[*recording.Symbol]uint64
}

func newOpenWork(m *callMerger, r *recording.Recording, end uint64) *openWork {
	w := &openWork{
		callMerger: m, r: r, end: end, sampleIndex: map[layout.Ref]int{}, madeIndex: map[recording.WaitID]int{},
		open: map[*recording.Symbol]uint64{}, frames: map[recording.Location]map[*recording.Symbol]uint64{},
	}
	for i := range r.Samples {
		if r.Samples[i].IsWait() {
			w.sampleIndex[layout.Ref(r.Samples[i].ID)] = i
		}
	}
	return w
}

// unseenFrames stands for the part of a parked stack that nobody has looked at.
var unseenFrames = &recording.Stack{}

func (w *openWork) add(g *rawGoroutine) {
	var running float64
	if g.State == rawStateRunning || g.State == rawStateGCWork {
		running = w.between(g.Mark, w.end)
	}
	if w.r.Outside += w.ns(g.Self); g.Top == 0 {
		w.r.Outside += running
	}
	var where recording.Location
	var timed map[*recording.Symbol]uint64
	for _, a := range list(w.decoder, g.Top, func(a *rawActivation) layout.Ref { return a.Parent }) {
		call := w.rowOf(at[rawCall](w.decoder, a.Call))
		if call == nil {
			continue
		}
		if timed == nil {
			where, timed = recording.Location{Caller: call.Caller, Function: call.Symbol}, map[*recording.Symbol]uint64{}
		}
		timed[call.Symbol]++
		w.open[call.Symbol]++
		call.Timed++
		call.Children += uint64(a.Children)
		call.Self += w.ns(a.Self) + running
		call.Probes += w.ns(a.Probes)
		running = 0
	}
	if seen := w.addWait(g, where); seen != nil {
		where = seen.Location
	}
	for symbol, frames := range w.framesAt(where) {
		w.open[symbol] += frames - min(frames, timed[symbol])
	}
}

// addWait books the part of a wait that no Sample has yet. It returns the one that a looker found, if any.
func (w *openWork) addWait(g *rawGoroutine, context recording.Location) *recording.Sample {
	i, seen := w.sampleIndex[g.Seen]
	followed := g.State < rawState(layout.WaitKinds)
	if seen = seen && g.SeenAt == g.Booked; g.Booked == 0 || !followed && (!seen || g.State != rawStateUntracked) {
		return nil
	}
	woken := w.end
	if followed && g.Woken != 0 {
		woken = min(g.Woken, w.end)
	}
	context.Stack = unseenFrames
	if queued := w.between(max(g.Booked, woken), w.end); queued > 0 {
		w.r.Samples[w.made(context, g.Labels, layout.WaitRunnable)].Amount += queued
	}
	if !seen {
		i = w.made(context, g.Labels, layout.Wait(g.State))
	}
	s := &w.r.Samples[i]
	s.Amount += w.between(g.Booked, woken)
	if followed {
		s.OpenTime += w.between(g.Mark, woken)
	} else {
		s.OpenTime = s.Amount
	}
	if s.Open++; !seen {
		return nil
	}
	return s
}

func (w *openWork) made(where recording.Location, labels layout.Ref, wait layout.Wait) int {
	s := recording.Sample{Kind: layout.SampleWait, Wait: wait, Location: where, Labels: w.labels(labels)}
	i, ok := w.madeIndex[s.WaitID()]
	if !ok {
		i, w.madeIndex[s.WaitID()] = len(w.r.Samples), len(w.r.Samples)
		w.r.Samples = append(w.r.Samples, s)
	}
	return i
}

func (w *openWork) framesAt(where recording.Location) map[*recording.Symbol]uint64 {
	frames, ok := w.frames[where]
	if !ok {
		frames = map[*recording.Symbol]uint64{}
		for _, s := range []*recording.Stack{where.Caller, where.Stack} {
			// Only a damaged file has more.
			for depth := 0; s != nil && depth < 4096; s, depth = s.Caller, depth+1 {
				frames[s.Compiled()]++
			}
		}
		w.frames[where] = frames
	}
	return frames
}

func (w *openWork) finish() {
	for i := range w.r.Tallies {
		tally := &w.r.Tallies[i]
		tally.Open = min(w.open[tally.Symbol], tally.Count)
	}
}
