package fold

import "latecc/runtime/layout"

// AddCPU adds a sample that stands for weight ns.
func (r *Row) AddCPU(weight, offCPU int64) {
	if weight > 0 {
		r.Add(float64(weight), float64(weight)*float64(weight))
	}
	r.Extra += float64(max(offCPU, 0))
}

func (f *Folder) charge(c *layout.Charge, end uint64) {
	if end > f.Since {
		before := max(1e3*float64(c.Wall)-float64(end-f.Since)*1e6/float64(f.Ticks.LongWait), 0)
		f.Charged += max(1e3*float64(c.CPU)-before, 0)
	}
}

func (f *Folder) sampled(c *cursor) (end uint64) {
	e, at := next[layout.CPUSample](c), c.place()
	kind := layout.SampleKind(e.Detail)
	if e.Signals != 0 {
		signals := f.Row(&Key{Kind: layout.RowSignals})
		signals.Count += float64(e.Signals)
		signals.Amount += float64(e.Cost)
		f.charge(next[layout.Charge](c), e.End)
		f.Activity.Sampled += e.Weight
		f.Activity.Signals += uint64(e.Signals)
		f.Activity.SignalTicks += uint64(e.Cost)
	}
	if e.Ran != 0 {
		f.AddRunning(&at, uint64(e.Ran))
	}
	if kind < layout.SampleKinds && e.Weight+e.OffCPU > 0 {
		key := f.KeyOf(f.Table, kind, e.Wait, &at)
		f.Row(&key).AddCPU(e.Weight, e.OffCPU)
	}
	return e.End
}

// A drawnWait is an EventWait that has a place.
type drawnWait struct {
	*layout.Stretch
	*layout.Drawn
	Location
	// The lengths of its two parts, and the key of the first.
	first, queued uint64
	key           Key
}

// readWait reports false for a wait that was not drawn. It leaves c at the wakers.
func (f *Folder) readWait(c *cursor) (w drawnWait, drawn bool) {
	e := next[layout.Stretch](c)
	if !c.more() || layout.Wait(e.Detail) >= layout.WaitKinds || e.Start > e.Woken || e.Woken > e.End {
		return drawnWait{Stretch: e}, false
	}
	w = drawnWait{Stretch: e, Drawn: next[layout.Drawn](c), Location: c.place(), first: e.Woken - e.Start, queued: e.End - e.Woken}
	w.key = f.KeyOf(f.Table, layout.SampleWait, layout.Wait(e.Detail), &w.Location)
	if w.key.Wait == layout.WaitSyscall && (w.first < f.Ticks.ShortSyscall || w.Flags&layout.DrawnCoarse != 0) {
		w.key.Kind = layout.SampleShortWait
	}
	return w, true
}

// queueRow returns the row of a wait's time in the run queue.
func (t *Table) queueRow(key Key) uint32 {
	key.Kind, key.Wait = layout.SampleWait, layout.WaitRunnable
	return t.RowID(&key)
}

func (f *Folder) waited(c *cursor) (end uint64) {
	w, drawn := f.readWait(c)
	if !drawn {
		return w.End
	}
	f.Activity.Waits++
	if w.key.Wait == layout.WaitNetwork {
		f.Activity.NetworkWaits++
	}
	if cpu := w.key; w.SyscallCPU > 0 {
		if cpu.Kind = layout.SampleSyscall; w.key.Kind == layout.SampleShortWait {
			cpu.Kind = layout.SampleShortSyscall
		}
		f.Row(&cpu).AddCPU(w.SyscallCPU, 0)
		f.Activity.Sampled += w.SyscallCPU
	}
	if w.Switches != 0 {
		f.Row(&w.key).Extra += float64(w.Switches)
	}
	if w.Flags&layout.DrawnWait != 0 {
		id := f.RowID(&w.key)
		f.addWait(&w, id, f.woken(c, &w, id, true), w.Start, w.first, min(w.Booked, w.first))
	}
	if w.Flags&layout.DrawnQueue != 0 {
		id := f.queueRow(w.key)
		f.addWait(&w, id, id, w.Woken, w.queued, min(w.Booked-min(w.Booked, w.first), w.queued))
	}
	return w.End
}

// woken returns the SampleWoken of the waker with the largest share of a wait, or else the wait's own row.
func (f *Folder) woken(c *cursor, w *drawnWait, largest uint32, adding bool) uint32 {
	var most float32
	var added [8]uint32
	for i := range min(int(w.Wakers), len(added)) {
		share, at := *next[float32](c), c.place()
		if !(share > 0 && share < 2) {
			continue
		}
		key := w.key
		key.Kind, key.Waker = layout.SampleWoken, f.RowID(&Key{Kind: layout.SampleWaker, Wait: layout.NoWait, Stack: f.Stack(at.Stack)})
		id := f.RowID(&key)
		if adding {
			f.rows.all[id].addDrawn(float64(share), w.first, w.Threshold)
			added[i] = id
		}
		if share > most {
			largest, most = id, share
		}
	}
	variance, whole := float64(*next[float32](c)), float64(max(w.first, w.Threshold))
	for _, id := range added {
		if id != 0 && variance > 0 && variance < 1<<20 {
			f.rows.all[id].Variance += variance * whole * whole
		}
	}
	return largest
}

// addDrawn adds a share of a wait. One below the threshold stands for the whole of that.
func (r *Row) addDrawn(share float64, ticks, threshold uint64) {
	whole := share * float64(max(ticks, threshold))
	r.Add(whole, whole*(whole-share*float64(ticks)))
}

// addWait adds one part of a wait, less what is already booked. A slow call will name the row woken.
func (f *Folder) addWait(w *drawnWait, id, woken uint32, start, ticks, booked uint64) {
	r := &f.rows.all[id]
	if w.Flags&layout.DrawnCoarse != 0 {
		step := float64(min(max(ticks, w.Threshold), f.Ticks.LongestStep))
		r.Add(float64(max(ticks, w.Threshold)-booked), step*step)
		return
	}
	r.addDrawn(1, ticks, w.Threshold)
	r.Amount -= float64(booked)
	waits := float64(max(ticks, w.Threshold, 1)) / float64(max(ticks, 1))
	r.Extra, r.Children = r.Extra+waits, r.Children+waits*(waits-1)
	if ticks >= f.Ticks.LongWait {
		if d := f.ensureDetail(&f.rows.all[woken]); ticks > d.shortest {
			d.keep(&Kept{Start: start, Wall: ticks, Goroutine: w.Goroutine, Row: woken, Labels: f.TextID(w.Labels)})
		}
	}
}

// EachSample visits a page's CPU samples of goroutines from an offset on. It returns where to go on, and whether the page has ended.
func EachSample(page *PageBytes, offset int, visit func(e *layout.CPUSample, at Location)) (rest int, ended bool) {
	for {
		e := page.eventAt(offset)
		if e.Size == 0 || e.Kind == layout.EventEnd {
			return offset, e.Size != 0
		}
		if e.Kind == layout.EventSample && layout.SampleKind(e.Detail) <= layout.SampleFastProbe {
			c := cursor{page, offset, offset + int(e.Size)}
			sample, at := next[layout.CPUSample](&c), c.place()
			visit(sample, at)
		}
		offset += int(e.Size)
	}
}
