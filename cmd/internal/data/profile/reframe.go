package profile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

// Hide returns the profile without some frames. What a hidden frame did itself falls to
// its nearest caller that is left, or is dropped if there is none.
func (p *Profile) Hide(hidden func(*Frame) bool) *Profile {
	return p.reframe(func(f *Frame) *Frame {
		if hidden(f) {
			return nil
		}
		return f
	})
}

// ByLine returns the profile with a function for each line, whose StartLine is that line.
// Calls belong to no line, so these have none.
func (p *Profile) ByLine() *Profile {
	type place struct {
		function *Function
		file     string
		line     int
	}
	functions, lines := slices.Clone(p.Functions), map[place]*Function{}
	out := p.reframe(func(f *Frame) *Frame {
		at, name := place{f.Function, f.File, f.Line}, fmt.Sprintf("%s %s:%d", f.Function.Name, path.Base(f.File), f.Line)
		if f.Line <= 0 {
			at, name = place{f.Function, f.Function.File, 0}, f.Function.Name
		}
		line := lines[at]
		if line == nil {
			line = &Function{ID: len(functions), Name: name, File: at.file, StartLine: at.line, Own: f.Function.Own}
			functions, lines[at] = append(functions, line), line
		}
		line.RanInlined, line.RanCompiled = line.RanInlined || f.Inlined, line.RanCompiled || !f.Inlined
		return &Frame{Function: line, File: f.File, Line: f.Line, Inlined: f.Inlined}
	})
	out.Functions = functions
	return out
}

// reframe gives the entries new stacks, in which each frame is replaced, or for nil left out.
// The old stacks keep their IDs, since slow calls still refer to them.
func (p *Profile) reframe(replace func(*Frame) *Frame) *Profile {
	out := *p
	out.Stacks, out.spareStacks, out.Work = slices.Clip(p.Stacks), nil, nil
	out.Entries = make([]Entry, 0, len(p.Entries))

	frames, made := map[*Frame]*Frame{}, map[stackKey]*Stack{}
	stacks := make([]*Stack, len(p.Stacks))
	for id, s := range p.Stacks {
		frame, known := frames[s.Frame]
		if !known {
			frame = replace(s.Frame)
			frames[s.Frame] = frame
		}
		if s.Caller != nil {
			stacks[id] = stacks[s.Caller.ID]
		}
		if key := (stackKey{stacks[id], frame}); frame != nil {
			if made[key] == nil {
				made[key] = out.AddStack(key.caller, frame)
			}
			stacks[id] = made[key]
		}
	}

	for _, e := range p.Entries {
		if frames[e.Stack.Frame] != e.Stack.Frame {
			e.Calls = 0
		}
		for s, n := e.Stack, e.Evidence.Frames; s != nil && n > 0; s, n = s.Caller, n-1 {
			if frames[s.Frame] == nil {
				e.Evidence.Frames--
			}
		}
		if e.Stack = stacks[e.Stack.ID]; e.Stack != nil && e.Values != (Values{}) {
			out.Entries = append(out.Entries, e)
		}
	}
	out.Wakes = nil
	for _, w := range p.Wakes {
		// A waker with no frame left keeps its own, since it was no other.
		if w.Stack, w.Waker = stacks[w.Stack.ID], cmp.Or(stacks[w.Waker.ID], w.Waker); w.Stack != nil {
			out.Wakes = append(out.Wakes, w)
		}
	}
	out.Resources = p.filter(func(e *Entry) bool { return stacks[e.Stack.ID] != nil }).WithStacks(func(s *Stack) *Stack { return stacks[s.ID] })
	return &out
}
