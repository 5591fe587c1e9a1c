package segments

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A history takes down each period as it is summed. A nil one does nothing.
type history struct {
	*reader
	periods []recording.Period
	// Of the period that is being read:
	head  fold.Head
	waits [layout.WaitKinds]float64
	// busy is the time that threads seemed to run.
	busy    float64
	latency map[*recording.Symbol]*histogram
	// counts are the reading's, and counted the calls that are in earlier periods, by function.
	counts  *counts
	counted map[uint32]uint64
}

func (d *reader) newHistory(wanted bool, c *counts) *history {
	if !wanted {
		return nil
	}
	return &history{reader: d, counts: c, head: fold.Head{From: d.header.Start}, latency: map[*recording.Symbol]*histogram{}}
}

// begin comes before the period's counts are added.
func (h *history) begin(s *segment) {
	if h == nil {
		return
	}
	if h.counted != nil {
		h.finish()
	}
	h.head, h.counted = s.Head, make(map[uint32]uint64, len(h.counts.functions))
	for number, n := range h.counts.functions {
		h.counted[number] = n.calls
	}
}

// goOnTo has the last period end later.
func (h *history) goOnTo(stamp layout.Stamp) {
	if h != nil {
		h.head.To = stamp
	}
}

var outsideGoroutines = []layout.SampleKind{layout.SampleScheduler, layout.SampleSchedulerHook, layout.SampleSyscall, layout.SampleShortSyscall, layout.SampleCThreads}

func (h *history) add(t *fold.Table) {
	if h == nil {
		return
	}
	v := h.viewOf(t)
	for i := range t.Rows() {
		switch row := &t.Rows()[i]; {
		case row.Kind == layout.RowLatency && row.Detail != 0:
			symbol := h.symbol(row.Function)
			h.latency[symbol] = cmp.Or(h.latency[symbol], &histogram{})
			h.latency[symbol].add(t, row)
		case (row.Kind == layout.SampleWait || row.Kind == layout.SampleShortWait) && row.Wait < layout.WaitKinds:
			wait := row.Wait
			if wait == layout.WaitNetwork || wait == layout.WaitReceive {
				wait = v.location(row).TrueWait(wait)
			}
			h.waits[wait] += h.ns(row.Amount)
		case row.Kind == layout.RowCall:
			h.busy += h.ns(row.Amount)
		case slices.Contains(outsideGoroutines, row.Kind):
			h.busy += max(row.Amount, 0)
		case row.Kind == layout.SampleCode || row.Kind == layout.SampleFastProbe:
			if h.waits[layout.WaitOffCPU] += max(row.Extra, 0); row.Wait == layout.WaitGC {
				h.waits[layout.WaitGC] += max(row.Amount, 0)
			}
		}
	}
}

// finish ends the period that is being read, and returns all so far.
func (h *history) finish() []recording.Period {
	if h == nil {
		return nil
	}
	p := recording.Period{
		Range: recording.Range{Since: h.timeOf(h.head.From), Until: h.timeOf(h.head.To)}, Merged: h.head.First < h.head.Last,
		CPU: float64(max(h.head.To.CPU-h.head.From.CPU, 0)), Waits: h.waits, HeapBytes: h.head.Marked, Goroutines: h.head.Goroutines,
	}
	// Samples see only some of the time without a core. The rest shows as more running than the kernel charged.
	charged := p.CPU - float64(h.head.To.WatcherCPU-h.head.From.WatcherCPU)
	p.Waits[layout.WaitOffCPU] = max(p.Waits[layout.WaitOffCPU], h.busy-charged)
	bySymbol := make(map[*recording.Symbol]recording.PeriodCalls, len(h.counts.functions))
	for number, n := range h.counts.functions {
		symbol := h.symbol(number)
		sum := bySymbol[symbol]
		bySymbol[symbol] = recording.PeriodCalls{Symbol: symbol, Count: sum.Count + n.calls - min(h.counted[number], n.calls), Open: sum.Open + n.begun - min(n.returned, n.begun)}
	}
	for symbol, calls := range bySymbol {
		if l := h.latency[symbol]; l != nil {
			buckets, longest := h.bucketsOf(l), h.ns(float64(l.max))
			quantile := func(q float64) float32 { return float32(recording.Quantile(buckets, float64(l.calls), longest, q)) }
			calls.Returned, calls.Wall, calls.P50, calls.P99, calls.Max = l.calls, float32(h.ns(l.wall)), quantile(0.5), quantile(0.99), float32(longest)
		}
		if symbol.IsProgram() && calls.Count+calls.Returned > 0 {
			p.Functions = append(p.Functions, calls)
		}
	}
	clear(h.latency)
	h.periods, h.waits, h.busy = append(h.periods, p), [layout.WaitKinds]float64{}, 0
	return h.periods
}
