//go:build latecc

package runtime

import "internal/abi"

// lateccProbeInstructions run in a call that is only counted. The count is a load and a store.
const lateccProbeInstructions = 3

// These serve the functions that have no exit probes.
func lateccWrap()
func lateccWrapFloat()
func lateccTimingFrame()
func lateccTimingFrameFloat()

// lateccReturnsToTimingFrame needs no look-up, as the tracer asks at every frame.
func lateccReturnsToTimingFrame(pc uintptr) bool {
	const pastCall = 16
	return pc-abi.FuncPCABIInternal(lateccTimingFrame) < pastCall || pc-abi.FuncPCABIInternal(lateccTimingFrameFloat) < pastCall
}

// lateccReturnSlack is taken from a callee's entry SP to make it lower than
// its caller's SP. Here the return address already does that.
const lateccReturnSlack = 0

// lateccIsFrameOf reports whether fp is the frame pointer of the call that began at sp. Here it is at the frame's top.
func lateccIsFrameOf(fp, sp uintptr) bool { return fp == sp-8 }

// lateccCellOrigin is what the offsets in probes count from: the start of the
// section that the cells are in, less the pass's cellBias. Behind enough variables
// an offset overflows, and the processor takes it for a negative one.
//
//go:nosplit
func lateccCellOrigin() uintptr {
	const bias = 512 << 20
	return firstmoduledata.covctrs - uintptr(int32(firstmoduledata.covctrs-firstmoduledata.noptrbss+bias))
}

func lateccCounterIsInvariant() bool
