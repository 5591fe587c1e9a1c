//go:build latecc

package runtime

import "unsafe"

// LateccCell is a countdown, driven as the probes drive it.
type LateccCell struct{ cell lateccCell }

func (c *LateccCell) Call() (slow bool) {
	c.cell.Countdown--
	return c.cell.Countdown < 0
}

func (c *LateccCell) Refill(period uint32) { c.cell.refill(period) }

func (c *LateccCell) Calls() uint32 { return c.cell.Calls() }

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
	var ref lateccRef
	systemstack(func() {
		lateccHelp(func() {
			lateccWork.supply()
			lateccWork.newSite(lateccCodeOf(pc))
			ref = lateccFile.header.Sites
		})
	})
	site := (*lateccSite)(lateccAt(ref))
	for _, frame := range unsafe.Slice((*lateccFrame)(unsafe.Add(unsafe.Pointer(site), unsafe.Sizeof(*site))), site.Depth) {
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
	var ref lateccRef
	systemstack(func() { ref = lateccClaim(uintptr(words)*8, lateccRefUnit) })
	if ref == 0 {
		return nil
	}
	return unsafe.Slice((*uint64)(lateccAt(ref)), words)
}
