package codediff

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
)

func init() { architectures[elf.EM_AARCH64] = arm64{} }

// arm64 gives an instruction's form as its word in hexadecimal, without the bits of an address.
type arm64 struct{}

// A field is the bits of an instruction that hold a signed number.
type field struct{ shift, width uint }

func (f field) of(word uint32) uint64 {
	return uint64(int64(word) << (64 - f.shift - f.width) >> (64 - f.width))
}

func (f field) clear(word uint32) uint32 { return word &^ ((1<<f.width - 1) << f.shift) }

// branchField returns where a branch keeps its distance, in words.
func branchField(word uint32) (distance field, branches bool) {
	switch {
	case word&0x7c000000 == 0x14000000: // B, BL
		return field{0, 26}, true
	case word&0xff000010 == 0x54000000, word&0x7e000000 == 0x34000000: // B.cond, CBZ, CBNZ
		return field{5, 19}, true
	case word&0x7e000000 == 0x36000000: // TBZ, TBNZ
		return field{5, 14}, true
	}
	return field{}, false
}

func wordForm(word uint32) string { return fmt.Sprintf("%08x", word) }

func (arm64) decode(code []byte, pc uint64) []instruction {
	const noOperation, undefined = 0xd503201f, 0
	body := make([]instruction, len(code)/4)
	wordAt := func(i int) uint32 { return binary.LittleEndian.Uint32(code[4*i:]) }
	for i := range body {
		in, word := &body[i], wordAt(i)
		if in.pc = pc + uint64(4*i); in.form != "" {
			continue // an earlier instruction has claimed it
		}
		in.form, in.ignored = wordForm(word), word == noOperation || word == undefined
		switch distance, branches := branchField(word); {
		case branches:
			in.form, in.address = wordForm(distance.clear(word)), in.pc+4*distance.of(word)
			if in.form == armCall {
				in.form = "CALL"
			}
		case word&0x1f000000 == 0x10000000: // ADR, ADRP
			high, low := field{5, 19}, field{29, 2}
			distance := high.of(word)<<2 | low.of(word)&3
			in.form, in.address = wordForm(low.clear(high.clear(word))), in.pc+distance
			if word>>31 == 1 {
				in.address = in.pc&^0xfff + distance<<12
				if i+1 < len(body) {
					completeAddress(in, &body[i+1], wordAt(i+1))
				}
			}
		case word&0x3b000000 == 0x18000000: // LDR from the pool of constants, which follows the code
			distance := field{5, 19}
			first, words := i+int(distance.of(word)), 1<<(word>>30)
			if first <= i || first+words > len(body) {
				continue
			}
			in.form = wordForm(distance.clear(word))
			for j := first; j < first+words; j++ {
				in.form += wordForm(wordAt(j))
				body[j].form, body[j].ignored = "constant", true
			}
		}
	}
	joinBlockLoads(body)
	return body
}

// joinBlockLoads leaves an address only to the first step of a load of many
// words. The others point into the middle of data, where it cannot be named.
func joinBlockLoads(body []instruction) {
	const (
		page   = "9000001b" // ADRP, R27
		offset = "9100037b" // ADD, R27
		step   = 3          // those two and an LDP
	)
	for i := len(body) - 2; i >= step; i-- {
		before := body[i-step:]
		if body[i].form == page && before[0].form == page && before[1].form == offset && body[i].address == before[0].address+16 {
			body[i].form, body[i].address, body[i+1].address = "the next 16 bytes", 0, 0
		}
	}
}

// completeAddress joins an ADRP and the instruction that adds the place in the page.
func completeAddress(page, next *instruction, word uint32) {
	var scale uint32
	switch {
	case word&0xffc00000 == 0x91000000: // ADD
	case word&0x3b000000 == 0x39000000: // a load or store, which counts in its own size
		scale = word >> 30
	default:
		return
	}
	offset := field{10, 12}
	page.address += offset.of(word) & 0xfff << scale
	next.form, next.address = wordForm(offset.clear(word)), page.address
}

const (
	armCall   = "94000000" // BL
	armJump   = "14000000" // B
	armReturn = "d65f03c0"

	armCellPage    = "90000013" // ADRP cell, R19
	armCellOffset  = "91000273" // ADD cell, R19
	armLoadTable   = "f940e794" // MOVD 456(g), R20
	armLoadCount   = "b8736a95" // MOVWU (R20)(R19), R21
	armCountDown   = "710006b5" // SUBSW $1, R21
	armStoreCount  = "b8336a95" // MOVW R21, (R20)(R19)
	armIfNegative  = "54000004" // BMI
	armNameBack    = "10000014" // ADR back, R20
	armLoadTimedSP = "f940eb93" // MOVD 464(g), R19
	armCompareSP   = "eb3363ff" // CMP R19, RSP
	armIfEqual     = "54000000" // BEQ
)

func (a arm64) markProbes(body []instruction) (probed bool) {
	var probes []*instruction
	for i := range body {
		c := cursor{body: body, next: i}
		entry := !probed && body[i].form == armCellPage && a.takeEntry(&c)
		if entry || probed && body[i].form == armLoadTimedSP && a.takeExit(&c) {
			probes, probed = append(probes, c.read...), true
		}
	}
	// Only now, since exits share their stub.
	for _, in := range probes {
		in.ignored = true
	}
	return probed
}

// takeForms returns the last of some instructions, or nil unless they have these forms.
func (c *cursor) takeForms(forms ...string) (last *instruction) {
	for _, form := range forms {
		if last = c.take(); last.form != form {
			return nil
		}
	}
	return last
}

func (arm64) takeEntry(c *cursor) bool {
	branch := c.takeForms(armCellPage, armCellOffset, armLoadTable, armLoadCount, armCountDown, armStoreCount, armIfNegative)
	rest := c.peek()
	if branch == nil || !c.follow(branch) {
		return false
	}
	name, jump, back := c.take(), c.take(), c.take()
	return name.form == armNameBack && name.address == back.pc && jump.form == armJump && jump.reaches("lateccEnter") &&
		back.form == armJump && c.follow(back) && c.peek() == rest
}

func (arm64) takeExit(c *cursor) bool {
	branch := c.takeForms(armLoadTimedSP, armCompareSP, armIfEqual)
	if branch == nil || c.peek().form != armReturn || !c.follow(branch) {
		return false
	}
	jump := c.take()
	return jump.form == armJump && jump.reaches("lateccLeave")
}
