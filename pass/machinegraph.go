//go:build latecc

package main

import (
	"cmd/compile/internal/blockmap"
	"cmd/compile/internal/ssa"
	"cmd/internal/obj"
	"maps"
	"slices"
)

// Counters go on the graph of the instructions, and not of the SSA. Some values become
// loops, a block can end with two jumps, and the assembler leads jumps past other jumps.

// An emittedBlock is what the code generator made of one SSA block.
type emittedBlock struct {
	// start and end are the first instruction and the one after the last.
	start, end *obj.Prog
	frequency  float64
	exits      bool // it ends with a call that does not return
	loops      bool // it is its own successor
	group      *group
	isHead     bool
}

// A machineBlock is instructions that run one after the other.
type machineBlock struct {
	// code leaves out what has no bytes. Only the entry may have none.
	code []*obj.Prog
	next []int
	of   *emittedBlock // nil for the code at which a recovered call goes on
	// first says that it runs once each time that its SSA block does.
	first bool
}

func (b *machineBlock) last() *obj.Prog {
	if len(b.code) == 0 {
		return &obj.Prog{}
	}
	return b.code[len(b.code)-1]
}

type machineGraph struct {
	blocks []*machineBlock
	// end is where the code that grows the stack starts, or nil. That is in no block.
	end      *obj.Prog
	jumpedTo map[*obj.Prog]bool
}

func (g *machineGraph) jumps() (all []blockmap.Jump) {
	for i, b := range g.blocks {
		for _, next := range b.next {
			all = append(all, blockmap.Jump{From: i, To: next})
		}
	}
	return all
}

// targetsOfJumps returns where each jump of the body can go, besides on, and the end of the body.
// The stack check counts as straight code.
func targetsOfJumps(fn *function, body *obj.Prog, target counterBackEnd) (targets map[*obj.Prog][]*obj.Prog, end *obj.Prog) {
	targets = map[*obj.Prog][]*obj.Prog{}
	p, tables := fn.sym.Func().Text, fn.sym.Func().JumpTables
	var growth []*obj.Prog
	for ; p != body; p = p.Link {
		growth = append(growth, p.To.Target())
	}
	for ; p != nil && !slices.Contains(growth, p); p = p.Link {
		switch {
		case p.To.Target() != nil && !target.retries(p):
			targets[p] = []*obj.Prog{p.To.Target()}
		case p.As == obj.AJMP:
			targets[p], tables = tables[0].Targets, tables[1:]
		}
	}
	return targets, p
}

func newMachineGraph(fn *function, emitted []*emittedBlock, hasBytes func(*obj.Prog) bool, target counterBackEnd) *machineGraph {
	targets, end := targetsOfJumps(fn, emitted[0].start, target)
	leaders, starts, unreached := map[*obj.Prog]bool{}, map[*obj.Prog]*emittedBlock{}, map[*obj.Prog]bool{}
	for _, all := range targets {
		for _, p := range all {
			leaders[p] = true
		}
	}
	jumpedTo := maps.Clone(leaders)
	for _, b := range emitted[1:] {
		if b.start != b.end {
			starts[b.start], leaders[b.start] = b, true
		}
	}
	for _, b := range emitted {
		unreached[b.end] = unreached[b.end] || b.exits
	}

	// What has no bytes belongs to the block that follows it.
	current := &machineBlock{of: emitted[0], first: true}
	g := &machineGraph{blocks: []*machineBlock{current}, end: end, jumpedTo: jumpedTo}
	blockAt, goesOn, ended := map[*obj.Prog]int{}, true, false
	for p := fn.sym.Func().Text; p != end; p = p.Link {
		goesOn = goesOn && !unreached[p]
		if (ended || leaders[p] || unreached[p]) && (len(current.code) > 0 || len(g.blocks) == 1) {
			if goesOn {
				current.next = append(current.next, len(g.blocks))
			}
			current = &machineBlock{of: current.of}
			g.blocks, goesOn, ended = append(g.blocks, current), true, false
		}
		if p == emitted[len(emitted)-1].end {
			current.of = nil
		}
		if b := starts[p]; b != nil {
			current.of, current.first = b, p.As != obj.AJMP
		}
		if blockAt[p] = len(g.blocks) - 1; hasBytes(p) {
			current.code = append(current.code, p)
			goesOn = p.As != obj.AJMP && p.As != obj.ARET
			ended = !goesOn || targets[p] != nil
		}
	}
	if len(current.code) == 0 && len(g.blocks) > 1 {
		g.blocks = g.blocks[:len(g.blocks)-1]
	}
	for _, b := range g.blocks {
		for _, p := range targets[b.last()] {
			b.next = append(b.next, blockAt[p])
		}
		b.next = slices.DeleteFunc(b.next, func(next int) bool { return next == len(g.blocks) })
		for _, next := range b.next {
			if to := g.blocks[next]; to.of != nil && to.of == b.of && !to.of.loops {
				to.first = false // a value that loops starts the block
			}
		}
	}
	return g
}

func newEmittedBlock(b *ssa.Block, start *obj.Prog, frequency float64, g *group) *emittedBlock {
	return &emittedBlock{
		start: start, frequency: frequency, exits: b.Kind == ssa.BlockExit, group: g, isHead: g != nil && g.head == b,
		loops: slices.ContainsFunc(b.Succs, func(e ssa.Edge) bool { return e.Block() == b }),
	}
}
