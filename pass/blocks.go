//go:build latecc

package main

import (
	"cmd/compile/internal/base"
	"cmd/compile/internal/ssa"
	"cmd/compile/internal/ssagen"
	"cmd/internal/obj"
	"cmd/internal/objabi"
	"encoding/binary"
	"fmt"
	"internal/abi"
	"os"
	"slices"
	"strings"
	"sync"
)

// With -blocks a function gets counters, which are more words of its cell, and a map of
// its blocks. The runtime copies the map into the recording at the function's first call.

// The runtime finds these among a function's FUNCDATA. Each starts with its length.
const (
	blockMapData = abi.FUNCDATA_WrapInfo + 1 + iota
	// uncountedData names, a line each, what runs in a function that has no counters.
	uncountedData
)

// A counterBackEnd knows where one architecture's code can take a counter.
type counterBackEnd interface {
	// instructionsIn counts those of an assembled Prog, and those that pad the code after it.
	instructionsIn(p *obj.Prog) (own, padding int)
	// countsBeforeStackCheck says where the entry probe is.
	countsBeforeStackCheck() bool
	// filler is a byte that traps, for after a function's end.
	filler() byte
	// retries reports whether a jump is part of an atomic operation, which nothing may come into.
	retries(p *obj.Prog) bool
	// counterPlaces returns, for each block, the instruction that its counter would go before.
	counterPlaces(blocks []*machineBlock) []counterPlace
	// emitCounter adds one to the word at an offset in the cell, and returns the instruction that stores it.
	emitCounter(e *emitter, at counterPlace, offset int64) *obj.Prog
}

type counterPlace struct {
	before *obj.Prog
	// keepFlags asks for a slower counter, as the flags are live throughout the block.
	keepFlags bool
	// preemptible is how the code there is marked.
	preemptible bool
}

// A countedFunction is what -blocks knows about one function being compiled.
type countedFunction struct {
	*tracker
	inlinable   bool
	frequencies []float64
	emitted     []*emittedBlock
	// assembled run once the instructions have addresses.
	assembled []func()
}

// counted maps a function's *obj.LSym to its *countedFunction.
var counted sync.Map

func countedOf(sym *obj.LSym) *countedFunction {
	found, _ := counted.Load(sym)
	c, _ := found.(*countedFunction)
	return c
}

// watchBlocks follows each function from its first SSA to its instructions.
func watchBlocks(info *ssagen.ArchInfo, cfg *config) {
	if os.Getenv("LATECC_PASS_BLOCKS") == "" {
		return
	}
	ssa.LateccWatchPasses(func(f *ssa.Func, name string, run func(*ssa.Func)) {
		source := f.Frontend().Func()
		if name == "number lines" && !partOfRuntime(base.Ctxt.Pkgpath) && !partOfRuntime(source.Sym().Pkg.Path) {
			counted.Store(source.LSym, &countedFunction{tracker: newTracker(newSourceGraph(f, cfg)), inlinable: source.Inl != nil})
		}
		if c := countedOf(source.LSym); c != nil {
			c.watch(f, name, run)
		} else {
			run(f)
		}
	})
	markMoves, genBlock := info.SSAMarkMoves, info.SSAGenBlock
	info.SSAMarkMoves = func(s *ssagen.State, b *ssa.Block) {
		if c := countedOf(b.Func.Frontend().Func().LSym); c != nil {
			if c.frequencies == nil {
				c.frequencies = guessFrequencies(b.Func)
				c.buryUnreachable(b.Func)
			}
			c.emitted = append(c.emitted, newEmittedBlock(b, s.Pc(), c.frequencies[b.ID], c.groups[b]))
		}
		markMoves(s, b)
	}
	info.SSAGenBlock = func(s *ssagen.State, b, next *ssa.Block) {
		genBlock(s, b, next)
		if c := countedOf(b.Func.Frontend().Func().LSym); c != nil {
			c.emitted[len(c.emitted)-1].end = s.Pc()
		}
	}
}

// returnsTwice runs on in a child process that shares the counters, so its flow is not conserved.
const returnsTwice = "syscall.forkAndExecInChild1"

// takeCounted gives fn what is known of its blocks. A wrapper then gets probes even if no
// instruction has the position of what is inlined into it.
func (fn *function) takeCounted() {
	if found, ok := counted.LoadAndDelete(fn.sym); ok {
		if fn.counted = found.(*countedFunction); fn.wrapped == nil && len(fn.counted.inlined) > 0 {
			fn.wrapped = fn.counted.inlined[0]
		}
	}
}

