// Package compare measures two builds of a program against each other, and says
// what the first gains, where, and which calls are still worth inlining.
package compare

import (
	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/build/revision"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/code/source"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/lab/experiment"
)

// A Result is the JSON of latecc compare. Ratios are b over a, and counts, times
// and bytes are those of one mean run. An unknown value is null.
type Result struct {
	Title string `json:"title"`
	A     Side   `json:"a"`
	B     Side   `json:"b"`

	Rounds int             `json:"rounds"`
	Stop   experiment.Stop `json:"stopped_by"`
	// Time is the profiles' CPU, with the probes' cost taken out. PlainTime is
	// the CPU of builds without latecc, and PlainWall their wall time.
	Time      stats.Ratio `json:"time"`
	PlainTime stats.Ratio `json:"plain_time"`
	PlainWall stats.Ratio `json:"plain_wall_time"`
	// Realism is Time over PlainTime: 1 if the probes leave the gain alone.
	Realism stats.Ratio `json:"realism"`

	Functions   []Function   `json:"functions"`   // greatest change in self time first
	CallSites   []CallSite   `json:"call_sites"`  // most calls first
	Allocations []Allocation `json:"allocations"` // greatest change in bytes first
	// Advice and SingleTargets are about build a, and null if its source cannot be read or b has another.
	Advice        []Advice       `json:"advice"` // greatest saving first
	SingleTargets []SingleTarget `json:"single_targets"`
	CallCost      CallCost       `json:"call_cost"`
	Warnings      []string       `json:"warnings"`
}

// A Side is one of the two builds, as a whole.
type Side struct {
	Name string `json:"name"`
	// Commit is null unless the build is of a git revision.
	Commit *string `json:"commit"`
	// Flags come after the target's own.
	Flags      []string `json:"flags"`
	CPUNS      int64    `json:"cpu_ns"`
	PlainCPUNS int64    `json:"plain_cpu_ns"`
	// Those two are the means of these, which have each round's CPU.
	RunsNS      []float64 `json:"runs_ns"`
	PlainRunsNS []float64 `json:"plain_runs_ns"`
	Calls       int64     `json:"calls"`
	// These are the runtime's own totals, not samples.
	AllocBytes   int64 `json:"alloc_bytes"`
	AllocObjects int64 `json:"alloc_objects"`

	revision *revision.Revision
	dir      string // the working directory's twin in the revision's files
}

// A Function is one source function in both builds. A closure has the name
// that it has without inlining.
type Function struct {
	Name string         `json:"name"`
	A    model.Function `json:"a"`
	B    model.Function `json:"b"`
	// VanishedCalls is b's count less a's. If b has no inlining, it is how often
	// the function ran inlined in a. It is null if neither build counts it.
	VanishedCalls *int64 `json:"vanished_calls"`
}

// A Place is a line of a function. Between revisions, whose lines differ, it is a whole function.
type Place struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// A CallSite is a call that one build makes and the other does not, as when it is inlined.
type CallSite struct {
	Place
	Callee string     `json:"callee"`
	A      SiteValues `json:"a"`
	B      SiteValues `json:"b"`
}

// SiteValues are a call site's figures in one build.
type SiteValues struct {
	Calls int64 `json:"calls"`
	Exact bool  `json:"exact"`
	// TotalNS is the CPU in the callee and below, inlined or not.
	TotalNS int64 `json:"total_ns"`
}

// An Allocation is what one line allocates, estimated from heap samples.
type Allocation struct {
	Place
	A Allocated `json:"a"`
	B Allocated `json:"b"`
}

// Allocated is an amount of heap.
type Allocated struct {
	Bytes   int64 `json:"bytes"`
	Objects int64 `json:"objects"`
}

// An Advice is the calls of one function that were not inlined for one reason.
type Advice struct {
	Callee Place `json:"callee"`
	Calls  int64 `json:"calls"`
	Exact  bool  `json:"exact"`
	// SavingNS is Calls times the CallCost.
	SavingNS int64         `json:"saving_ns"`
	Cause    remarks.Cause `json:"cause"`
	// Reason is in the compiler's words, where it has any.
	Reason string       `json:"reason"`
	Remedy string       `json:"remedy"`
	Sites  []AdviceSite `json:"sites"` // most calls first
}

// An AdviceSite is one of the lines that make an Advice's calls.
type AdviceSite struct {
	Place
	Calls int64 `json:"calls"`
}

// A SingleTarget is a dynamic call that nearly always reached one function.
type SingleTarget struct {
	Place
	Dispatch source.Dispatch `json:"dispatch"`
	Target   string          `json:"target"`
	// Calls are of all targets, and Share is Target's part of them.
	Calls int64   `json:"calls"`
	Exact bool    `json:"exact"`
	Share float64 `json:"share"`
}

// CallCost is what a call and its return cost on this machine.
type CallCost struct {
	DirectNS   float64 `json:"direct_ns"`
	IndirectNS float64 `json:"indirect_ns"`
}
