//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/objabi"
)

const cellSize = 8

// newCell reserves the function's place in the runtime's tables.
//
// The symbol itself is never written. It has the type of a coverage counter
// because the linker gathers those, and only the live ones, in one range that
// the runtime knows. Each P has a copy of that range, so a cell's offset is a
// link-time constant.
func newCell(fn *function) *obj.LSym {
	return fn.ctxt.LookupInit("go:latecc."+fn.sym.Name, func(cell *obj.LSym) {
		cell.Type = objabi.SCOVERAGE_COUNTER
		cell.Size = cellSize
		cell.Set(obj.AttrLocal, true)
		// Whichever copy of a duplicated function the linker keeps, it finds its cell.
		cell.Set(obj.AttrDuplicateOK, fn.sym.DuplicateOK())
		cell.Set(obj.AttrStatic, !fn.sym.DuplicateOK())
		fn.ctxt.LateccDefine(cell)
	})
}
