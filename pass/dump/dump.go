// Package dump is what the compiler tells a reader of a package's code, when it is given Flag:
// the plain build's instructions, and its reasons for what it could not optimise.
//
// The reader imports it. The wrapper also copies it into the compiler, so it may
// import only the standard library.
package dump

// Flag changes nothing in the object file. The go command caches what it prints.
const Flag = "latecc.dump"

// Prefix starts each line of output, of which the rest is a Record in JSON.
const Prefix = "latecc.dump "

// A Record has one of its fields.
type Record struct {
	Function *Function `json:",omitempty"`
	Note     *Note     `json:",omitempty"`
}

// A Function is one that has probes.
type Function struct {
	Symbol string
	// Size is in bytes, with the probes.
	Size int
	// Sites start with the function's first line.
	Sites        []Site
	Instructions []Instruction
}

// A Place is a line of a file.
type Place struct {
	File string
	Line int
}

// A Site is a line of the function, or of a call that is inlined into it.
type Site struct {
	Place
	Function string
	// Caller is the site of that call, or -1.
	Caller int
}

// An Instruction is one of the plain build's, in Go's assembly language.
type Instruction struct {
	Offset int `json:"o"`
	// Probed is its offset with probes, or that of any that come just before it.
	Probed int    `json:"p"`
	Text   string `json:"t"`
	Site   int    `json:"s"`
	Role   Role   `json:"r,omitempty"`
	// Target is the Offset that a Jump or a Branch leads to.
	Target int `json:"j,omitempty"`
	// Callee is that of a DirectCall.
	Callee string `json:"c,omitempty"`
	// Deferred marks a call that a defer statement has put before a return.
	Deferred bool `json:"d,omitempty"`
}

// A Role says what an instruction is for.
type Role int

// The roles.
const (
	Plain Role = iota
	Jump
	Branch
	Return
	DirectCall
	InterfaceCall
	ValueCall
	// Move is part of a copy of memory that calls no function.
	Move
)

// A Note is a decision of the optimiser, in its own words.
type Note struct {
	Kind NoteKind
	Text string
	// At is a line of a compiled function, and then those of the calls that are inlined there.
	At []Place
	// Flow is the way of an address to the heap.
	Flow []Step `json:",omitempty"`
}

// A NoteKind is a code of the compiler's -json log.
type NoteKind string

// The kinds. A note on a function is at its first line.
const (
	Escapes          NoteKind = "escape"
	Copies           NoteKind = "copy"
	CanInline        NoteKind = "canInlineFunction"
	CannotInline     NoteKind = "cannotInlineFunction"
	CannotInlineCall NoteKind = "cannotInlineCall"
)

// A Step is an expression that passes an address on, and how it does, such as "call parameter".
type Step struct {
	Place
	Expression, How string
}
