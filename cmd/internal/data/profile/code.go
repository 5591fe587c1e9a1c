package profile

import "sort"

// Code is a compiled function with probes, as it lay in the binary.
type Code struct {
	// Function is the one whose calls it counts. Symbol is the linker's name.
	Function *Function
	Symbol   string
	// Size is in bytes, with the probes and the padding after it.
	Size int
	// Process is the first that ran it, as an index.
	Process int
	// Runs ascend, and the last stands for the end of what is counted. There are none without block counters.
	Runs []Run
}

// A Run is instructions from an offset on, which all ran as often.
type Run struct {
	Offset int
	Count  Count
}

// CountBefore returns that of the instruction that ends at an offset, or nil.
func (c *Code) CountBefore(end int) *Count {
	if i := sort.Search(len(c.Runs), func(i int) bool { return c.Runs[i].Offset >= end }); i > 0 && i < len(c.Runs) {
		return &c.Runs[i-1].Count
	}
	return nil
}

// An Origin is what an entry's stack is too coarse to say.
type Origin struct {
	// Code is nil unless the entry's CPU was sampled in one, at that Offset. Line is the instruction's, or 0 in a probe.
	Code         *Code
	Offset, Line int
	// InProbe says that the sample landed in inline probe instructions.
	InProbe bool
	// Allocator is the runtime's function that the stack called, for an allocation.
	Allocator *Function
}

// OriginOf returns the zero value if the entry has none.
func (p *Profile) OriginOf(e *Entry) Origin {
	if e.Evidence.Origin == 0 {
		return Origin{}
	}
	return p.Origins[e.Evidence.Origin-1]
}
