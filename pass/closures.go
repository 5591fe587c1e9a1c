//go:build latecc

package main

import (
	"cmd/compile/internal/base"
	"cmd/compile/internal/ir"
	"cmd/compile/internal/typecheck"
	"cmd/internal/obj"
	"cmd/internal/src"
	"internal/goversion"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// When Go 1.26 inlines a function, it copies the closures in it, and names each copy after
// the function that it was inlined into: lib.F.func1 becomes main.g.F.func7. Neither the
// package nor the number of the original can be told from that. Go 1.27 keeps both, but
// joins them as it would in the function around the copy, as in lib.F.1. So a function that is
// or holds a copy gets a table of the original names, for the runtime to pass on.

// originsData is the FUNCDATA with a line for each copy's name, each followed by one for its original's.
const originsData = uncountedData + 1

// originalName returns the name that a function has where nothing is inlined.
func originalName(symbol string) string {
	symbol = linkName(symbol)
	if original, copied := closureOrigins()[symbol]; copied {
		return original
	}
	return symbol
}

// linkName drops the mark that tells copies apart within Go 1.27's compiler.
func linkName(symbol string) string {
	const length = len("#AAAAAAAAAAA=#")
	if start := strings.Index(symbol, "=#") + len("=#") - length; start >= 0 && symbol[start] == '#' {
		return symbol[:start] + symbol[start+length:]
	}
	return symbol
}

func (fn *function) addOrigins() {
	origins, copies := closureOrigins(), map[string]bool{}
	if len(origins) == 0 {
		return
	}
	note := func(symbol *obj.LSym) {
		if name := linkName(symbol.Name); origins[name] != "" {
			copies[name] = true
		}
	}
	note(fn.sym)
	for p, last := fn.sym.Func().Text, -1; p != nil; p = p.Link {
		if index := inliningIndex(p.Pos); index >= 0 && index != last {
			fn.ctxt.InlTree.AllParents(index, func(call obj.InlinedCall) { note(call.Func) })
			last = index
		}
	}
	var table []byte
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		table = append(table, name+"\n"+origins[name]+"\n"...)
	}
	if len(table) > 0 && fn.firstOfBody() != nil {
		setData(fn.addData(originsData), table)
	}
}

func inliningIndex(pos src.XPos) int { return base.Ctxt.PosTable.Pos(pos).Base().InliningIndex() }

// closureOrigins maps the package's copies to their originals. The back end starts once inlining is over.
var closureOrigins = sync.OnceValue(func() map[string]string {
	n := closureNamer{
		closures: map[string]*closure{}, inlinedBodies: map[int]*closureScope{}, bodies: map[*ir.Func]*closureScope{},
		numbers: map[src.XPos]int{}, origins: map[string]string{},
	}
	if typecheck.Target != nil {
		for _, fn := range typecheck.Target.Funcs {
			if fn.OClosure != nil && fn.ClosureParent != nil && !fn.Wrapper() {
				n.add(fn)
			}
		}
	}
	return n.origins
})

// A closureScope is one reading of a function's body. The compiler reads every body in
// the order of the source, so the nth closure of each reading is the same one.
type closureScope struct {
	owner     string // the function's original name
	inClosure bool
	copied    bool
	// partial says that only the body of a loop was read, so that counting would start too late.
	partial         bool
	literals, loops int
}

type closure struct {
	original string
	copied   bool
	// loopIn is set for the body of a loop over a function, whose closures Go 1.26 counts with those around it.
	loopIn *closureScope
}

type closureNamer struct {
	closures      map[string]*closure // by symbol
	inlinedBodies map[int]*closureScope
	bodies        map[*ir.Func]*closureScope
	numbers       map[src.XPos]int
	origins       map[string]string
}

func (n *closureNamer) add(fn *ir.Func) {
	symbol, scope := ir.LinkFuncName(fn), n.scopeOf(fn)
	c, suffix, counter := &closure{original: linkName(symbol), copied: scope.copied}, ".func", &scope.literals
	if strings.HasSuffix(strings.TrimRight(c.original, "0123456789"), "-range") {
		if suffix, counter = "-range", &scope.loops; goversion.Version <= 26 {
			c.loopIn = scope
		}
	} else if scope.inClosure {
		suffix = "."
	}
	*counter++
	number := *counter
	if scope.partial {
		number = n.numbers[fn.Pos()]
	} else {
		n.numbers[fn.Pos()] = number
	}
	if c.copied && number != 0 {
		c.original = scope.owner + suffix + strconv.Itoa(number)
		if name := linkName(symbol); name != c.original {
			n.origins[name] = c.original
		}
	}
	n.closures[symbol] = c
}

func (n *closureNamer) scopeOf(fn *ir.Func) *closureScope {
	if index := inliningIndex(fn.OClosure.Pos()); index >= 0 {
		if n.inlinedBodies[index] == nil {
			scope := n.newScope(base.Ctxt.InlTree.InlinedFunction(index).Name)
			scope.copied, n.inlinedBodies[index] = true, scope
		}
		return n.inlinedBodies[index]
	}
	parent := ir.LinkFuncName(fn.ClosureParent)
	if c := n.closures[parent]; c != nil && c.loopIn != nil {
		return c.loopIn
	}
	if n.bodies[fn.ClosureParent] == nil {
		n.bodies[fn.ClosureParent] = n.newScope(parent)
	}
	return n.bodies[fn.ClosureParent]
}

func (n *closureNamer) newScope(symbol string) *closureScope {
	switch c := n.closures[symbol]; {
	case c == nil:
		return &closureScope{owner: linkName(symbol)}
	case c.loopIn != nil:
		return &closureScope{owner: c.loopIn.owner, inClosure: c.loopIn.inClosure, partial: true}
	default:
		return &closureScope{owner: c.original, inClosure: true, copied: c.copied}
	}
}
