package profile

import "iter"

// A Frame is a line of a function. Equal frames are the same pointer.
type Frame struct {
	Function *Function
	File     string
	// Line is 0 for time that is known to be the function's, but not where.
	Line int
	// Inlined says that this copy was inlined into the frame above.
	Inlined bool
}

// A Stack is a frame and its callers. Equal stacks are the same pointer.
// Frames that tracebacks hide, such as wrappers, are left out.
type Stack struct {
	*Frame
	Caller *Stack
	ID     int32
	Depth  int32 // 1 for an outermost frame

	// Its callees form a list, newest first.
	firstCallee, sibling stackRef
}

// Frames yields the stack and its callers, innermost first.
func (s *Stack) Frames() iter.Seq[*Stack] {
	return func(yield func(*Stack) bool) {
		for at := s; at != nil && yield(at); at = at.Caller {
		}
	}
}

// Compiled returns the frame that the innermost is inlined into, or that itself.
func (s *Stack) Compiled() *Stack {
	for s.Inlined && s.Caller != nil {
		s = s.Caller
	}
	return s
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

// A StackSet adds stacks to a profile. It makes equal frames, and equal stacks, the same pointer.
type StackSet struct {
	profile *Profile
	frames  map[Frame]*Frame
	// A profile can have millions of stacks, most with few callees. Only those beyond
	// a caller's nearCallees take room in the map.
	farCallees map[stackKey]stackRef
}

// NewStackSet is for a profile that has no stacks yet.
func NewStackSet(p *Profile) *StackSet {
	return &StackSet{profile: p, frames: map[Frame]*Frame{}, farCallees: map[stackKey]stackRef{}}
}

// Frame returns the one that equals f.
func (set *StackSet) Frame(f Frame) *Frame {
	shared := set.frames[f]
	if shared == nil {
		shared = new(f)
		set.frames[f] = shared
	}
	return shared
}

// maxDepth bounds the work for one entry. The runtime folds recursion, so only
// a damaged file comes near it.
const maxDepth = 4096

// Push returns the stack of a frame below a caller, which may be nil.
func (set *StackSet) Push(caller *Stack, frame *Frame) *Stack {
	if caller != nil && caller.Depth >= maxDepth {
		caller = caller.Caller
	}
	for ref, n := *set.profile.calleesOf(caller), 1; ref != 0; n++ {
		s := set.profile.stackAt(ref)
		if s.Frame == frame {
			return s
		}
		if ref = s.sibling; n == nearCallees {
			if far := set.farCallees[stackKey{caller, frame}]; far != 0 {
				return set.profile.stackAt(far)
			}
			set.farCallees[stackKey{caller, s.Frame}] = s.ref() // the new one will push it out of reach
			break
		}
	}
	return set.profile.AddStack(caller, frame)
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
