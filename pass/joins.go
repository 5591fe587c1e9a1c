//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/obj/x86"
)

// An interrupt arrives after the instruction that took the time, so a sample belongs to
// the instruction before it. That is the one at the address before, except at a join:
// a place that a branch leads to. The probe table shows joins by changing between two
// negative values.

func (fn *function) markJoins() {
	joins := fn.joins()
	outside, inProbe := int64(-1), false
	for before := fn.sym.Func().Text; before.Link != nil; {
		p := before.Link
		if p.As == obj.APCDATA && p.From.Offset == probeTable {
			if inProbe = p.To.Offset >= 0; !inProbe {
				p.To.Offset = outside
			}
		} else if joins[p] && !inProbe {
			outside = -3 - outside
			fn.after(before).table(probeTable, outside)
		}
		before = p
	}
}

// joins leaves out the way into a loop, which is rare beside the way round it.
func (fn *function) joins() map[*obj.Prog]bool {
	var code []*obj.Prog
	// place is the index in code of the instruction that a Prog is, or comes just before.
	place := map[*obj.Prog]int{}
	for p := fn.sym.Func().Text; p != nil; p = p.Link {
		if place[p] = len(code); emitsCode(p) {
			code = append(code, p)
		}
	}
	// loopEnd has, for the top of each loop, its last branch back.
	loopEnd := map[int]int{}
	for from, p := range code {
		if target := p.To.Target(); target != nil && place[target] <= from {
			loopEnd[place[target]] = from
		}
	}
	joins := map[*obj.Prog]bool{}
	add := func(at int) {
		if at < len(code) {
			joins[code[at]] = true
		}
	}
	for from, p := range code {
		if target := p.To.Target(); target != nil && (p.As != obj.AJMP || place[target] <= from || loopEnd[from+1] < place[target]) {
			add(place[target])
		}
		// An interrupt comes in the middle of a repeated instruction.
		if p.As == x86.AREP {
			add(from)
		}
		if p.As == obj.AJMP || p.As == obj.ARET {
			add(from + 1)
		}
	}
	for _, table := range fn.sym.Func().JumpTables {
		for _, target := range table.Targets {
			add(place[target])
		}
	}
	return joins
}
