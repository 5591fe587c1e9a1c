package check

import (
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

// A Wait is the test of sleeps in one function. The program measured TrueNS itself.
type Wait struct {
	Name   string `json:"name"`
	Waits  int    `json:"waits"`
	TrueNS int64  `json:"true_ns"`
	// BlockedNS and RunnableNS are what the profile gives the function for those sleeps.
	// A goroutine is runnable from the end of its sleep until it runs.
	BlockedNS  int64   `json:"blocked_ns"`
	RunnableNS int64   `json:"runnable_ns"`
	Verdict    Verdict `json:"verdict"`
}

// judgeWait holds p against the lengths of the sleeps in a function.
func judgeWait(p *profile.Profile, name string, sleeps []float64) *Wait {
	var truth float64
	for _, sleep := range sleeps {
		truth += sleep
	}
	// The function may have waits of its own.
	summaries := p.Filter(func(stack *profile.Stack) bool {
		for s := range stack.Frames() {
			if strings.HasSuffix(s.Function.Name, ".lateccWait") {
				return true
			}
		}
		return false
	}, nil).Summaries()

	var blocked, runnable float64
	if i := slices.IndexFunc(summaries, func(s profile.Summary) bool { return s.Name == name }); i >= 0 {
		blocked, runnable = summaries[i].Waits[layout.WaitOther], summaries[i].Waits[layout.WaitRunnable]
	}
	asked := float64(len(sleeps)) * float64(injectedLength)
	return &Wait{
		Name: name, Waits: len(sleeps), TrueNS: model.Round(truth), BlockedNS: model.Round(blocked), RunnableNS: model.Round(runnable),
		Verdict: trustedIf(near(blocked+runnable, truth) && blocked >= (1-tolerance)*asked),
	}
}

// A Tail is the test of slow calls of one function, which is named for timing.
type Tail struct {
	Name string `json:"name"`
	// True is what the program measured itself. Profile is null if the function has no percentiles.
	True    SlowCalls  `json:"true"`
	Profile *SlowCalls `json:"profile"`
	Verdict Verdict    `json:"verdict"`
}

// SlowCalls describes the calls that took at least as long as an injected one.
type SlowCalls struct {
	Calls    int64 `json:"calls"`
	MedianNS int64 `json:"median_ns"`
	MaxNS    int64 `json:"max_ns"`
}

// judgeTail holds p against the lengths of a function's calls, longest first. They go
// down to half the injected length, and at least one reaches it.
func judgeTail(p *profile.Profile, name string, calls []float64) *Tail {
	slow := len(slices.DeleteFunc(slices.Clone(calls), func(took float64) bool { return took < float64(injectedLength) }))
	middle := slow / 2
	tail := &Tail{Name: name, True: SlowCalls{int64(slow), model.Round(calls[middle]), model.Round(calls[0])}, Verdict: Wrong}
	f := p.Function(name)
	if f == nil || !f.LatencyKnown() {
		return tail
	}
	var found float64
	for _, bucket := range f.Latency.Buckets {
		if bucket.High >= (1-tolerance)*float64(injectedLength) {
			found += bucket.Calls
		}
	}
	median := f.Latency.Quantile(1 - (float64(middle)+0.5)/f.Latency.Calls)
	tail.Profile = &SlowCalls{model.Round(found), model.Round(median), model.Round(f.Latency.Max)}
	// The profile times a little more of each call than the program can, and a goroutine
	// may be held up just there. So it may have a few more slow calls, and a higher maximum.
	tail.Verdict = trustedIf(found >= float64(slow) && found <= (1+tolerance)*float64(len(calls))+2 &&
		near(median, calls[middle]) && f.Latency.Max >= (1-tolerance)*calls[0])
	return tail
}

func near(got, truth float64) bool { return math.Abs(got-truth) <= tolerance*truth }

func trustedIf(ok bool) Verdict {
	if ok {
		return Trusted
	}
	return Wrong
}
