package codediff

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Calls holds the call instructions of a binary, by the function in the source that makes them.
type Calls struct {
	byCaller map[string][]callSite
	exits    map[*function][]transfer
	// wrapperKind is the runtime's FuncIDWrapper, whose value changes between releases.
	wrapperKind uint8
}

type callSite struct {
	line int
	transfer
}

// A transfer is a call or a jump out of a function.
type transfer struct {
	offset uint64
	jump   bool
	target *function // nil if it is indirect, or goes to C
}

// Evidence says how a binary can make a call.
type Evidence int

// From the weakest.
const (
	NoCall Evidence = iota
	IndirectCall
	DirectCall
)

// assemblyFlag is the runtime's FuncFlagAsm.
const assemblyFlag = 1 << 2

// ReadCalls disassembles the binary at path.
func ReadCalls(path string) (*Calls, error) {
	im, err := load(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the code of %s: %w", path, err)
	}
	c := &Calls{byCaller: map[string][]callSite{}, exits: map[*function][]transfer{}}
	byEntry := map[uint64]*function{}
	for _, f := range im.functions {
		if byEntry[f.entry] = f; f.name == "runtime.deferreturn" {
			c.wrapperKind = f.record.Kind
		}
	}
	for _, f := range im.functions {
		for _, in := range f.disassemble() {
			call, jump, direct := branchOf(im.file.Machine, in)
			if !call && !jump || direct && jump && f.holds(in.address) {
				continue
			}
			t := transfer{offset: in.pc - f.entry, jump: jump}
			if symbol := im.symbolAt(in.address); direct && symbol != nil {
				t.target = byEntry[symbol.Value]
			}
			// In Go code such a jump is a switch.
			if jump && !direct && f.record.Flags&assemblyFlag == 0 && f.record.Kind != c.wrapperKind {
				continue
			}
			c.exits[f] = append(c.exits[f], t)
			for name, line := range c.framesAt(f, t.offset) {
				c.byCaller[name] = append(c.byCaller[name], callSite{line, t})
				break
			}
		}
	}
	return c, nil
}

func branchOf(machine elf.Machine, in instruction) (call, jump, direct bool) {
	if machine == elf.EM_AARCH64 {
		if in.form == "CALL" {
			return true, false, true
		}
		const blr, br, register = 0xd63f0000, 0xd61f0000, 0x3e0
		word, _ := strconv.ParseUint(in.form, 16, 32) // any other form is no branch
		_, direct = branchField(uint32(word))
		return word&^register == blr, direct || word&^register == br, direct
	}
	if in.address != 0 && (in.form == "CALL" || strings.HasPrefix(in.form, "J") && in.form == strings.ToUpper(in.form)) {
		return in.form == "CALL", in.form != "CALL", true
	}
	code := in.form
	if code[0]&0xf0 == 0x40 {
		code = code[1:] // a REX prefix
	}
	if len(code) < 2 || code[0] != 0xff {
		return false, false, false
	}
	return code[1]>>3&7 == 2, code[1]>>3&7 == 4, false
}

// framesAt yields the functions at an instruction, innermost first, with their lines. It
// leaves out wrappers, as profiles do.
func (c *Calls) framesAt(f *function, offset uint64) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		t := f.tables
		for range maxInlining {
			line, index := int(t.valueAt(f.record.Line, offset)), t.valueAt(f.inlineIndex, offset)
			call := f.image.bytes(f.inlineTree+uint64(index)*inlinedCallSize, inlinedCallSize)
			if index < 0 || len(call) < inlinedCallSize {
				_ = f.record.Kind != c.wrapperKind && yield(f.name, line)
				return
			}
			if call[0] != c.wrapperKind && !yield(t.text(t.Names+uint64(binary.LittleEndian.Uint32(call[4:]))), line) {
				return
			}
			offset = uint64(binary.LittleEndian.Uint32(call[8:]))
		}
	}
}

// maxInlining ends a cycle in a damaged tree.
const maxInlining = 1000

// Between says how the function with the symbol caller can call one that isCallee accepts,
// from a line or for 0 from any. The way may lead through wrappers and tail calls.
func (c *Calls) Between(caller string, line int, isCallee func(symbol string) bool) (best Evidence) {
	seen := map[*function]bool{}
	var reach func(*function)
	reach = func(f *function) {
		if f == nil {
			best = max(best, IndirectCall)
			return
		}
		// A probe's calls lead back into its own function.
		if seen[f] || strings.HasPrefix(f.name, "runtime.latecc") && !isCallee(f.name) {
			return
		}
		seen[f] = true
		hidden := f.record.Kind == c.wrapperKind
		if isCallee(f.name) || hidden && c.inlines(f, isCallee) {
			best = DirectCall
		}
		for _, exit := range c.exits[f] {
			if exit.jump || hidden {
				reach(exit.target)
			}
		}
	}
	for _, site := range c.byCaller[caller] {
		if !site.jump && (line == 0 || site.line == line) {
			reach(site.target)
		}
	}
	return best
}

func (c *Calls) inlines(f *function, isCallee func(string) bool) bool {
	for end := range f.tables.values(f.inlineIndex) {
		for name := range c.framesAt(f, end-1) {
			if isCallee(name) {
				return true
			}
		}
	}
	return false
}
