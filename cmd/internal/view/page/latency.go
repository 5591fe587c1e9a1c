package page

import (
	"maps"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// A latency is how long the calls of one function took.
type latency struct {
	// Histogram pairs a bin with its calls. Bin i starts at 2^(i/binsPerOctave) ns.
	Histogram [][2]float64 `json:"histogram,omitempty"`
	Slowest   []slowCall   `json:"slowest,omitempty"`
	Common    []string     `json:"common,omitempty"`
}

// binsPerOctave is also in histogram.js.
const binsPerOctave = 4

func histogram(latency *profile.Latency) (bins [][2]float64) {
	calls := map[float64]float64{}
	for _, b := range latency.Buckets {
		calls[math.Floor(binsPerOctave*math.Log2(max((b.Low+b.High)/2, 1)))] += b.Calls
	}
	for _, bin := range slices.Sorted(maps.Keys(calls)) {
		bins = append(bins, [2]float64{bin, calls[bin]})
	}
	return bins
}

// A slowCall is a words.SlowCall, with functions and files by number.
type slowCall struct {
	Heading  string `json:"heading"`
	Function int    `json:"function"`
	// Started is a time of day.
	Started    string            `json:"started"`
	Labels     map[string]string `json:"labels,omitempty"`
	WallNS     int64             `json:"wall_ns"`
	LowerBound bool              `json:"lower_bound,omitempty"`
	// Parts are running, runnable, blocked, syscall and GC.
	Parts   [5]int64     `json:"parts"`
	Story   []words.Fact `json:"story"`
	Callers []place      `json:"callers"`
	// MoreCallers are left out.
	MoreCallers int `json:"more_callers,omitempty"`
	// Callees pairs a function with its wall time.
	Callees [][2]int64   `json:"callees"`
	Wait    *longestWait `json:"wait,omitempty"`
	// HasTimeline says that the recording has one. Timeline is nil if the page has no room for it.
	HasTimeline flag          `json:"has_timeline"`
	Timeline    *callTimeline `json:"timeline,omitempty"`

	source words.SlowCall
}

// A longestWait is a slowcalls.Wait, with functions and files by number.
type longestWait struct {
	WallNS  int64           `json:"wall_ns"`
	Kind    *model.WaitKind `json:"kind"`
	In      string          `json:"in"`
	Caller  place           `json:"caller"`
	WokenBy []place         `json:"woken_by"`
}

// These bound what many Ps and processes have kept of one function, and a deep recursion.
const mostSlowCalls, mostCallers, mostWakerFrames = 6, 24, 4

func (s *side) slowCall(x *index, call words.SlowCall) slowCall {
	c := slowCall{
		Heading: call.Heading(), Function: x.functions.of(call.Function), Started: call.Started.Format("15:04:05.000"),
		Labels: call.Labels, WallNS: call.WallNS, LowerBound: call.LowerBound,
		Parts:   [5]int64{call.RunningNS, call.RunnableNS, call.BlockedNS, call.SyscallNS, call.GCNS},
		Callers: x.places(first(call.Callers, mostCallers)), MoreCallers: max(len(call.Callers)-mostCallers, 0),
		Callees: mapped(call.Callees, func(c words.SlowCallee) [2]int64 { return [2]int64{int64(x.functions.of(c.Function)), c.WallNS} }),
	}
	if w := call.LongestWait; w != nil {
		wakers := slices.DeleteFunc(slices.Clone(w.WokenBy), func(at model.Place) bool { return at.Line == 0 || strings.HasPrefix(at.Function, "runtime.") })
		c.Wait = &longestWait{w.WallNS, w.Kind, w.In, x.place(w.Caller), x.places(first(wakers, mostWakerFrames))}
	}
	c.HasTimeline, c.source = flag(call.HasTimeline), call
	call.Callers, call.Callees, call.LongestWait = nil, nil, nil // the page makes links of those
	c.Story = call.Explain()
	return c
}

// latencies returns them by function. One that did not fit is there, and empty.
func (s *side) latencies(x *index, room budget, cut *cuts) map[int]latency {
	all, slowCalls := map[int]latency{}, words.SlowCalls(s.Profile)
	var kept, known int
	for i := range s.summaries {
		f := &s.summaries[i]
		_, hasHistogram := f.Percentile(1)
		if !hasHistogram && len(slowcalls.Kept(s.Profile, f.Function)) == 0 {
			continue
		}
		if known++; !x.functions.has(f.Name) {
			continue
		}
		var l latency
		if room > 0 {
			calls, common := slowCalls(f.Function, mostSlowCalls)
			l.Common = mapped(common, func(c words.CommonCause) string { return c.Text })
			if l.Slowest = mapped(calls, func(c words.SlowCall) slowCall { return s.slowCall(x, c) }); hasHistogram {
				l.Histogram = histogram(f.Kept)
			}
			spend(&room, l)
			kept++
		}
		all[x.functions.of(f.Name)] = l
	}
	cut.note(kept, known, "functions' histograms and slowest calls", "latecc report -slowest")
	return all
}
