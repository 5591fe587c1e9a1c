package check

import (
	"fmt"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/codediff"
	"latecc/cmd/internal/data/profile"
)

// Edges holds a profile's calls against the binary's instructions.
type Edges struct {
	// Direct calls are in the disassembly. The line of an Indirect one calls through a register.
	Direct   int         `json:"direct"`
	Indirect int         `json:"indirect"`
	False    []FalseEdge `json:"false"`
}

// A FalseEdge is a call that no instruction of its line can make.
type FalseEdge struct {
	Caller string `json:"caller"`
	Line   int    `json:"line"`
	Callee string `json:"callee"`
}

// uncalled are the frames that signals and the profile itself put on a stack.
var uncalled = []string{profile.OmittedFrames, "runtime.sigpanic", "runtime.asyncPreempt", "runtime._ExternalCode"}

// unknownCallers stand for frames that the profile does not have.
var unknownCallers = []string{profile.OmittedFrames, profile.CThreads}

// CheckEdges looks up each call of a compiled function in the binary that p is of.
func CheckEdges(p *profile.Profile, binary string) (*Edges, error) {
	calls, err := codediff.ReadCalls(binary)
	if err != nil {
		return nil, err
	}
	edges, seen := &Edges{False: []FalseEdge{}}, map[FalseEdge]bool{}
	for _, s := range p.Stacks {
		if s.Caller == nil || s.Inlined || slices.Contains(unknownCallers, s.Caller.Function.Name) || slices.Contains(uncalled, s.Function.Name) {
			continue
		}
		edge := FalseEdge{s.Caller.Function.Name, s.Caller.Line, s.Function.Name}
		if seen[edge] {
			continue
		}
		seen[edge] = true
		best, callees := codediff.NoCall, s.Function.Symbols
		if edge.Callee == "runtime.newstack" {
			callees = []string{edge.Callee, "runtime.morestack"} // Go's unwinder may leave that frame out
		}
		for _, caller := range s.Caller.Function.Symbols {
			best = max(best, calls.Between(caller, edge.Line, func(symbol string) bool { return slices.Contains(callees, symbol) }))
		}
		switch best {
		case codediff.DirectCall:
			edges.Direct++
		case codediff.IndirectCall:
			edges.Indirect++
		case codediff.NoCall:
			edges.False = append(edges.False, edge)
		}
	}
	return edges, nil
}

func (e *Edges) write(s *display.Screen) {
	s.Line(display.Bold, "Can the binary make every call that the profile shows?")
	if e == nil {
		s.Line(display.Plain, "Not tested.")
		return
	}
	s.Line(display.Plain, fmt.Sprintf("%s are in the disassembly, %s are from lines with an indirect call, and %s are neither.",
		display.Count(float64(e.Direct)), display.Count(float64(e.Indirect)), display.Count(float64(len(e.False)))))
	const mostShown = 10
	for _, edge := range e.False[:min(len(e.False), mostShown)] {
		s.Line(display.Red, fmt.Sprintf("  %s, line %d, does not call %s", edge.Caller, edge.Line, edge.Callee))
	}
}