// insertCounters runs after the stock Preprocess, before any probe is in. A function
// without a cell gets none.
func (fn *function) insertCounters(target counterBackEnd) {
	c := fn.counted
	if c == nil {
		return
	}
	if fn.cell == nil || fn.sym.Name == returnsTwice {
		c.listUncounted(fn)
		return
	}
	plain, plainSize := fn.assemblePlain()
	graph := newMachineGraph(fn, c.emitted, func(p *obj.Prog) bool { return hasBytes(plain[p], target) }, target)
	c.Copies[0].Name, c.Copies[0].Wrapper = originalName(fn.sym.Name), fn.sym.Wrapper()
	c.CountsBeforeStackCheck = target.countsBeforeStackCheck()
	firstOfRun := c.describe(graph, plain, target)

	places, costs := target.counterPlaces(graph.blocks), make([]float64, len(graph.blocks))
	for i, b := range graph.blocks {
		costs[i] = counterCost(b, places[i])
	}
	c.PlaceCounters(graph.jumps(), costs)
	fn.cell.Size += cellSize * int64(c.Counters())

	unsafe, moved, stores := fn.unsafePoints(), map[*obj.Prog]*obj.Prog{}, make([]*obj.Prog, len(c.Blocks))
	for i, b := range c.Blocks {
		if b.Counter == 0 {
			continue
		}
		at := places[i]
		if b.Returns {
			at = counterPlace{before: graph.blocks[i].last()} // so that a call in any callee is still open
		}
		at.preemptible = !unsafe[at.before]
		e, end := fn.before(at.before)
		e.startProbe()
		stores[i] = target.emitCounter(e, at, cellSize*int64(b.Counter))
		e.endProbe()
		moved[at.before] = end()
	}

	data := fn.addData(blockMapData)
	c.assembled = append(c.assembled, func() {
		if c.End = int(fn.sym.Size); graph.end != nil {
			c.End = int(graph.end.Pc)
		}
		for i := range c.Blocks {
			for j, p := range firstOfRun[i] {
				if moved[p] != nil {
					p = moved[p]
				}
				c.Blocks[i].Runs[j].Offset = int(p.Pc)
			}
			if stores[i] != nil {
				c.Blocks[i].CounterOffset = int(stores[i].Pc)
			}
		}
		setData(data, c.Encode())
		if fn.hasCopies() {
			// As for the probes, but with room for a counter in every few instructions.
			fn.fillTo(4*plainSize+256, target.filler())
		}
	})
}

// hasBytes takes an assembled Prog. A prefix has bytes, but is no instruction.
func hasBytes(p *obj.Prog, target counterBackEnd) bool {
	own, _ := target.instructionsIn(p)
	return own > 0 || p.Isize > 0
}

// finishCounters runs after the function is assembled.
func (fn *function) finishCounters() {
	if fn.counted != nil {
		for _, finish := range fn.counted.assembled {
			finish()
		}
	}
}

func counterCost(b *machineBlock, at counterPlace) float64 {
	switch {
	case b.of == nil:
		return 0
	case at.keepFlags:
		return 3 * b.of.frequency
	case len(b.code) == 1 && b.last().As == obj.AJMP && !b.first:
		return b.of.frequency / 2 // one way of its block's test
	}
	return b.of.frequency
}

// unsafePoints returns the instructions at which a goroutine may not be preempted.
func (fn *function) unsafePoints() map[*obj.Prog]bool {
	points, unsafe := map[*obj.Prog]bool{}, false
	for p := fn.sym.Func().Text; p != nil; p = p.Link {
		if p.As == obj.APCDATA && p.From.Offset == abi.PCDATA_UnsafePoint {
			unsafe = p.To.Offset != abi.UnsafePointSafe
		} else if unsafe {
			points[p] = true
		}
	}
	return points
}

// withoutPreemption emits instructions that must all run on one P.
func (at counterPlace) withoutPreemption(e *emitter, emit func()) {
	if at.preemptible {
		e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointUnsafe)
		defer e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointSafe)
	}
	emit()
}

// listUncounted tells the reader which functions' lines and inlined calls lack a part.
func (c *countedFunction) listUncounted(fn *function) {
	var names []string
	if c.inlinable && !fn.sym.Wrapper() && c.config.selects(fn.definedIn) {
		names = append(names, originalName(fn.sym.Name))
	}
	for _, inlined := range c.Copies[1:] {
		if !inlined.Unprobed && !inlined.Wrapper {
			names = append(names, inlined.Name)
		}
	}
	if slices.Sort(names); len(names) > 0 {
		setData(fn.addData(uncountedData), []byte(strings.Join(slices.Compact(names), "\n")+"\n"))
	}
}

// addData gives the function one more FUNCDATA, which goes with this copy of it.
func (fn *function) addData(index int64) *obj.LSym {
	data := fn.ctxt.LookupInit(fmt.Sprintf("go:latecc.data%d.%v.%s", index, fn.sym.ABI(), fn.sym.Name), func(data *obj.LSym) {
		data.Type = objabi.SRODATA
		data.Set(obj.AttrLocal|obj.AttrStatic, true)
		fn.ctxt.LateccDefine(data)
	})
	fn.after(fn.firstOfBody()).emit(obj.AFUNCDATA, constant(index), obj.Addr{Type: obj.TYPE_MEM, Name: obj.NAME_EXTERN, Sym: data})
	return data
}

func setData(data *obj.LSym, content []byte) {
	data.P = append(binary.LittleEndian.AppendUint32(nil, uint32(len(content))), content...)
	data.Size = int64(len(data.P))
}
