package codediff

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// An architecture knows one instruction set, and latecc's probes in it.
type architecture interface {
	// decode splits the code at pc into instructions. It leaves target to the caller.
	decode(code []byte, pc uint64) []instruction
	// markProbes marks whole, well-formed probes and their stubs as ignored, and
	// reports whether the function has an entry probe.
	markProbes(body []instruction) bool
	// counters returns the kinds of block counter.
	counters() [][]string
}

// architectures is filled by each one's file.
var architectures = map[elf.Machine]architecture{}

// An instruction is split into what must stay the same and the address that may move.
type instruction struct {
	pc uint64
	// form is the encoding without the address, the same for a short and a long branch.
	form string
	// address is what the instruction refers to, or 0, and target is its name.
	address uint64
	target  string
	// word is what nameless data starts with.
	word uint64
	// ignored is set for padding and probes.
	ignored bool
}

// indexAt returns the index of the first instruction at or after pc, and whether it is at pc.
func indexAt(body []instruction, pc uint64) (int, bool) {
	return slices.BinarySearchFunc(body, pc, func(in instruction, pc uint64) int { return cmp.Compare(in.pc, pc) })
}

func (f *function) disassemble() []instruction {
	body := f.image.arch.decode(f.image.bytes(f.entry, f.end-f.entry), f.entry)
	for i := range body {
		if in := &body[i]; in.address != 0 && !f.holds(in.address) {
			in.target = f.image.describe(in.address)
		}
	}
	return body
}

// essence drops the ignored instructions, and names places in the function by
// their index among the rest.
func essence(f *function, body []instruction) []instruction {
	body = slices.DeleteFunc(body, func(in instruction) bool { return in.ignored })
	place := func(pc uint64) string {
		index, _ := indexAt(body, pc)
		return fmt.Sprint("#", index)
	}
	for i := range body {
		switch in := &body[i]; {
		case f.holds(in.address):
			in.target = place(in.address)
		case in.target == anonymousData:
			in.target, in.word = f.describeData(in.address, place), f.image.word(in.address)
		}
	}
	return body
}

// refersLike allows for a constant that only looks like an address. A short one may do so with its neighbours.
func (in *instruction) refersLike(other *instruction) bool {
	switch a, b := strings.HasPrefix(in.target, pointerTo), strings.HasPrefix(other.target, pointerTo); {
	case in.target == other.target:
		return true
	case a && b:
		return in.word == other.word
	default:
		return (a || b) && in.word != 0 && other.word != 0 && byte(in.word) == byte(other.word)
	}
}

// firstDifference is empty if there is none.
func firstDifference(a, b []instruction) string {
	for i := range min(len(a), len(b)) {
		if a[i].form != b[i].form {
			return fmt.Sprintf("instruction %d differs (at %#x and %#x)", i, a[i].pc, b[i].pc)
		} else if !a[i].refersLike(&b[i]) {
			return fmt.Sprintf("instruction %d refers to %s, not %s", i, b[i].target, a[i].target)
		}
	}
	if len(a) != len(b) {
		return fmt.Sprintf("it has %d instructions, not %d", len(b), len(a))
	}
	return ""
}
