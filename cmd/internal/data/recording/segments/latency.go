package segments

import (
	"cmp"
	"maps"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A histogram sums RowLatencies, in ticks.
type histogram struct {
	buckets    []uint64
	calls, max uint64
	wall       float64
}

func (h *histogram) add(t *fold.Table, row *fold.Row) {
	d := t.DetailOf(row)
	h.max, h.wall = max(h.max, d.Max), h.wall+row.Amount
	for bucket, calls := t.NextBucket(d, 0); calls != 0; bucket, calls = t.NextBucket(d, bucket+1) {
		h.buckets = append(h.buckets, make([]uint64, max(bucket+1-len(h.buckets), 0))...)
		h.buckets[bucket], h.calls = h.buckets[bucket]+calls, h.calls+calls
	}
}

func (f *file) appendBuckets(buckets []recording.Bucket, h *histogram) []recording.Bucket {
	for bucket, calls := range h.buckets {
		if low, high := float64(layout.BucketStart(bucket)), float64(layout.BucketStart(bucket+1)); calls > 0 {
			buckets = append(buckets, recording.Bucket{Index: bucket, Low: f.ns(low), High: f.ns(high), Calls: float64(calls)})
		}
	}
	return buckets
}

// addLatency gives a tally its RowLatencies.
func (v *view) addLatency(tally *recording.Tally, rows []*fold.Row) {
	var all histogram
	labelled := slices.ContainsFunc(rows, func(row *fold.Row) bool { return row.Labels != 0 })
	byLabels := map[uint32]*histogram{} // a wrapper's rows and its target's are one tally's
	for _, row := range rows {
		if all.add(v.Table, row); labelled {
			byLabels[row.Labels] = cmp.Or(byLabels[row.Labels], &histogram{})
			byLabels[row.Labels].add(v.Table, row)
		}
		for _, kept := range &v.DetailOf(row).Longest {
			if kept.Wall != 0 {
				tally.Slowest = append(tally.Slowest, v.slowCall(&kept))
			}
		}
	}
	tally.Latency, tally.Max = v.appendBuckets(nil, &all), v.ns(float64(all.max))
	for _, text := range slices.Sorted(maps.Keys(byLabels)) {
		tally.ByLabels = append(tally.ByLabels, recording.Histogram{Labels: v.labels(text), Buckets: v.appendBuckets(nil, byLabels[text]), Max: v.ns(float64(byLabels[text].max))})
	}
	slices.SortFunc(tally.Slowest, func(a, b recording.SlowCall) int { return cmp.Compare(a.Start, b.Start) })
}

func (v *view) slowCall(kept *fold.Kept) recording.SlowCall {
	call := recording.SlowCall{
		CallTimes: recording.CallTimes{Start: v.sinceStart(kept.Start), Wall: v.ns(float64(kept.Wall)), Goroutine: kept.Goroutine, WaitedFor: layout.NoWait},
		Caller:    v.stack(v.Rows()[kept.Row].Context), Labels: v.labels(kept.Labels),
	}
	for class, ticks := range kept.Waits {
		call.Waits[class] = v.ns(float64(ticks))
	}
	return call
}
