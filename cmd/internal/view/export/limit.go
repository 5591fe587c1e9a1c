package export

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile"
)

// A Limit keeps profiles within a collector's bounds. The lightest stacks lose their callers and labels, so totals
// stay right, and nearly all flat values. A stack is cut alike in every profile, as some collectors subtract one from the next.
type Limit struct {
	// Bytes are before compression.
	Samples, Bytes int

	// whole and cut have the stacks that have a sample, by hash. What they take is spent.
	whole, cut     map[uint64]bool
	samples, bytes int
	named          map[sourceLine]bool
	seed           maphash.Seed
}

type sourceLine struct {
	function, file string
	line           int64
}

func sourceLineOf(line pprof.Line) sourceLine {
	return sourceLine{line.Function.Name, line.Function.Filename, line.Line}
}

// Fits reports whether a profile that stands alone needs no cut.
func (l *Limit) Fits(p *pprof.Profile) bool {
	var encoded bytes.Buffer
	return len(p.Sample) <= l.Samples && p.WriteUncompressed(&encoded) == nil && encoded.Len() <= l.Bytes
}

// Apply returns a copy of p that is within the limit.
func (l *Limit) Apply(p *pprof.Profile) *pprof.Profile {
	if l.whole == nil {
		l.whole, l.cut, l.named, l.seed = map[uint64]bool{}, map[uint64]bool{}, map[sourceLine]bool{}, maphash.MakeSeed()
	}
	p = p.Compact()
	gap := &pprof.Function{ID: uint64(len(p.Function) + 1), Name: profile.OmittedFrames}
	omitted := &pprof.Location{ID: uint64(len(p.Location) + 1), Line: []pprof.Line{{Function: gap}}}
	if p.Function, p.Location = append(p.Function, gap), append(p.Location, omitted); len(p.Mapping) > 0 {
		omitted.Mapping = p.Mapping[0]
	}
	weight, shortened := weigher(p), 0
	slices.SortStableFunc(p.Sample, func(a, b *pprof.Sample) int { return cmp.Compare(weight(b), weight(a)) })
	for _, s := range p.Sample {
		if l.admit(l.whole, s, 0.75) {
			continue
		}
		shortened++
		if *s = (pprof.Sample{Value: s.Value, Location: append(s.Location[:1:1], omitted)}); !l.admit(l.cut, s, 1) {
			s.Location = s.Location[1:]
		}
	}
	if shortened > 0 {
		p.Comments = append(p.Comments, fmt.Sprintf("%d of %d stacks are cut short, to stay within a collector's limits", shortened, len(p.Sample)))
	}
	return p.Compact()
}

// admit reports whether a sample is in a set, to which it adds it while a share of the room is left. Room never comes back.
func (l *Limit) admit(set map[uint64]bool, s *pprof.Sample, share float64) bool {
	// These are the most that the encoding of each takes, besides its texts.
	const ofValue, ofIndex, ofLine, ofProfile = 8, 3, 48, 400
	var hash maphash.Hash
	hash.SetSeed(l.seed)
	labels := fmt.Sprint(s.Label, s.NumLabel)
	_, _ = hash.WriteString(labels) // it cannot fail
	size, fresh := ofValue*len(s.Value)+ofIndex*len(s.Location)+2*len(labels), []sourceLine{}
	for _, location := range s.Location {
		for _, line := range location.Line {
			maphash.WriteComparable(&hash, sourceLineOf(line))
		}
	}
	if set[hash.Sum64()] {
		return true
	}
	for _, location := range s.Location {
		for _, line := range location.Line {
			if key := sourceLineOf(line); !l.named[key] && !slices.Contains(fresh, key) {
				size, fresh = size+ofLine+len(line.Function.Name)+len(line.Function.Filename), append(fresh, key)
			}
		}
	}
	// One sample is kept for all that has no other.
	if float64(l.samples+1) > min(math.Ceil(share*float64(l.Samples)), float64(l.Samples-1)) || float64(l.bytes+size) > share*float64(l.Bytes-ofProfile) {
		return false
	}
	for _, key := range fresh {
		l.named[key] = true
	}
	set[hash.Sum64()], l.samples, l.bytes = true, l.samples+1, l.bytes+size
	return true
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
