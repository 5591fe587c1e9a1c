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
	// counts are the reading's.
	counts   *counts
	bySymbol map[*recording.Symbol]*periodSums

	// Of the period that is being read:
	begun bool
	head  fold.Head
	waits [layout.WaitKinds]float64
	// busy is the time that threads seemed to run.
	busy float64
}

type periodSums struct {
	numbers []uint32 // of the symbol's functions
	counted uint64   // their calls in earlier periods
	latency histogram
}

func (d *reader) newHistory(wanted bool, c *counts) *history {
	if !wanted {
		return nil
	}
	h := &history{reader: d, counts: c, head: fold.Head{From: d.header.Start}, bySymbol: map[*recording.Symbol]*periodSums{}}
	for _, f := range d.functions {
		if f.symbol.IsProgram() {
			h.bySymbol[f.symbol] = cmp.Or(h.bySymbol[f.symbol], &periodSums{})
			h.bySymbol[f.symbol].numbers = append(h.bySymbol[f.symbol].numbers, f.Cell+1)
		}
	}
	return h
}

// begin comes before the period's counts are added.
func (h *history) begin(head fold.Head) {
	if h == nil {
		return
	}
	// The first time, this only takes the counts so far.
	if h.finish(); !h.begun {
		h.periods = nil
	}
	h.head, h.begun = head, true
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
			if sums := h.bySymbol[h.symbol(row.Function)]; sums != nil {
				sums.latency.add(t, row)
			}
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
			offCPU := max(row.Extra, 0)
			if offCPU > 0 && v.location(row).SleepsForGC(row.Wait) {
				h.waits[layout.WaitGC], h.busy, offCPU = h.waits[layout.WaitGC]+offCPU, h.busy-offCPU, 0
			}
			if h.waits[layout.WaitOffCPU] += offCPU; row.Wait == layout.WaitGC {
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
	var buckets []recording.Bucket
	for symbol, sums := range h.bySymbol {
		calls, l := recording.PeriodCalls{Symbol: symbol}, &sums.latency
		for _, number := range sums.numbers {
			n := h.counts.of(number)
			calls.Count, calls.Open = calls.Count+n.calls, calls.Open+n.begun-min(n.returned, n.begun)
		}
		if calls.Count, sums.counted = calls.Count-min(sums.counted, calls.Count), calls.Count; l.calls > 0 {
			buckets = h.appendBuckets(buckets[:0], l)
			longest := h.ns(float64(l.max))
			quantile := func(q float64) float32 { return float32(recording.Quantile(buckets, float64(l.calls), longest, q)) }
			calls.Returned, calls.Wall, calls.P50, calls.P99, calls.Max = l.calls, float32(h.ns(l.wall)), quantile(0.5), quantile(0.99), float32(longest)
			clear(l.buckets)
			*l = histogram{buckets: l.buckets}
		}
		if calls.Count+calls.Returned > 0 {
			p.Functions = append(p.Functions, calls)
		}
	}
	h.periods, h.waits, h.busy = append(h.periods, p), [layout.WaitKinds]float64{}, 0
	return h.periods
}
