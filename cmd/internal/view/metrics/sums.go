package metrics

import (
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// bounds are every histogram's, in seconds, so that those of any two processes add up. From 2 µs
// to 16 s they are 9% apart, which is the most that a quantile is off by.
var bounds = func() []float64 {
	const first, perDoubling, doublings = 1.0 / (1 << 19), 8, 23
	all := []float64{1e-6}
	for i := range perDoubling*doublings + 1 {
		exact := first * math.Exp2(float64(i)/perDoubling)
		scale := math.Pow(10, 2-math.Floor(math.Log10(exact)))
		all = append(all, math.Round(exact*scale)/scale)
	}
	return append(all, 32, 64)
}()

// sums are what some periods add to the metrics.
type sums struct {
	functions  map[string]*function
	histograms map[histogramKey]*histogram
	// beyond counts the histograms that there was no room to sum.
	beyond int
}

type function struct {
	calls, timed float64
	// seconds has CPU under running, and the waits by kind. All are with callees.
	seconds map[model.WaitKind]float64
	// votes are its calls in the periods that took it for a handler, less those in periods that found others.
	votes float64
}

// isHandler goes by most calls, since a short period can take a middleware for one.
func (f *function) isHandler() bool { return f.votes > 0 }

type histogramKey struct {
	function string
	// values are those of the labels, joined by a byte that is in none.
	values string
}

const valueSeparator = "\xff"

type histogram struct {
	// calls has one more than the bounds. Each counts those of one bucket alone.
	calls     []uint64
	seconds   float64
	exemplars map[int]exemplar
}

type exemplar struct {
	seconds         float64
	ended           time.Time
	traceID, spanID string
}

// mostHistograms bounds the memory for those that are not shown.
const mostHistograms = 4000

func newSums() *sums {
	return &sums{functions: map[string]*function{}, histograms: map[histogramKey]*histogram{}}
}

func (s *sums) function(name string) *function {
	if s.functions[name] == nil {
		s.functions[name] = &function{seconds: map[model.WaitKind]float64{}}
	}
	return s.functions[name]
}

// histogram returns nil if there is no room for another.
func (s *sums) histogram(key histogramKey) *histogram {
	if s.histograms[key] == nil && len(s.histograms) < mostHistograms {
		s.histograms[key] = &histogram{calls: make([]uint64, len(bounds)+1), exemplars: map[int]exemplar{}}
	} else if s.histograms[key] == nil {
		s.beyond++
	}
	return s.histograms[key]
}

func bucketOf(ns float64) int { return sort.SearchFloat64s(bounds, ns/1e9) }

func keyOf(f *profile.Function, keys []string, labels []recording.Label) histogramKey {
	values := make([]string, len(keys))
	for i, key := range keys {
		values[i], _ = (&recording.LabelSet{Labels: labels}).Value(key)
	}
	return histogramKey{f.Name, strings.Join(values, valueSeparator)}
}

// addProfile takes the user's own functions, and those named for timing.
func (s *sums) addProfile(p *profile.Profile, keys []string) {
	byID := make([]*function, len(p.Functions))
	found := handlers.Find(p).Handlers // none in count mode
	for id, f := range p.Functions {
		if named := f.Latency.Asked && p.Processes[0].Mode != layout.ModeFull; !f.Probed || !f.Own && !named {
			continue
		}
		byID[id] = s.function(f.Name)
		byID[id].calls, byID[id].timed = byID[id].calls+float64(f.Calls), byID[id].timed+float64(f.Timed)
		s.addLatency(p, f, keys)
		if len(found) > 0 && !slices.Contains(found, f) {
			byID[id].votes -= float64(f.Calls)
		}
	}
	for _, f := range found {
		s.function(f.Name).votes += float64(f.Calls)
	}
	last := make([]*profile.Entry, len(p.Functions)) // so that recursion counts once
	for i := 0; i < len(p.Entries) && p.Timed; i++ {
		e := &p.Entries[i]
		for at := e.Stack; at != nil && e.CPU+e.Wall > 0; at = at.Caller {
			if f := byID[at.Function.ID]; f != nil && last[at.Function.ID] != e {
				last[at.Function.ID] = e
				f.addEntry(e)
			}
		}
	}
}

var running = model.KindOf(layout.NoWait)

func (f *function) addEntry(e *profile.Entry) {
	if f.seconds[running] += e.CPU / 1e9; e.OffCPU > 0 {
		f.seconds[model.KindOf(layout.WaitOffCPU)] += e.OffCPU / 1e9
	}
	if e.Wait != layout.NoWait {
		f.seconds[model.KindOf(e.Wait)] += (e.Wall - e.OffCPU) / 1e9
	}
}

func (s *sums) addLatency(p *profile.Profile, f *profile.Function, keys []string) {
	for _, l := range f.ByLabels {
		if h := s.histogram(keyOf(f, keys, l.Labels.List())); h != nil {
			for _, b := range l.Buckets {
				middle := min((b.Low+b.High)/2, l.Max)
				h.calls[bucketOf(middle)] += uint64(b.Calls)
				h.seconds += middle * b.Calls / 1e9
			}
		}
	}
	for _, call := range f.Slowest {
		labels := &recording.LabelSet{Labels: call.Labels}
		e := exemplar{seconds: call.Wall / 1e9, ended: p.Processes[call.Process].Started.Add(time.Duration(call.Start + call.Wall))}
		e.traceID, _ = labels.Value(recording.TraceKey)
		e.spanID, _ = labels.Value(recording.SpanKey)
		if h := s.histograms[keyOf(f, keys, call.Labels)]; h != nil && !call.OnlyWait && e.traceID+e.spanID != "" {
			h.keep(bucketOf(call.Wall), e)
		}
	}
}

func (h *histogram) keep(bucket int, e exemplar) {
	if e.ended.After(h.exemplars[bucket].ended) {
		h.exemplars[bucket] = e
	}
}

// add adds other to s.
func (s *sums) add(other *sums) {
	for name, from := range other.functions {
		f := s.function(name)
		f.calls, f.timed, f.votes = f.calls+from.calls, f.timed+from.timed, f.votes+from.votes
		for kind, seconds := range from.seconds {
			f.seconds[kind] += seconds
		}
	}
	s.beyond += other.beyond
	for key, from := range other.histograms {
		if h := s.histogram(key); h != nil {
			h.seconds += from.seconds
			for i, calls := range from.calls {
				h.calls[i] += calls
			}
			for bucket, e := range from.exemplars {
				h.keep(bucket, e)
			}
		}
	}
}

// cumulative returns the calls up to each bound, and then all.
func (h *histogram) cumulative() []uint64 {
	all := slices.Clone(h.calls)
	for i := 1; i < len(all); i++ {
		all[i] += all[i-1]
	}
	return all
}
