package export

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile"
)

// Limit returns p with at most so many samples, and if it can in so many bytes before compression. The
// lightest stacks lose their callers and labels, so totals stay right, and nearly all flat values.
func Limit(p *pprof.Profile, samples, size int) *pprof.Profile {
	p = p.Compact()
	for samples = min(samples, len(p.Sample)); ; samples = samples * 2 / 3 {
		part := p
		if len(p.Sample) > samples {
			part = foldLightest(p, samples)
		}
		var encoded bytes.Buffer
		if _ = part.WriteUncompressed(&encoded); encoded.Len() <= size || samples <= 1 { // a Buffer cannot fail
			return part
		}
	}
}

// foldLightest changes a copy of p, which has more samples than the limit.
func foldLightest(p *pprof.Profile, limit int) *pprof.Profile {
	p = p.Copy()
	gap := &pprof.Function{ID: uint64(len(p.Function) + 1), Name: profile.OmittedFrames}
	omitted := &pprof.Location{ID: uint64(len(p.Location) + 1), Mapping: p.Mapping[0], Line: []pprof.Line{{Function: gap}}}
	p.Function, p.Location = append(p.Function, gap), append(p.Location, omitted)
	weight := weigher(p)
	heaviestFirst := func(samples []*pprof.Sample) {
		slices.SortStableFunc(samples, func(a, b *pprof.Sample) int { return cmp.Compare(weight(b), weight(a)) })
	}
	fold := func(samples []*pprof.Sample, frames int) {
		for _, s := range samples {
			*s = pprof.Sample{Value: s.Value, Location: append(s.Location[:frames:frames], omitted)}
		}
	}

	heaviestFirst(p.Sample)
	whole := limit * 3 / 4
	p.Comments = append(p.Comments, fmt.Sprintf("the lightest %d of %d stacks are cut short, to stay within a collector's limits", len(p.Sample)-whole, len(p.Sample)))
	fold(p.Sample[whole:], 1)
	if p = p.Compact(); len(p.Sample) <= limit {
		return p
	}
	// Even their innermost lines are too many.
	omitted = p.Sample[len(p.Sample)-1].Location[1]
	heaviestFirst(p.Sample[whole:])
	fold(p.Sample[limit-1:], 0)
	return p.Compact()
}

// weigher weighs a sample by its shares of all the sample types.
func weigher(p *pprof.Profile) func(*pprof.Sample) float64 {
	totals := make([]float64, len(p.SampleType))
	for _, s := range p.Sample {
		for i, value := range s.Value {
			totals[i] += math.Abs(float64(value))
		}
	}
	return func(s *pprof.Sample) (weight float64) {
		for i, value := range s.Value {
			weight += math.Abs(float64(value)) / max(totals[i], 1)
		}
		return weight
	}
}
