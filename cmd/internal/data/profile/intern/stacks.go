package intern

import (
	"slices"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/data/recording"
)

// PushFunction adds a frame at no line in particular.
func (t *Table) PushFunction(caller *profile.Stack, f *profile.Function) *profile.Stack {
	notes := &t.notes[f.ID]
	if notes.body == nil {
		notes.body = t.stacks.Frame(profile.Frame{Function: f, File: f.File})
	}
	return t.stacks.Push(caller, notes.body)
}

// PushBody is PushFunction for a function that ran compiled.
func (t *Table) PushBody(caller *profile.Stack, symbol *recording.Symbol) *profile.Stack {
	f := t.FunctionOf(symbol)
	f.RanCompiled = true
	return t.PushFunction(caller, f)
}

// PushSite adds the frames of one place in a compiled function.
func (t *Table) PushSite(s *profile.Stack, site *recording.Stack) *profile.Stack {
	if len(site.Frames) == 0 {
		return t.PushFunction(s, t.Named(profile.OmittedFrames))
	}
	frames, known := t.sites[&site.Frames[0]]
	if !known {
		frames = t.framesOf(site)
		t.sites[&site.Frames[0]] = frames
	}
	for _, frame := range frames {
		s = t.stacks.Push(s, frame)
	}
	return s
}

func (t *Table) framesOf(site *recording.Stack) (frames []*profile.Frame) {
	compiled := site.Compiled()
	for _, frame := range slices.Backward(site.Frames) {
		if frame.Symbol.Wrapper || frame.Symbol.Name == "runtime.goexit" {
			continue
		}
		f, inlined := t.FunctionOf(frame.Symbol), frame.Symbol != compiled
		compiled = nil
		f.RanInlined, f.RanCompiled = f.RanInlined || inlined, f.RanCompiled || !inlined
		file := t.Resolve(f.Name, frame.File)
		t.noteLine(f, file, frame.Line)
		frames = append(frames, t.stacks.Frame(profile.Frame{Function: f, File: file, Line: frame.Line, Inlined: inlined}))
	}
	return frames
}

// Stack converts a whole recorded stack.
func (t *Table) Stack(recorded *recording.Stack) *profile.Stack {
	var s *profile.Stack
	pending := make([]*recording.Stack, 0, 16)
	for ; recorded != nil; recorded = recorded.Caller {
		for int(recorded.Index) >= len(t.converted) {
			t.converted = append(t.converted, 0)
		}
		if ref := t.converted[recorded.Index]; ref != 0 {
			s = t.Stacks[ref-1]
			break
		}
		pending = append(pending, recorded)
	}
	for _, node := range slices.Backward(pending) {
		if s = t.PushSite(s, node); s != nil && node.Index != 0 {
			t.converted[node.Index] = s.ID + 1
		}
	}
	return s
}

// maxTail is the most sites that the runtime gives a sample, and a gap.
const maxTail = 193

// Join returns a location's whole stack.
func (t *Table) Join(at recording.Location) *profile.Stack {
	if at.Function == nil {
		at.Caller = nil
	}
	return t.JoinBelow(t.Stack(at.Caller), at.Function, at.Stack)
}

// JoinBelow is Join for a location whose Caller has been converted.
func (t *Table) JoinBelow(caller *profile.Stack, function *recording.Symbol, tail *recording.Stack) *profile.Stack {
	if function == nil {
		if s := t.Stack(tail); s != nil {
			return s
		}
		return t.System()
	}
	sites := make([]*recording.Stack, 0, 32)
	for ; tail != nil && len(sites) < maxTail; tail = tail.Caller {
		sites = append(sites, tail)
	}
	s := caller
	if n := len(sites); n == 0 || sites[n-1].Compiled() != function {
		s = t.PushBody(s, function)
		// The unwinder stops short where the runtime has left the goroutine's stack, or is
		// moving or unwinding it. The timed call did not call that frame.
		if n > 0 && t.WaitsHaveStacks && isProgramCode(sites[n-1]) {
			s = t.PushFunction(s, t.Named(profile.OmittedFrames))
		}
	}
	for _, site := range slices.Backward(sites) {
		s = t.PushSite(s, site)
	}
	if s == nil {
		return t.System()
	}
	return s
}

// isProgramCode is false for a gap, a wrapper, and what stands for code outside Go.
func isProgramCode(site *recording.Stack) bool {
	symbol := site.Compiled()
	return symbol != nil && !symbol.Wrapper && symbol.Name != profile.ExternalCode
}

// System returns the stack of the CPU that nothing accounts for.
func (t *Table) System() *profile.Stack { return t.PushFunction(nil, t.Named(profile.SystemCPU)) }
