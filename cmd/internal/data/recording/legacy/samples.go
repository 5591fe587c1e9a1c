package legacy

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func (d *decoder) readSamples(r *recording.Recording) {
	for ref, raw := range list(d, d.header.Samples, func(s *rawSample) layout.Ref { return s.Next }) {
		s := recording.Sample{
			ID: uint64(ref), Kind: raw.Kind, Wait: raw.Wait, Location: d.location(raw), Labels: d.labels(raw.Labels),
			Size: raw.Size, Count: raw.Count, Amount: amount(raw.Amount), Variance: amount(raw.Variance),
		}
		switch {
		case s.Kind >= layout.SampleKinds || s.Wait >= layout.WaitKinds && (s.Wait != layout.NoWait || s.IsWait()):
			d.damaged("the sample at byte %d is of no known kind", ref)
			continue
		case s.Kind == layout.SampleWaker:
			continue
		case s.Kind == layout.SampleWoken:
			if s.Waker = d.waker(raw); s.Waker != nil && s.Wait < layout.WaitKinds {
				s.Amount, s.Longest = s.Amount*d.nsPerTick, d.longestWaits(raw.Longest)
				r.Wakes = append(r.Wakes, s)
			}
			continue
		case s.IsWait():
			s.Amount, s.Variance = s.Amount*d.nsPerTick, s.Variance*d.nsPerTick*d.nsPerTick
			s.Ended, s.Longest = amount(raw.Extra), d.longestWaits(raw.Longest)
		default:
			s.OffCPU = amount(raw.Extra)
		}
		r.Samples = append(r.Samples, s)
	}
}

func (d *decoder) location(s *rawSample) recording.Location {
	if s == nil {
		return recording.Location{}
	}
	return recording.Location{Caller: d.stack(s.Caller), Function: d.symbol(s.Function), Stack: d.stack(s.Stack)}
}

// waker returns the place that ended the waits of a SampleWoken, or nil.
func (d *decoder) waker(s *rawSample) *recording.Location {
	if s.Kind != layout.SampleWoken || s.Waker == 0 {
		return nil
	}
	return new(d.location(at[rawSample](d, s.Waker)))
}

// sinceStart is the time from the process's start to a tick.
func (d *decoder) sinceStart(tick uint64) float64 {
	return d.between(d.header.Start.Tick+uint64(d.header.ClockSlip), tick)
}

func (d *decoder) longestWaits(ref layout.Ref) (waits []recording.LongWait) {
	if kept := at[rawLongestWaits](d, ref); kept != nil {
		for _, raw := range slices.Compact([]rawLongWait{kept.Ever, kept.Recent}) {
			if raw.Check == rawLongWaitCheck(&raw) {
				waits = append(waits, recording.LongWait{Start: d.sinceStart(raw.Start), Wall: d.ns(raw.Wall), Goroutine: raw.Goroutine})
			}
		}
	}
	return waits
}

func (d *decoder) waits(ticks [layout.WaitClasses]uint64) (waits recording.Waits) {
	for class := range ticks {
		waits[class] = d.ns(ticks[class])
	}
	return waits
}

func (d *decoder) slowest(ref layout.Ref) (calls []recording.SlowCall) {
	kept := at[rawSlowest](d, ref)
	if kept == nil {
		return nil
	}
	all := slices.Concat(kept.Ever[:], kept.Recent[:])
	slices.SortFunc(all, func(a, b rawSlowCall) int { return cmp.Compare(a.Start, b.Start) })
	for _, raw := range slices.Compact(all) {
		b := &raw.Breakdown
		call := recording.SlowCall{CallTimes: recording.CallTimes{
			Start: d.sinceStart(raw.Start), Wall: d.ns(raw.Wall), Goroutine: raw.Goroutine, Waits: d.waits(b.Waits), WaitedFor: layout.NoWait,
		}}
		switch {
		case raw.Wall == 0:
			continue
		case d.header.Version < 3:
			call.OnlyWait, call.WaitedAt.Stack = raw.Check != 0, d.stack(b.LongestWait)
		case raw.Check == rawSlowCallCheck(&raw):
			if s := at[rawSample](d, b.LongestWait); s != nil && s.Wait < layout.WaitKinds {
				call.WaitedAt, call.WaitedFor, call.Waker = d.location(s), s.Wait, d.waker(s)
			}
		default:
			continue // it was being replaced
		}
		call.Caller, call.Labels = d.stack(raw.Caller), d.labels(raw.Labels)
		call.LongestWait = d.ns(uint64(b.LongestSpan) * rawSpanUnit)
		for _, callee := range b.Callees {
			if symbol := d.symbol(callee.Symbol); symbol != nil {
				call.Callees = append(call.Callees, recording.Callee{Symbol: symbol, Wall: d.ns(uint64(callee.Span) * rawSpanUnit)})
			}
		}
		calls = append(calls, call)
	}
	return calls
}
