package legacy

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// callMerger sums each P's share of a Call.
type callMerger struct {
	*decoder
	calls []recording.Call
	// Most stacks have one Call, so only further ones take room in the map. Both hold positions in calls, from 1.
	first []uint32 // by the caller's Index
	index map[recording.ContextID]uint32
}

func newCallMerger(d *decoder, calls int) *callMerger {
	return &callMerger{decoder: d, calls: make([]recording.Call, 0, calls), first: make([]uint32, len(d.stacks)+1), index: map[recording.ContextID]uint32{}}
}

// row returns the Call of a symbol in a context, valid until the next, or nil for no symbol.
func (m *callMerger) row(callerRef layout.Ref, symbol *recording.Symbol, labelsRef layout.Ref) *recording.Call {
	if symbol == nil {
		return nil
	}
	caller, labels := m.stack(callerRef), m.labels(labelsRef)
	add := func() uint32 {
		m.calls = append(m.calls, recording.Call{Caller: caller, Symbol: symbol, Labels: labels})
		return uint32(len(m.calls))
	}
	if caller != nil {
		first := &m.first[caller.Index]
		if *first == 0 {
			*first = add()
		}
		if call := &m.calls[*first-1]; call.Symbol == symbol && call.Labels == labels {
			return call
		}
	}
	id := recording.IDOf(caller, symbol, labels)
	if m.index[id] == 0 {
		m.index[id] = add()
	}
	return &m.calls[m.index[id]-1]
}

func (m *callMerger) rowOf(raw *rawCall) *recording.Call {
	if raw == nil {
		return nil
	}
	return m.row(raw.Caller, m.functionSymbol(raw.Function), raw.Labels)
}

// readCalls reads the calls, those that are open included. It returns the latest
// tick at which the process is known to have run, which is stamp or later.
func (d *decoder) readCalls(r *recording.Recording, stamp uint64) (end uint64) {
	refs := chain(d, d.header.Calls, func(c *rawCall) layout.Ref { return c.Next })
	m := newCallMerger(d, len(refs))
	for _, raw := range records[rawCall](d, refs) {
		if call := m.rowOf(raw); call != nil {
			call.Timed += raw.Timed
			call.Weight += raw.Weight
			call.Children += raw.Children
			call.Variance += float64(raw.Variance)
			call.Self += d.ns(raw.Self)
			call.Probes += d.ns(raw.Probes)
		}
	}
	goroutines := list(d, d.header.Goroutines, func(g *rawGoroutine) layout.Ref { return g.Next })
	end = stamp
	for _, g := range goroutines {
		// Ticks from before a jump of the clock cannot be compared with later ones.
		if r.Faults&layout.FaultClockJump == 0 {
			end = max(end, g.Mark)
		}
	}
	open := newOpenWork(m, r, end)
	for _, g := range goroutines {
		open.add(g)
	}
	open.finish()
	r.Calls = m.calls
	return end
}
