// Package blockmap describes a function's blocks, for the compiler that counts
// them and the reader that solves for those without a counter.
//
// The reader imports it. The wrapper also copies it into the compiler, so it may
// import only the standard library.
package blockmap

// A Function has two flow graphs. Blocks is the machine code, where the counters
// are. Source is the graph before any optimisation, whose counts are those of the
// source's lines. Some of its blocks are known to run as often as one of the other's.
type Function struct {
	Copies []Copy
	Sites  []Site

	// Blocks are in the order of the code. The first is the entry.
	Blocks []Block
	// End is the offset at which the last block ends, and the code that grows the stack starts.
	End int
	// CountsBeforeStackCheck says that a call which is there has been counted.
	CountsBeforeStackCheck bool

	// Source is in reverse postorder, with the unreachable blocks last.
	Source   []SourceBlock
	Branches []Branch
}

// A Copy is the compiled function, which comes first, or one inlined call.
type Copy struct {
	Name string
	// At is the site of the call, which is in an earlier copy.
	At int
	// A Wrapper is made by the compiler, and hidden in tracebacks.
	Wrapper bool
	// Unprobed says that the function also runs where nothing counts it.
	Unprobed bool
}

// A Site is a line of a copy.
type Site struct {
	Copy int
	// File may start with $GOROOT.
	File string
	Line int
}

// A Block is instructions that run one after the other. It is an edge in a graph
// whose vertices are the classes of block boundaries that jumps join, so that a
// counter never needs a block of its own.
type Block struct {
	From, To int
	Returns  bool
	// Counter numbers the function's counters from 1, and is 0 for none.
	Counter, CounterOffset int
	// Head is the first of the blocks that one block of the optimiser became.
	Head int
	Runs []Run
}

// A Run is one call, or other instructions of one site.
type Run struct {
	Offset, Site int
	// Instructions are the plain build's. Incidental ones are padding or write barriers.
	Instructions, Incidental int
	Calls                    bool
	// Callee is empty for an indirect call.
	Callee string
	// Origin is how far a call has got that stops here, by a fault or in a callee.
	Origin Progress
}

// Progress is a place in the source graph.
type Progress struct {
	Known bool
	Block int
	// Marks is how many of the block's are passed.
	Marks int
}

// A SourceBlock is a block as the compiler first built it.
type SourceBlock struct {
	Next  []int
	Marks []Mark
	Match Match
	// Head is the block that it matches, if any.
	Head int
}

// Match says what optimisation has left of a SourceBlock.
type Match int

// The kinds of Match.
const (
	// Lost is a block that became a conditional move, was jumped around, or had no code.
	Lost Match = iota
	// Dead is one that the compiler has proved never to run.
	Dead
	// Kept is one that runs once each time that its Head does, but for calls that stop between them.
	Kept
	matches
)

// A Mark is something to count.
type Mark struct {
	Kind MarkKind
	// Of is a site, or for an InlinedCall a copy.
	Of int
}

// MarkKind says what begins at a Mark.
type MarkKind int

// The kinds of Mark.
const (
	Line MarkKind = iota
	InlinedCall
	Iteration
	markKinds
)

// A Branch is an edge of the source graph that leads from a site to another line.
type Branch struct {
	Site int
	// Line is 0 for leaving the copy.
	Line int
	// Edge indexes the Next of Block.
	Block, Edge int
}

// Counters returns how many the function has.
func (f *Function) Counters() (n int) {
	for i := range f.Blocks {
		n = max(n, f.Blocks[i].Counter)
	}
	return n
}

// Vertices returns how many the graph of Blocks has.
func (f *Function) Vertices() (n int) {
	for i := range f.Blocks {
		n = max(n, f.Blocks[i].From+1, f.Blocks[i].To+1)
	}
	return n
}
