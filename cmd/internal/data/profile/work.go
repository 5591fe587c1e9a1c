package profile

// Work is what the block counters of a -blocks build say: counts, with no clock in them.
// It covers the probed functions and all that was inlined into them.
type Work struct {
	Instructions Instructions
	// Exact is false if some calls were under way at an unknown place, as in a live
	// or killed process. FunctionWork.Open says in which functions.
	Exact bool
	// Sites lists every place that ran, a place of inlining before those inlined there.
	Sites []*Site
	// Lines has each function's, in order.
	Lines map[*Function][]*Line
}

// Instructions counts the machine instructions that the plain build runs for the same work.
type Instructions struct {
	All uint64
	// Incidental is the part of All that can change while the program does the same: the
	// assembler's padding, and write barriers, which run only during a collection.
	Incidental uint64
}

// Steady is the part that repeats from run to run, and that a gate should compare.
func (n Instructions) Steady() uint64 { return n.All - n.Incidental }

// Add adds other to n.
func (n *Instructions) Add(other Instructions) {
	n.All += other.All
	n.Incidental += other.Incidental
}

// A Count is how often something happened. The zero value is exactly never.
type Count struct {
	N uint64
	// Error is the most that calls under way can have put N off by.
	Error uint64
	// Unknown says that N lacks a part, as when the compiler has turned the branch that
	// leads there into a conditional move. N is then only a lower bound.
	Unknown bool
}

// Add adds other to c.
func (c *Count) Add(other Count) {
	c.N, c.Error, c.Unknown = c.N+other.N, c.Error+other.Error, c.Unknown || other.Unknown
}

// Exact reports whether N is the count.
func (c Count) Exact() bool { return !c.Unknown && c.Error == 0 }

// FunctionWork is one function's part of the Work.
type FunctionWork struct {
	// Counted says that some of its code has counters. Otherwise the rest is unknown.
	Counted bool
	// Self ran for its own lines, wherever those were inlined. Compiled ran in its compiled
	// body, whatever was inlined there. Either sums to Work.Instructions over all functions.
	Self, Compiled Instructions
	// InlinedCalls are the calls that ran as inlined copies. Function.Calls has the others.
	InlinedCalls Count
	// Open is the calls of the compiled function that were under way at an unknown place.
	Open uint64
	// Called says that a site calls it.
	Called bool
}

// A Site is a line of a function in one chain of inlined calls. Equal sites are the same
// pointer. Wrappers are left out of chains, as they are of stacks.
type Site struct {
	Frame
	// InlinedAt is the line whose call was replaced by this copy, or nil in the compiled function.
	InlinedAt *Site

	// Count is how often the line began to run. It is nil for a line that has
	// instructions but starts no work of its own, such as a function's first.
	Count *Count
	// Instructions leaves out those of the calls that are inlined here.
	Instructions Instructions
	Calls        []SiteCall
	// Branches has the lines that this one chooses between, if there are several.
	Branches []Branch
	// Iterations is how often the body of a loop that starts here began, or nil.
	Iterations *Count
}

// Compiled returns the function whose machine code holds the site.
func (s *Site) Compiled() *Function {
	for s.InlinedAt != nil {
		s = s.InlinedAt
	}
	return s.Function
}

// A SiteCall is the calls from one site to one function, which need not have probes:
// runtime.newobject and runtime.growslice are callees like any other.
type SiteCall struct {
	// Callee is nil for calls through an interface or a function value.
	Callee  *Function
	Inlined bool
	Count   Count
}

// A Branch is how often a line went on to another of the same function.
type Branch struct {
	// Line is 0 for leaving the function.
	Line  int
	Count Count
}

// A Line sums the Sites of one line of a function, over its compiled and inlined copies.
type Line struct {
	File string
	// Line is 0 for instructions that no line accounts for.
	Line int
	// Count, Iterations and Branches are empty where only some of the copies have them.
	Count, Iterations *Count
	Branches          []Branch
	Instructions      Instructions
	Calls             []SiteCall
}
