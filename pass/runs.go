//go:build latecc

package main

import (
	"cmd/compile/internal/blockmap"
	"cmd/internal/obj"
	"slices"
	"strings"
)

// describe fills in the Blocks of the map, but for their counters and offsets, and
// matches the source's blocks with them. It returns the first instruction of each run.
func (c *countedFunction) describe(graph *machineGraph, plain map[*obj.Prog]*obj.Prog, target counterBackEnd) [][]*obj.Prog {
	heads := map[*group]int{}
	for i, b := range graph.blocks {
		if b.first && b.of != nil && b.of.isHead {
			heads[b.of.group] = i
			for _, source := range b.of.group.source {
				c.Source[source].Match, c.Source[source].Head = blockmap.Kept, i
			}
		}
	}
	padding := paddingIn(graph, plain, target)
	c.Blocks = make([]blockmap.Block, len(graph.blocks))
	firstOfRun := make([][]*obj.Prog, len(graph.blocks))
	for i, b := range graph.blocks {
		block := &c.Blocks[i]
		block.Returns, block.Head = b.last().As == obj.ARET, i
		if b.of != nil {
			if head, ok := heads[b.of.group]; ok {
				block.Head = head
			}
		}
		here := func(source int) bool {
			return c.Source[source].Match == blockmap.Kept && c.Source[source].Head == block.Head
		}
		barrier := slices.ContainsFunc(b.code, callsWriteBarrier)
		for _, p := range b.code {
			run := blockmap.Run{Site: c.siteOf(p.Pos), Calls: p.As == obj.ACALL && !callsWriteBarrier(p)}
			if b.of == nil {
				run.Site = 0 // it has the position of whatever came before it
			}
			if run.Calls && p.To.Sym != nil && !strings.HasPrefix(p.To.Sym.Name, "runtime.retpoline") {
				run.Callee = originalName(p.To.Sym.Name)
			}
			if run.Calls || mayFault(p) {
				run.Origin = c.origin(p.Pos, run.Calls, here)
			}
			if n := len(block.Runs); n == 0 || !continues(block.Runs[n-1], run) {
				block.Runs, firstOfRun[i] = append(block.Runs, run), append(firstOfRun[i], p)
			}
			last := &block.Runs[len(block.Runs)-1]
			own, _ := target.instructionsIn(plain[p])
			last.Instructions, last.Incidental = last.Instructions+own+padding[p], last.Incidental+padding[p]
			if barrier {
				last.Incidental += own
			}
			if run.Origin.Known {
				last.Origin = run.Origin
			}
		}
	}
	return firstOfRun
}

// continues reports whether an instruction can join a run. One that may fault ends
// its run, so that a call that stops there has run all of it.
func continues(run, next blockmap.Run) bool {
	return run.Site == next.Site && !run.Calls && !next.Calls && !run.Origin.Known
}

func mayFault(p *obj.Prog) bool {
	indirect := func(a *obj.Addr) bool { return a.Type == obj.TYPE_MEM && a.Name == obj.NAME_NONE }
	return indirect(&p.From) || indirect(&p.To) || len(p.RestArgs) > 0 && indirect(&p.RestArgs[0].Addr)
}

func callsWriteBarrier(p *obj.Prog) bool {
	if p.As != obj.ACALL || p.To.Sym == nil {
		return false
	}
	name := p.To.Sym.Name
	return strings.HasPrefix(name, "runtime.gcWriteBarrier") || name == "runtime.wbMove" || name == "runtime.wbZero"
}

// paddingIn returns the padding of the plain build, by an instruction that runs as often. It
// leaves out what only the untaken way of a test runs on its way into a join, as no block has that count.
func paddingIn(graph *machineGraph, plain map[*obj.Prog]*obj.Prog, target counterBackEnd) map[*obj.Prog]int {
	padding, entries := map[*obj.Prog]int{}, make([]int, len(graph.blocks))
	for _, jump := range graph.jumps() {
		entries[jump.To]++
	}
	for i, b := range graph.blocks {
		for _, p := range b.code {
			// Up to the next instruction, past what has no bytes.
			jumpedTo := false
			for q := p; q != nil && (q == p || !hasBytes(plain[q], target)); q = q.Link {
				_, n := target.instructionsIn(plain[q])
				jumpedTo = jumpedTo || q != p && graph.jumpedTo[q]
				switch goesOn := len(b.next) > 0 && p.As != obj.AJMP; {
				case p != b.last():
					padding[p] += n
				case i+1 == len(graph.blocks):
				case jumpedTo || goesOn && entries[i+1] == 1:
					padding[graph.blocks[i+1].code[0]] += n
				case goesOn && len(b.next) == 1:
					padding[p] += n
				}
			}
		}
	}
	return padding
}
