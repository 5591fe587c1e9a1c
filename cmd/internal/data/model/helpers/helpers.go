// Package helpers knows the runtime's functions that compiled code calls: what each is for, and about what it costs.
package helpers

import (
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
)

// A Job is what a helper does for the line that calls it.
type Job int

// The jobs.
const (
	Other Job = iota
	Allocate
	Grow
	Box         // a value into an interface
	Convert     // between strings and slices
	Concatenate // strings
	LookUp
	Store
	Iterate
	Copy
)

// Allocates reports whether the job takes memory from the heap, or usually does.
func (j Job) Allocates() bool { return j >= Allocate && j <= Concatenate }

// A Helper is one of the runtime's functions.
type Helper struct {
	Job Job
	// Work is the instructions that take as long as a usual call. Block counters do not see into the runtime.
	Work float64
}

// WorkOfByte is the same for each byte that is allocated, and so cleared and collected.
const WorkOfByte = 1

// known goes by the start of a name, and the first that fits counts.
var known = []struct {
	prefixes string
	Helper
}{
	{"runtime.newobject runtime.newarray runtime.mallocgc runtime.makeslice runtime.moveSlice reflect.unsafe_New", Helper{Allocate, 120}},
	{"runtime.makemap runtime.makechan reflect.makemap reflect.makechan", Helper{Allocate, 200}},
	{"runtime.growslice reflect.growslice internal/bytealg.MakeNoZero", Helper{Grow, 200}},
	{"runtime.convT", Helper{Box, 100}},
	{"runtime.slicebytetostring runtime.slicerunetostring runtime.stringtoslice runtime.intstring", Helper{Convert, 120}},
	{"runtime.concat", Helper{Concatenate, 200}},
	{"runtime.mapaccess1_fast32 runtime.mapaccess1_fast64 runtime.mapaccess2_fast32 runtime.mapaccess2_fast64", Helper{LookUp, 45}},
	{"runtime.mapaccess", Helper{LookUp, 80}},
	{"runtime.mapassign runtime.mapdelete", Helper{Store, 130}},
	{"runtime.mapIter", Helper{Iterate, 80}},
	{"runtime.memmove runtime.typedmemmove runtime.typedslicecopy runtime.wbMove runtime.duffcopy", Helper{Copy, 25}},
	{"runtime.chansend runtime.chanrecv runtime.closechan", Helper{Other, 200}},
	{"runtime.selectgo", Helper{Other, 400}},
	{"runtime.newproc", Helper{Other, 1500}},
	{"runtime.deferproc", Helper{Other, 60}},
}

// Of reports false for a function that is not the runtime's.
func Of(f *profile.Function) (helper Helper, ok bool) {
	pkg := f.Package()
	if pkg != "reflect" && !InRuntime(f) {
		return helper, false
	}
	for _, k := range known {
		if slices.ContainsFunc(strings.Fields(k.prefixes), func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) }) {
			return k.Helper, true
		}
	}
	const usualWork = 25
	return Helper{Other, usualWork}, pkg != "reflect"
}

// InRuntime reports whether a function is in one of the runtime's packages.
func InRuntime(f *profile.Function) bool {
	pkg := f.Package()
	return pkg == "runtime" || pkg == "internal/bytealg" || strings.HasPrefix(pkg, "internal/runtime/")
}

// ByFunction returns the helper that each of a profile's functions is, or nil, by ID.
func ByFunction(p *profile.Profile) []*Helper {
	all := make([]*Helper, len(p.Functions))
	for id, f := range p.Functions {
		if helper, ok := Of(f); ok {
			all[id] = &helper
		}
	}
	return all
}

// Work estimates all that a profile with block counters ran, in instructions, but for the bytes that it allocated.
func Work(p *profile.Profile) float64 {
	work, helpers := float64(p.Work.Instructions.Steady()), ByFunction(p)
	for _, site := range p.Work.Sites {
		for _, call := range site.Calls {
			if call.Callee != nil && !call.Inlined && helpers[call.Callee.ID] != nil {
				work += float64(call.Count.N) * helpers[call.Callee.ID].Work
			}
		}
	}
	return work
}
