package legacy

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// Formats 1 and 2 timed a weighted share of every function's calls, and knew of a
// wait only the timed call that it was in. These are the records that differ from
// today's, and this file turns them into what today's give.

type format2Record interface {
	tally2 | call2 | goroutine2 | activation2 | sample2 | processor2
}

type processor2 struct {
	Next, Cells          layout.Ref
	CellCount, _         uint32
	ProbeTicks, Switches uint64 // slow-path time that is in no Self, and goroutines resumed
}

// tally2 is one function on one P.
type tally2 struct {
	Next, Processor, Site, Symbol, Cell, Slowest layout.Ref

	Count    uint64 // calls as of the last refill; the Cell has the rest
	MaxTicks uint64
	_        [4]uint64
	Octaves  [layout.Octaves]layout.Ref
}

type call2 struct {
	_                           rawLink
	Next, Caller, Tally, Labels layout.Ref
	Timed, Weight               uint64
	Self, Idle                  uint64 // running and waiting, outside timed callees
	Children, Wall              uint64
	Waits                       [layout.WaitClasses]uint64 // weighted, and with callees
}

type goroutine2 struct {
	Next, Top, _ layout.Ref
	State        uint32 // a class of wait, then running, and working for the collector
	Mark, Self   uint64
	_            uint64
	SyscallCPU   uint64 // ns, in the system call under way
	_            uint64
}

type activation2 struct {
	Parent, _, Call, _ layout.Ref
	_, Weight          uint32
	Start, Self, Idle  uint64
	Children, _        uint32
	Breakdown          rawBreakdown
}

type sample2 struct {
	_                               rawLink
	Next                            layout.Ref
	Kind                            uint32
	Caller, Function, Stack, Labels layout.Ref
	Size, Count                     uint64
	Amount                          uint64 // as today's for a system call or an allocation; otherwise ns off the CPU
}

// interval2 is the CPU that each sample stood for, in ns.
const interval2 = 920e3

// readFormat2 returns the latest tick at which the process is known to have run.
func (d *decoder) readFormat2(r *recording.Recording, stamp uint64) (end uint64) {
	switches := d.readCounts2(r)
	d.readSamples2(r, switches)

	refs := chain(d, d.header.Calls, func(c *call2) layout.Ref { return c.Next })
	m := newCallMerger(d, len(refs))
	for _, raw := range records[call2](d, refs) {
		if call := m.row2(raw); call != nil {
			addWeight2(call, raw.Timed, raw.Weight)
			call.Children += raw.Children
			call.Self += d.ns(raw.Self)
			addWaits2(r, call, d.ns(raw.Idle), d.waits(raw.Waits))
		}
	}
	goroutines := list(d, d.header.Goroutines, func(g *goroutine2) layout.Ref { return g.Next })
	end = stamp
	for _, g := range goroutines {
		end = max(end, g.Mark)
	}
	open := map[*recording.Symbol]uint64{}
	for _, g := range goroutines {
		m.addOpenCalls2(r, g, end, open)
	}
	for i := range r.Tallies {
		r.Tallies[i].Open = open[r.Tallies[i].Symbol]
	}
	r.Calls = m.calls
	return end
}

func (d *decoder) readCounts2(r *recording.Recording) (switches uint64) {
	t, named := tallier{decoder: d, index: map[*recording.Symbol]int{}}, map[layout.Ref]bool{}
	for _, raw := range list(d, d.header.Functions, func(t *tally2) layout.Ref { return t.Next }) {
		named[raw.Cell] = true
		symbol, cell := d.programSymbol(raw.Symbol), at[layout.Cell](d, raw.Cell)
		if symbol == nil || cell == nil {
			continue
		}
		tally := t.of(symbol)
		if frames := d.site(raw.Site); len(frames) > 0 {
			tally.File = frames[len(frames)-1].File
		}
		// The cell has the low bits. In a live file it may be older or newer than Count.
		sinceRefill := int32(cell.Issued - uint32(cell.Countdown) - uint32(raw.Count))
		tally.Count += uint64(max(int64(raw.Count)+int64(sinceRefill), 0))
		t.addTimes(symbol, raw.MaxTicks, raw.Slowest, &raw.Octaves)
	}
	r.Tallies = t.finish()
	for _, p := range list(d, d.header.Processors, func(p *processor2) layout.Ref { return p.Next }) {
		r.Outside, r.OutsideProbes = r.Outside+d.ns(p.ProbeTicks), r.OutsideProbes+d.ns(p.ProbeTicks)
		switches += p.Switches
		for i, cell := range d.cells(&rawProcessor{Cells: p.Cells, CellCount: p.CellCount}) {
			if d.ranOutOfRoom() && !named[p.Cells+layout.Ref(i)] {
				r.NamelessCalls += uint64(cell.Issued - uint32(cell.Countdown))
			}
		}
	}
	return switches
}

