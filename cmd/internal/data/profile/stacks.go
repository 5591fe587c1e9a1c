package profile

import (
	"slices"

	"latecc/cmd/internal/data/recording"
)

// A stackTable makes equal frames, and equal stacks, the same pointer.
type stackTable struct {
	frames map[Frame]*Frame
	// A profile can have millions of stacks, most with few callees. Only those beyond
	// a caller's nearCallees take room in the map.
	farCallees map[stackKey]stackRef

	// Of the recording that is being added:
	sites     map[*recording.Frame][]*Frame // outermost first, by a site's innermost frame
	converted []stackRef                    // by a recorded stack's Index
}

// nearCallees is how far a search follows a stack's list of callees.
const nearCallees = 6

type stackKey struct {
	caller *Stack
	frame  *Frame
}

// A stackRef is a stack's ID plus 1, or 0 for none. It is half the size of a pointer.
type stackRef int32

func (s *Stack) ref() stackRef { return stackRef(s.ID + 1) }

func (p *Profile) stackAt(ref stackRef) *Stack { return p.Stacks[ref-1] }

func (t *stackTable) frame(f Frame) *Frame {
	shared := t.frames[f]
	if shared == nil {
		shared = new(f)
		t.frames[f] = shared
	}
	return shared
}

// maxDepth bounds the work for one entry. The runtime folds recursion, so only
// a damaged file comes near it.
const maxDepth = 4096

func (b *builder) push(caller *Stack, frame *Frame) *Stack {
	if caller != nil && caller.Depth >= maxDepth {
		caller = caller.Caller
	}
	for ref, n := *b.calleesOf(caller), 1; ref != 0; n++ {
		s := b.stackAt(ref)
		if s.Frame == frame {
			return s
		}
		if ref = s.sibling; n == nearCallees {
			if far := b.farCallees[stackKey{caller, frame}]; far != 0 {
				return b.stackAt(far)
			}
			b.farCallees[stackKey{caller, s.Frame}] = s.ref() // the new one will push it out of reach
			break
		}
	}
	return b.AddStack(caller, frame)
}

func (p *Profile) calleesOf(caller *Stack) *stackRef {
	if caller == nil {
		return &p.firstOutermost
	}
	return &caller.firstCallee
}

// AddStack adds a stack that p does not have yet. caller may be nil.
func (p *Profile) AddStack(caller *Stack, frame *Frame) *Stack {
	if len(p.spareStacks) == 0 {
		p.spareStacks = make([]Stack, 2048)
	}
	s, first := &p.spareStacks[0], p.calleesOf(caller)
	*s, p.spareStacks = Stack{Frame: frame, Caller: caller, ID: int32(len(p.Stacks)), Depth: 1, sibling: *first}, p.spareStacks[1:]
	if caller != nil {
		s.Depth += caller.Depth
	}
	p.Stacks, *first = append(p.Stacks, s), s.ref()
	return s
}

// pushFunction adds a frame at no line in particular.
func (b *builder) pushFunction(caller *Stack, f *Function) *Stack {
	if f.body == nil {
		f.body = b.frame(Frame{Function: f, File: f.File})
	}
	return b.push(caller, f.body)
}

// pushBody is pushFunction for a function that ran compiled.
func (b *builder) pushBody(caller *Stack, symbol *recording.Symbol) *Stack {
	f := b.function(symbol)
	f.ranCompiled = true
	return b.pushFunction(caller, f)
}

// pushSite adds the frames of one place in a compiled function.
func (b *builder) pushSite(s *Stack, site *recording.Stack) *Stack {
	if len(site.Frames) == 0 {
		return b.pushFunction(s, b.named(OmittedFrames))
	}
	frames, known := b.sites[&site.Frames[0]]
	if !known {
		frames = b.framesOf(site)
		b.sites[&site.Frames[0]] = frames
	}
	for _, frame := range frames {
		s = b.push(s, frame)
	}
	return s
}

func (b *builder) framesOf(site *recording.Stack) (frames []*Frame) {
	compiled := site.Compiled()
	for _, frame := range slices.Backward(site.Frames) {
		if frame.Symbol.Wrapper || frame.Symbol.Name == "runtime.goexit" {
			continue
		}
		f, inlined := b.function(frame.Symbol), frame.Symbol != compiled
		compiled = nil
		f.ranInlined, f.ranCompiled = f.ranInlined || inlined, f.ranCompiled || !inlined
		file := b.folders.resolve(f.Name, frame.File)
		f.noteLine(file, frame.Line)
		frames = append(frames, b.frame(Frame{Function: f, File: file, Line: frame.Line, Inlined: inlined}))
	}
	return frames
}

// stack converts a whole recorded stack.
func (b *builder) stack(recorded *recording.Stack) *Stack {
	var s *Stack
	pending := make([]*recording.Stack, 0, 16)
	for ; recorded != nil; recorded = recorded.Caller {
		for int(recorded.Index) >= len(b.converted) {
			b.converted = append(b.converted, 0)
		}
		if ref := b.converted[recorded.Index]; ref != 0 {
			s = b.stackAt(ref)
			break
		}
		pending = append(pending, recorded)
	}
	for _, node := range slices.Backward(pending) {
		if s = b.pushSite(s, node); s != nil && node.Index != 0 {
			b.converted[node.Index] = s.ref()
		}
	}
	return s
}

// maxTail is the most sites that the runtime gives a sample, and a gap.
const maxTail = 193

// join returns a location's whole stack.
func (b *builder) join(at recording.Location) *Stack {
	if at.Function == nil {
		at.Caller = nil
	}
	return b.joinBelow(b.stack(at.Caller), at.Function, at.Stack)
}

// joinBelow is join for a location whose Caller has been converted.
func (b *builder) joinBelow(caller *Stack, function *recording.Symbol, tail *recording.Stack) *Stack {
	if function == nil {
		if s := b.stack(tail); s != nil {
			return s
		}
		return b.system()
	}
	sites := make([]*recording.Stack, 0, 32)
	for ; tail != nil && len(sites) < maxTail; tail = tail.Caller {
		sites = append(sites, tail)
	}
	s := caller
	if n := len(sites); n == 0 || sites[n-1].Compiled() != function {
		s = b.pushBody(s, function)
		// The unwinder stops short where the runtime has left the goroutine's stack, or is
		// moving or unwinding it. The timed call did not call that frame.
		if n > 0 && b.WaitsHaveStacks && isProgramCode(sites[n-1]) {
			s = b.pushFunction(s, b.named(OmittedFrames))
		}
	}
	for _, site := range slices.Backward(sites) {
		s = b.pushSite(s, site)
	}
	if s == nil {
		return b.system()
	}
	return s
}

// isProgramCode is false for a gap, a wrapper, and what stands for code outside Go.
func isProgramCode(site *recording.Stack) bool {
	symbol := site.Compiled()
	return symbol != nil && !symbol.Wrapper && symbol.Name != externalCode
}

func (b *builder) system() *Stack { return b.pushFunction(nil, b.named(SystemCPU)) }
