package profile

import (
	"slices"
	"strings"
)

// Inlining says how a function ran.
type Inlining string

// The ways that a function can have run.
const (
	NeverInlined  Inlining = "never"
	PartlyInlined Inlining = "partly"
	AlwaysInlined Inlining = "always"
)

// A Function is named as in Go's tracebacks, so generic instances are one unless the
// Options say otherwise. So are the copies of a closure.
type Function struct {
	ID        int
	Name      string
	File      string
	StartLine int
	// Own says that it is the user's own code.
	Own bool
	// Symbols are the linker's names for it.
	Symbols []string
	// Work is zero unless the profile has Work.
	Work FunctionWork

	// Probed says that the compiled function has probes and was called. The
	// fields that follow describe that copy alone, not the inlined ones.
	Probed             bool
	Calls, Timed, Open uint64
	Latency            Latency
	ByLabels           []LabelledLatency // the parts of Latency
	Slowest            []SlowCall        // longest first

	RanInlined, RanCompiled bool
	// OpenBefore is the calls that were under way as a window began.
	OpenBefore uint64
	// Unplaced says that some calls are in no context, or in one by estimate.
	Unplaced bool
	// Unshared says that too few of its calls were drawn to share them among their contexts.
	Unshared bool
	// ObjectsExact says that block counters tell how many objects it allocated itself.
	ObjectsExact bool
	// Opaque says that its compiled body holds time that is not its own.
	Opaque bool
}

// Inlining says whether the function was inlined into functions that ran.
func (f *Function) Inlining() Inlining {
	switch {
	case !f.RanInlined:
		return NeverInlined
	case f.RanCompiled:
		return PartlyInlined
	}
	return AlwaysInlined
}

// AlwaysTimed reports whether every call was timed.
func (f *Function) AlwaysTimed() bool { return f.Probed && f.Timed >= f.Calls }

// CallersExact reports whether the context of every call is known, so that its
// calls by stack and label are counts and not estimates.
func (f *Function) CallersExact() bool { return f.AlwaysTimed() || f.Probed && !f.Unplaced }

// Package returns the import path in the function's name.
func (f *Function) Package() string { return PackageOf(f.Name) }

// PackageOf returns the import path in a symbol.
func PackageOf(symbol string) string {
	name, _, _ := strings.Cut(symbol, "[")
	start := strings.LastIndexByte(name, '/') + 1
	if dot := strings.IndexByte(name[start:], '.'); dot >= 0 {
		return strings.ReplaceAll(name[:start+dot], "%2e", ".")
	}
	return ""
}

// Function returns the function of that name, or nil.
func (p *Profile) Function(name string) *Function {
	if i := slices.IndexFunc(p.Functions, func(f *Function) bool { return f.Name == name }); i >= 0 {
		return p.Functions[i]
	}
	return nil
}

// Names of the functions that stand for what has none.
const (
	// OmittedFrames stands for callers that a limit left out.
	OmittedFrames = "[omitted frames]"
	// SystemCPU holds the CPU that no goroutine or sample accounts for, such as
	// what each thread used after its last sample.
	SystemCPU = "runtime._System"
	// CThreads holds the CPU of the threads that C started, outside their callbacks. Its
	// callees are where samples found them, whatever lay between.
	CThreads = "[C threads]"
	// ExternalCode is Go's name for code that it has no name for.
	ExternalCode = "runtime._ExternalCode"
)

// TracebackName spells a linker symbol as Go's tracebacks do.
func TracebackName(symbol string) string {
	open, end := strings.IndexByte(symbol, '['), strings.LastIndexByte(symbol, ']')
	if open < 0 || end < open {
		return symbol
	}
	return symbol[:open] + "[...]" + symbol[end+1:]
}

// Spell returns the name of a symbol's function.
func (options Options) Spell(symbol string) string {
	if options.Instances {
		return symbol
	}
	return TracebackName(symbol)
}