func (d *decoder) readSamples2(r *recording.Recording, switches uint64) {
	var inHooks float64
	for ref, raw := range list(d, d.header.Samples, func(s *sample2) layout.Ref { return s.Next }) {
		s := recording.Sample{
			ID: uint64(ref), Kind: layout.SampleKind(raw.Kind), Wait: layout.NoWait, Labels: d.labels(raw.Labels), Size: raw.Size, Count: raw.Count,
			Location: recording.Location{Caller: d.stack(raw.Caller), Function: d.symbol(raw.Function), Stack: d.stack(raw.Stack)},
			Amount:   float64(raw.Amount),
		}
		switch {
		case raw.Kind > uint32(layout.SampleHook):
			d.damaged("the sample at byte %d is of no known kind", ref)
			continue
		case s.Kind == layout.SampleHook:
			inHooks += float64(s.Count)
			continue
		case s.Kind == layout.SampleSyscall:
			s.Wait, s.Variance = layout.WaitSyscall, s.Amount*interval2
		case s.Kind != layout.SampleAllocation:
			s.OffCPU, s.Amount, s.Variance = s.Amount, float64(s.Count)*interval2, float64(s.Count)*interval2*interval2
		}
		r.Samples = append(r.Samples, s)
	}
	// The hooks' cost was calibrated, and that counts as much as a few samples of them.
	const priorSamples = 3
	calibrated := float64(switches) * d.ns(d.header.Costs.Switch) / layout.CostScale
	r.Samples = append(r.Samples, recording.Sample{
		Kind: layout.SampleSchedulerHook, Wait: layout.NoWait, Amount: calibrated * (inHooks + priorSamples) / (calibrated/interval2 + priorSamples),
	})
}

func (m *callMerger) row2(raw *call2) *recording.Call {
	if raw == nil {
		return nil
	}
	if tally := at[tally2](m.decoder, raw.Tally); tally != nil {
		return m.row(raw.Caller, m.programSymbol(tally.Symbol), raw.Labels)
	}
	return nil
}

func addWeight2(c *recording.Call, timed, weight uint64) {
	c.Timed, c.Weight = c.Timed+timed, c.Weight+weight
	if timed > 0 && weight > timed {
		c.Variance += float64(weight) * (float64(weight)/float64(timed) - 1)
	}
}

// addWaits2 shares a call's own waiting among the classes as all of its waiting is.
func addWaits2(r *recording.Recording, call *recording.Call, idle float64, classes recording.Waits) {
	var all float64
	for _, time := range classes {
		all += time
	}
	for class, time := range classes {
		if idle > 0 && time > 0 {
			r.Samples = append(r.Samples, recording.Sample{
				Kind: layout.SampleWait, Wait: layout.Wait(class), Location: recording.Location{Caller: call.Caller, Function: call.Symbol},
				Labels: call.Labels, Amount: idle * time / all,
			})
		}
	}
}

func (m *callMerger) addOpenCalls2(r *recording.Recording, g *goroutine2, end uint64, open map[*recording.Symbol]uint64) {
	var running, idle float64
	var waits recording.Waits
	switch pending := m.between(g.Mark, end); {
	case g.State < uint32(layout.WaitClasses):
		idle, waits[g.State] = pending, pending
	case g.State <= uint32(layout.WaitClasses)+1:
		running = pending
	}
	if r.Outside += m.ns(g.Self); g.Top == 0 {
		r.Outside += running
	}
	syscallCPU := float64(g.SyscallCPU)
	for _, a := range list(m.decoder, g.Top, func(a *activation2) layout.Ref { return a.Parent }) {
		call := m.row2(at[call2](m.decoder, a.Call))
		if call == nil {
			continue
		}
		open[call.Symbol]++
		addWeight2(call, 1, uint64(a.Weight))
		call.Children += uint64(a.Children)
		call.Self += m.ns(a.Self) + running
		addWaits2(r, call, idle, waits)
		addWaits2(r, call, m.ns(a.Idle), m.waits(a.Breakdown.Waits))
		if syscallCPU > 0 {
			r.Samples = append(r.Samples, recording.Sample{
				Kind: layout.SampleSyscall, Wait: layout.WaitSyscall, Location: recording.Location{Caller: call.Caller, Function: call.Symbol},
				Labels: call.Labels, Count: 1, Amount: syscallCPU, Variance: syscallCPU * interval2,
			})
		}
		running, idle, syscallCPU = 0, 0, 0
	}
}
