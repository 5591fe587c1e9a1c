//go:build latecc

package runtime

import "unsafe"

// LateccCell is a countdown, driven as the probes drive it.
type LateccCell struct{ cell lateccCell }

func (c *LateccCell) Call() (slow bool) {
	c.cell.Countdown--
	return c.cell.Countdown < 0
}

func (c *LateccCell) Refill(period uint32) (laps int64) { return c.cell.refill(period) }

// Skip makes calls that take no slow path.
func (c *LateccCell) Skip(calls uint32) { c.cell.Countdown -= int32(calls) }

func (c *LateccCell) Calls() uint32 { return c.cell.calls() }

// LateccTree is one search tree in the recording.
type LateccTree struct{ root lateccRef }

func (t *LateccTree) Find(key uint64) uint32 { return uint32(lateccFind(&t.root, key)) }

func (t *LateccTree) Insert(key uint64) uint32 {
	return uint32(lateccInsert(&t.root, key, lateccAllocate(unsafe.Sizeof(lateccLink{}), lateccRefUnit, lateccDetail)))
}

// A LateccFrame is a function and a line of it.
type LateccFrame struct {
	Function, File string
	Line           int32
}

// LateccRandomPC returns a place in the binary's code.
func LateccRandomPC(random uintptr) uintptr {
	return firstmoduledata.minpc + random%(firstmoduledata.maxpc-firstmoduledata.minpc)
}

// LateccNames returns the frames at pc as the recording has them, and as the runtime's own reader gives them.
func LateccNames(pc uintptr) (recorded, stock []LateccFrame) {
	f := findfunc(pc)
	// Between functions is padding, which has no line.
	if line, _ := pcvalue(f, f.pcln, pc, false); line < 0 {
		return nil, nil
	}
	for _, frame := range (*lateccSite)(lateccAt(lateccSiteAt(pc, lateccDetail))).frames() {
		symbol := (*lateccSymbol)(lateccAt(frame.Symbol))
		name := symbol.Name
		if symbol.LinkName != 0 {
			name = symbol.LinkName
		}
		recorded = append(recorded, LateccFrame{lateccTextAt(name), lateccTextAt(frame.File), frame.Line})
	}
	for u, frame := newInlineUnwinder(f, pc); frame.valid(); frame = u.next(frame) {
		file, line := u.fileLine(frame)
		stock = append(stock, LateccFrame{u.srcFunc(frame).name(), file, int32(line)})
	}
	return recorded, stock
}

// LateccClaim takes room in the recording.
func LateccClaim(words int) []uint64 {
	return unsafe.Slice((*uint64)(lateccAt(lateccAllocate(uintptr(words)*8, lateccRefUnit, lateccDetail))), words)
}

// LateccFold returns the context of a stack, and its PCs, all outermost first.
func LateccFold(pcs []uintptr) (context uint32, kept []uintptr) {
	ref := lateccRoots.contexts
	for _, pc := range pcs {
		ref = lateccChild(ref, pc, true, lateccDetail)
	}
	for node := lateccNodeAt(ref); node.Parent != 0; node = lateccNodeAt(node.Parent) {
		kept = append([]uintptr{uintptr(node.Link.Key)}, kept...)
	}
	return uint32(ref), kept
}

// A LateccPolicy is auto mode with budgets of its own, and one function's evidence at a time.
type LateccPolicy struct {
	Main, Serving bool
	spent         [lateccBudgetKinds]float64
}

// Terms returns those of the budget that pays for short calls.
func (p *LateccPolicy) Terms() (share float64, reserve int64) {
	terms := lateccTerms[lateccEvidence{main: p.Main}.budget(p.Serving)]
	return terms.share, terms.reserve
}

func (p *LateccPolicy) Earn(cpu float64) {
	for kind := range p.spent {
		p.spent[kind] = max(p.spent[kind]-cpu*lateccTerms[kind].share, 0)
	}
}

// Timed says whether the next call is timed, and if so pays for it.
func (p *LateccPolicy) Timed(now bool, calls, nanoseconds uint64, cost float64) bool {
	e := lateccEvidence{p.Main, calls, nanoseconds}
	kind := e.budget(p.Serving)
	health := 1 - p.spent[kind]/float64(lateccTerms[kind].reserve)
	timed := now && e.staysTimed(health) || !now && e.becomesTimed(health)
	if calls == 0 {
		timed = lateccStartsTimed(health)
	}
	if timed {
		p.spent[kind] += cost
	}
	return timed
}

// LateccDraws returns the weights of the draws among a function's calls.
func LateccDraws(calls uint64, health float64, random func() uint32) (weights []uint32) {
	for period := lateccPeriod(0).next(health); ; period = period.next(health) {
		weight := period.draw(random())
		if uint64(weight) > calls {
			return weights
		}
		weights, calls = append(weights, weight), calls-uint64(weight)
	}
}

var LateccIsWithin = lateccIsWithin

var LateccIntervalAfter = lateccIntervalAfter
