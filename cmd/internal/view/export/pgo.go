package export

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile"
)

// PGO writes a profile for go build -pgo.
//
// The compiler reads only call edges: a caller's symbol, a line counted from the
// caller's first, and a callee's symbol. Those that make up 99% of the weight are
// hot. So each sample here is one edge.
func PGO(w io.Writer, p *profile.Profile) error {
	if !p.Timed {
		return errors.New("calls were only counted, so their call sites are unknown; run with LATECC_MODE=auto")
	}
	out := &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}, Period: 1,
	}
	sites := siteTable{out: out, functions: map[string]*pprof.Function{}, locations: map[site]*pprof.Location{}}
	weights := edgeWeights(p)
	for _, e := range slices.SortedFunc(maps.Keys(weights), callEdge.compare) {
		// The compiler knows each instance of a generic function by its own symbol, and
		// marks the two ends of a hot edge apart. So each instance needs to be in one pair.
		callers, callees := symbolsOf(e.caller), symbolsOf(e.callee)
		pairs := max(len(callers), len(callees))
		for i := range pairs {
			out.Sample = append(out.Sample, &pprof.Sample{
				Value: []int64{int64(math.Ceil(weights[e] / float64(pairs)))},
				Location: []*pprof.Location{
					sites.at(e.callee, site{callees[i%len(callees)], e.callee.StartLine}),
					sites.at(e.caller, site{callers[i%len(callers)], e.line}),
				},
			})
		}
	}
	if len(out.Sample) == 0 {
		return errors.New("no call between functions was seen, so the compiler would learn nothing; record a longer run")
	}
	return out.Write(w)
}

// symbolsOf falls back on the name for a function that only block counters saw.
func symbolsOf(f *profile.Function) []string {
	if len(f.Symbols) == 0 {
		return []string{f.Name}
	}
	return f.Symbols
}

// A callEdge is a call in the source, whether or not it was inlined.
type callEdge struct {
	caller, callee *profile.Function
	line           int
}

func (e callEdge) compare(f callEdge) int {
	return cmp.Or(cmp.Compare(e.caller.Name, f.caller.Name), cmp.Compare(e.line, f.line), cmp.Compare(e.callee.Name, f.callee.Name))
}

// edgeWeights weighs the edges half by CPU and half by calls. The compiler takes CPU as a
// stand-in for calls, which are what inlining saves; but the runtime has no counts.
func edgeWeights(p *profile.Profile) map[callEdge]float64 {
	var cpu, calls float64
	// Calls with no known caller are shared as the function's own CPU is.
	unplaced, placed := make([]float64, len(p.Functions)), make([]float64, len(p.Functions))
	for i := range p.Entries {
		e := &p.Entries[i]
		cpu, calls = cpu+e.CPU, calls+e.Calls
		if body := compiledFrame(e.Stack); body.Caller == nil {
			unplaced[body.Function.ID] += e.Calls
		} else {
			placed[body.Function.ID] += e.CPU
		}
	}
	perCall := cpu / max(calls, 1)
	weights := map[callEdge]float64{}
	for i := range p.Entries {
		e := &p.Entries[i]
		body := compiledFrame(e.Stack)
		share := e.Calls + unplaced[body.Function.ID]*e.CPU/max(placed[body.Function.ID], 1)
		if body.Caller != nil && e.CPU+share > 0 {
			addEdges(weights, e.Stack, body, e.CPU)
			addEdges(weights, body, compiledFrame(body.Caller), e.CPU+share*perCall)
		}
	}
	if p.Work != nil {
		addCountedEdges(weights, p.Work, perCall)
	}
	return weights
}

// addCountedEdges adds the direct calls that block counters saw, which samples and
// draws find only in a long run.
func addCountedEdges(weights map[callEdge]float64, work *profile.Work, perCall float64) {
	for _, site := range work.Sites {
		for _, call := range site.Calls {
			if call.Callee == nil || call.Inlined {
				continue
			}
			for callee, at := call.Callee, site; at != nil; callee, at = at.Function, at.InlinedAt {
				addEdge(weights, callEdge{at.Function, callee, at.Line}, float64(call.Count.N)*perCall)
			}
		}
	}
}

func addEdge(weights map[callEdge]float64, e callEdge, weight float64) {
	if weight > 0 && e.line != 0 && e.caller.StartLine != 0 {
		weights[e] += weight
	}
}

// addEdges adds the calls from one frame out to another.
//
// That includes those that are inlined already. Once a hot callee is inlined into a small
// function, that function is over the usual budget, and stays inlined only where it is hot.
func addEdges(weights map[callEdge]float64, inner, outer *profile.Stack, weight float64) {
	for s := inner; s != outer; s = s.Caller {
		addEdge(weights, callEdge{s.Caller.Function, s.Function, s.Caller.Line}, weight)
	}
}

// compiledFrame returns the frame of the function whose machine code holds s.
func compiledFrame(s *profile.Stack) *profile.Stack {
	for s.Inlined && s.Caller != nil {
		s = s.Caller
	}
	return s
}

// A site is a line of a linker symbol.
type site struct {
	symbol string
	line   int
}

type siteTable struct {
	out       *pprof.Profile
	functions map[string]*pprof.Function
	locations map[site]*pprof.Location
}

func (t *siteTable) at(f *profile.Function, s site) *pprof.Location {
	if t.functions[s.symbol] == nil {
		t.functions[s.symbol] = &pprof.Function{ID: uint64(len(t.out.Function) + 1), Name: s.symbol, Filename: f.File, StartLine: int64(f.StartLine)}
		t.out.Function = append(t.out.Function, t.functions[s.symbol])
	}
	if t.locations[s] == nil {
		t.locations[s] = &pprof.Location{ID: uint64(len(t.out.Location) + 1), Line: []pprof.Line{{Function: t.functions[s.symbol], Line: int64(s.line)}}}
		t.out.Location = append(t.out.Location, t.locations[s])
	}
	return t.locations[s]
}
