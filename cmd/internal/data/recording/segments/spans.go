package segments

import (
	"bytes"
	"slices"
	"time"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A spanSample is a CPU sample with a span's ID. Sums leave that label out, so only the log has it.
type spanSample struct {
	fold.Location
	end    uint64
	weight int64
}

// appendSpanSamples goes on from an offset, as fold.EachSample does.
func appendSpanSamples(all []spanSample, page *fold.PageBytes, offset int) (_ []spanSample, rest int, ended bool) {
	rest, ended = fold.EachSample(page, offset, func(e *layout.CPUSample, at fold.Location) {
		if e.Weight > 0 && bytes.Contains(at.Labels, []byte(recording.SpanKey)) {
			at.Stack, at.Context, at.Labels = slices.Clone(at.Stack), slices.Clone(at.Context), slices.Clone(at.Labels)
			all = append(all, spanSample{at, e.End, e.Weight})
		}
	})
	return all, rest, ended
}

func (d *reader) spanSamples() (all []spanSample) {
	for _, page := range d.log {
		all, _, _ = appendSpanSamples(all, page, layout.PageHeaderSize)
	}
	return all
}

// inSpans converts the samples that were taken between two times.
func (d *reader) inSpans(all []spanSample, from, to time.Time) (samples []recording.Sample) {
	t := newTable(16 * fold.PageScale)
	defer t.free()
	t.Describe = func(pc layout.PC) fold.Code { return d.site(pc).code }
	v, started := d.viewOf(t.Table), d.timeOf(d.header.Start)
	for _, s := range all {
		if at := started.Add(time.Duration(d.sinceStart(s.end))); !at.After(from) || at.After(to) {
			continue
		}
		if t.Room() < fold.PageScale {
			t.Reset()
			v = d.viewOf(t.Table)
		}
		row := fold.Row{Key: fold.Key{Function: s.Function, Context: t.Context(0, s.Context), Stack: t.Stack(s.Stack)}}
		labels := &recording.LabelSet{ID: fold.HashOf(s.Labels), Labels: recording.DecodeLabels(s.Labels)}
		samples = append(samples, recording.Sample{Wait: layout.NoWait, Location: v.location(&row), Labels: labels, Count: 1, Amount: float64(s.weight)})
	}
	return samples
}
