package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/recording"
)

var (
	callsMetric   = prometheus.NewDesc("latecc_calls_total", "Calls of a function that were not inlined.", []string{"function"}, nil)
	cpuMetric     = prometheus.NewDesc("latecc_cpu_seconds_total", "CPU of a function with its callees, less the cost of measuring.", []string{"function"}, nil)
	waitMetric    = prometheus.NewDesc("latecc_wait_seconds_total", "Time that a function and its callees waited, summed over goroutines.", []string{"function", "kind"}, nil)
	leftOutMetric = prometheus.NewDesc("latecc_left_out", "Functions and histograms that have no series.", []string{"what", "reason"}, nil)
	runningMetric = prometheus.NewDesc("latecc_processes", "Recording processes that are running.", nil, nil)
)

// series are those that have been chosen, with the highest values that they have shown. Once chosen they stay.
// The latest period's estimates can fall between two scrapes, which would read as a restart.
type series struct {
	room       int
	functions  map[string]map[model.WaitKind]float64
	histograms map[histogramKey]*shownHistogram
	// Others than handlers have taken so many, so that the functions of a start cannot crowd those out.
	takenByOthers int
}

type shownHistogram struct {
	cumulative []uint64
	seconds    float64
}

// ofFunction is what to set aside for a function's counters, of which most kinds never appear.
const ofFunction = 8

// ofHistogram counts its buckets, their sum and their count.
var ofHistogram = len(bounds) + 3

func newSeries(room int) *series {
	return &series{room: room, functions: map[string]map[model.WaitKind]float64{}, histograms: map[histogramKey]*shownHistogram{}}
}

// take reports whether there is room for more series.
func (s *series) take(n int, handler bool) bool {
	if n > s.room || !handler && s.takenByOthers+n > s.room-n {
		return false
	}
	if s.room -= n; !handler {
		s.takenByOthers += n
	}
	return true
}

// isTimed holds if a histogram has all of a function's calls but one in a hundred.
func (f *function) isTimed() bool { return f.timed >= 0.99*f.calls }

// choose admits handlers first, and then those with the most time.
func (s *series) choose(now *sums) {
	weight := func(f *function) (seconds float64) {
		for _, part := range f.seconds {
			seconds += part
		}
		return seconds
	}
	order := func(a, b string) int {
		f, g, first := now.functions[a], now.functions[b], map[bool]int{true: -1}
		return cmp.Or(first[f.isHandler()]-first[g.isHandler()], cmp.Compare(weight(g), weight(f)), cmp.Compare(g.calls, f.calls), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(now.functions), order) {
		if f := now.functions[name]; s.functions[name] == nil && f.calls > 0 && s.take(ofFunction, f.isHandler()) {
			s.functions[name] = map[model.WaitKind]float64{}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(now.histograms), func(a, b histogramKey) int {
		return cmp.Or(order(a.function, b.function), cmp.Compare(now.histograms[b].seconds, now.histograms[a].seconds), cmp.Compare(a.values, b.values))
	}) {
		// What has run once is mostly a part of the start.
		if f := now.functions[key.function]; s.histograms[key] == nil && f.calls > 1 && f.isTimed() && s.take(ofHistogram, f.isHandler()) {
			s.histograms[key] = &shownHistogram{cumulative: make([]uint64, len(bounds)+1)}
		}
	}
}

// leftOut counts what has no series.
type leftOut struct{ functions, histograms, untimed int }

func (s *series) counters(now *sums, left *leftOut) (all []prometheus.Metric) {
	for name, f := range now.functions {
		shown := s.functions[name]
		if shown == nil {
			left.functions += int(min(f.calls, 1))
			continue
		}
		all = append(all, prometheus.MustNewConstMetric(callsMetric, prometheus.CounterValue, f.calls, valid(name)))
		for _, kind := range slices.Sorted(maps.Keys(f.seconds)) {
			if _, has := shown[kind]; !has && len(shown) >= ofFunction-1 && !s.take(1, true) {
				continue
			}
			if shown[kind] = max(shown[kind], f.seconds[kind]); kind == running {
				all = append(all, prometheus.MustNewConstMetric(cpuMetric, prometheus.CounterValue, shown[kind], valid(name)))
			} else {
				all = append(all, prometheus.MustNewConstMetric(waitMetric, prometheus.CounterValue, shown[kind], valid(name), string(kind)))
			}
		}
	}
	return all
}

func (s *series) durations(metric *prometheus.Desc, labels int, now *sums, left *leftOut) (all []prometheus.Metric) {
	left.histograms = now.beyond
	for key, h := range now.histograms {
		shown, f := s.histograms[key], now.functions[key.function]
		switch {
		case !f.isTimed():
			left.untimed++
			continue
		case shown == nil && f.calls > 1:
			left.histograms++
		}
		if shown == nil {
			continue
		}
		buckets := make(map[float64]uint64, len(bounds))
		for i, calls := range h.cumulative() {
			if shown.cumulative[i] = max(shown.cumulative[i], calls); i < len(bounds) {
				buckets[bounds[i]] = shown.cumulative[i]
			}
		}
		shown.seconds = max(shown.seconds, h.seconds)
		values := append([]string{valid(key.function)}, strings.Split(key.values, valueSeparator)[:labels]...)
		all = append(all, withExemplars(prometheus.MustNewConstHistogram(metric, shown.cumulative[len(bounds)], shown.seconds, buckets, values...), h))
	}
	return all
}

func withExemplars(metric prometheus.Metric, h *histogram) prometheus.Metric {
	var all []prometheus.Exemplar
	for _, e := range h.exemplars {
		labels := prometheus.Labels{recording.TraceKey: e.traceID, recording.SpanKey: e.spanID}
		maps.DeleteFunc(labels, func(_, id string) bool { return id == "" })
		all = append(all, prometheus.Exemplar{Value: e.seconds, Labels: labels, Timestamp: e.ended})
	}
	// There may be none, or an ID may be too long for one.
	if with, err := prometheus.NewMetricWithExemplars(metric, all...); err == nil {
		return with
	}
	return metric
}

func valid(name string) string { return strings.ToValidUTF8(name, "\ufffd") }
