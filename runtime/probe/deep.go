//go:build latecc

package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

// A stack with more frames than a lateccStack holds is folded as it is walked. Every
// place in it stays, and each frame keeps a true caller, so totals are right. Stacks
// that fit never come here.

// lateccDeepestWalk bounds the work of one look at a stack. Deeper ones lose their outer frames.
const lateccDeepestWalk = 1 << 14

// makeRoom shortens a full stack. It reports false, and ends it with a gap, once the walk is long enough.
func (s *lateccStack) makeRoom() bool {
	if s.dropped+len(s.pcs) >= lateccDeepestWalk {
		s.pcs[s.depth-1] = lateccGap
		return false
	}
	// Folding again and again for a few frames would be slow, so too many different places lose their middle.
	const leastRoom, ends = lateccMaxFrames / 8, lateccMaxFrames / 3
	if s.fold(); s.depth > len(s.pcs)-leastRoom {
		s.pcs[ends] = lateccGap
		s.shortenTo(ends + 1 + copy(s.pcs[ends+1:], s.pcs[s.depth-ends:s.depth]))
	}
	return true
}

// finish folds the rest of a deep stack, so that its exact depth does not make it a new one.
func (s *lateccStack) finish() {
	if s.dropped != 0 {
		s.fold()
	}
}

func (s *lateccStack) shortenTo(depth int) { s.depth, s.dropped = depth, s.dropped+s.depth-depth }

// fold drops the frames from one visit of a place to the next, where all of them are further in too.
func (s *lateccStack) fold() {
	var firsts [512]uint8             // a hash table of each place's first position, from 1
	var latest [lateccMaxFrames]uint8 // by a place's first position
	kept, newest := 0, 0              // only repeats follow the position newest
	for _, pc := range s.pcs[:s.depth] {
		if kept > 0 && pc == s.pcs[kept-1] {
			continue
		}
		slot := lateccMix(0, uint64(pc)) % uint64(len(firsts))
		for firsts[slot] != 0 && s.pcs[firsts[slot]-1] != pc {
			slot = (slot + 1) % uint64(len(firsts))
		}
		if firsts[slot] == 0 {
			firsts[slot], newest = uint8(kept+1), kept
		} else if at := int(latest[firsts[slot]-1]); at >= newest && at < kept && s.pcs[at] == pc {
			kept = at
		}
		latest[firsts[slot]-1], s.pcs[kept] = uint8(kept), pc
		kept++
	}
	s.shortenTo(kept)
}

// A lateccShortcut has all the callers of a deep timed call, folded. Each page of the log needs
// them, and without shortcuts a call would cost in proportion to its depth.
type lateccShortcut struct {
	_       sys.NotInHeap
	start   uint64 // of the call that it was made for
	callers lateccStack
}

// lateccShortcutStep is the depth from one call with a shortcut to the next.
const lateccShortcutStep = 128

// shortcut returns nil if the call has none.
func (a *lateccActivation) shortcut() *lateccStack {
	if far := a.far; far != nil && far.shortcut != nil && far.shortcut.start == a.start {
		return &far.shortcut.callers
	}
	return nil
}

// makeShortcuts adds those that a and its callers lack, outermost first.
func (a *lateccActivation) makeShortcuts() {
	b := a
	for b.parent != nil && b.shortcut() == nil {
		b = b.parent
	}
	for b != a {
		if b = b.child; b.depth%lateccShortcutStep != 0 {
			continue
		}
		far := b.ensureFar()
		if far.shortcut == nil {
			far.shortcut = (*lateccShortcut)(lateccPersistent(unsafe.Sizeof(*far.shortcut)))
		}
		s := far.shortcut
		s.callers.depth, s.callers.dropped = 0, 0
		s.callers.pushCallers(b)
		s.start = b.start
	}
}
