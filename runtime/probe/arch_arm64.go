//go:build latecc

package runtime

// lateccProbeInstructions run in a call that is only counted.
const lateccProbeInstructions = 10

// Every function has exit probes here.
func lateccReturnsToTimingFrame(uintptr) bool { return false }

// lateccReturnSlack is taken from a callee's entry SP to make it lower than
// its caller's SP. That gives the caller's frame pointer.
const lateccReturnSlack = 8

// lateccIsFrameOf reports whether fp is the frame pointer of the call that began at sp. Here
// it is at the frame's bottom, and the caller's at its top.
func lateccIsFrameOf(fp, sp uintptr) bool {
	return *(*uintptr)(lateccPointer(fp)) == sp-lateccReturnSlack
}

// lateccCellOrigin is what the offsets in probes count from. No relocation puts
// an offset into an instruction, so they hold a cell's whole address.
//
//go:nosplit
func lateccCellOrigin() uintptr { return 0 }

// The architecture gives its counter one rate on all cores.
func lateccCounterIsInvariant() bool { return true }

// There is no segment register here: probes load the table from the g.

func lateccInitSegment() {}

//go:nosplit
func lateccSetSegment(uintptr) {}

const lateccSegmentInstructions, lateccUsesSegment, lateccLacksSegment = false, false, false

func lateccReadGS() uintptr { return 0 }

//go:nosplit
func lateccLeftC(*m) {}
