package codediff

import (
	"debug/elf"
	"encoding/binary"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

func init() { architectures[elf.EM_X86_64] = x86{} }

type x86 struct{}

func (x86) decode(code []byte, pc uint64) (body []instruction) {
	for len(code) > 0 {
		decoded, ok := decodeExtension(code)
		if !ok {
			var err error
			if decoded, err = x86asm.Decode(code, 64); err != nil {
				decoded = x86asm.Inst{Len: 1} // compared as it is
			}
		}
		raw := code[:decoded.Len]
		in := instruction{pc: pc, form: string(raw), ignored: decoded.Op == x86asm.NOP}
		code, pc = code[len(raw):], pc+uint64(len(raw))
		if distance, branches := decoded.Args[0].(x86asm.Rel); branches {
			in.form, in.address = decoded.Op.String(), pc+uint64(distance)
		} else if at := decoded.PCRelOff; decoded.PCRel == 4 {
			in.form, in.address = string(raw[:at])+string(raw[at+4:]), pc+uint64(int32(binary.LittleEndian.Uint32(raw[at:])))
		}
		body = append(body, in)
	}
	const breakpoint = "\xcc"
	for i := len(body) - 1; i >= 0 && (body[i].form == breakpoint || body[i].ignored); i-- {
		body[i].ignored = true
	}
	return body
}

// decodeExtension finds the length and the address of an instruction with a VEX or
// EVEX prefix or a three-byte opcode. x86asm knows only some, but all have one shape.
func decodeExtension(code []byte) (in x86asm.Inst, ok bool) {
	var b [24]byte
	copy(b[:], code)
	var opcode int
	var table byte
	switch b[0] {
	case 0xc5:
		opcode, table = 2, 1
	case 0xc4:
		opcode, table = 3, b[1]&0x1f
	case 0x62:
		opcode, table = 4, b[1]&7
	default:
		if b[opcode] == 0x66 || b[opcode] == 0xf2 || b[opcode] == 0xf3 {
			opcode++
		}
		if b[opcode]&0xf0 == 0x40 {
			opcode++
		}
		if table = map38And3A(b[opcode], b[opcode+1]); table == 0 {
			return in, false
		}
		opcode += 2
	}
	const zeroUpper = 0x77
	if in.Len = opcode + 1; table == 1 && b[opcode] == zeroUpper {
		return in, in.Len <= len(code)
	}
	mode, base := b[in.Len]>>6, b[in.Len]&7
	in.Len++
	if mode == 0 && base == 5 {
		in.PCRel, in.PCRelOff = 4, in.Len
	} else if mode != 3 && base == 4 {
		base = b[in.Len] & 7
		in.Len++
	}
	if mode == 1 {
		in.Len++
	} else if mode == 2 || mode == 0 && base == 5 {
		in.Len += 4
	}
	const withImmediate = "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"
	if table == 3 || table == 1 && strings.IndexByte(withImmediate, b[opcode]) >= 0 {
		in.Len++
	}
	return in, in.Len <= len(code)
}

// map38And3A numbers the three-byte opcode tables as VEX does.
func map38And3A(first, second byte) byte {
	switch {
	case first == 0x0f && second == 0x38:
		return 2
	case first == 0x0f && second == 0x3a:
		return 3
	}
	return 0
}

// The probes' encodings. A cell's four bytes follow countDown.
const (
	countDown   = "\x65\xff\x0c\x25"             // DECL cell(GS)
	nameBody    = "\x4c\x8d\x25"                 // LEAQ body(PC), R12
	compareSP   = "\x49\x3b\xa6\xd0\x01\x00\x00" // CMPQ SP, 464(R14)
	plainReturn = "\xc3"

	// A -portable build has these for countDown.
	loadTable    = "\x4d\x8b\xae\xc8\x01\x00\x00" // MOVQ 456(R14), R13
	countDownR13 = "\x41\xff\x8d"                 // DECL cell(R13)
)

func (x86) markProbes(body []instruction) (probed bool) {
	var probes []*instruction
	for i := range body {
		c := cursor{body: body, next: i}
		if !probed && c.takeCount() && c.takeEntry() {
			probes, probed = append(probes, c.read...), true
		} else if body[i].form == compareSP && probed && c.takeExit() {
			probes = append(probes, c.read...)
		}
	}
	// Only now, since exits share their stub.
	for _, in := range probes {
		in.ignored = true
	}
	return probed
}

func (c *cursor) takeCount() bool {
	first := c.take().form
	return strings.HasPrefix(first, countDown) || first == loadTable && strings.HasPrefix(c.take().form, countDownR13)
}

func (c *cursor) takeEntry() bool {
	branch := c.take()
	body := c.next
	if branch.form != "JS" || !c.follow(branch) {
		return false
	}
	name, jump := c.take(), c.take()
	return name.form == nameBody && c.follow(name) && c.next == body &&
		jump.form == "JMP" && (jump.reaches("lateccWrap") || jump.reaches("lateccEnter"))
}

func (c *cursor) takeExit() bool {
	c.take()
	branch := c.take()
	if branch.form != "JE" || c.peek().form != plainReturn || !c.follow(branch) {
		return false
	}
	jump := c.take()
	return jump.form == "JMP" && jump.reaches("lateccLeave")
}
