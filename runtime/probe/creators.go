//go:build latecc

package runtime

import "internal/goarch"

// The go statement of a helper such as WaitGroup.Go says nothing of whose goroutine it starts.
// So such a goroutine keeps the nearest call in the user's own code.

// lateccNoteCreator runs on the system stack as parent starts gp. A timer's function runs there itself.
//
//go:nowritebarrierrec
func lateccNoteCreator(gp, parent *g) {
	creator := lateccGap
	if mp := getg().m; parent == mp.g0 && mp.latecc != nil {
		creator = mp.latecc.timerCreator
	} else if !lateccIsUsersCode(lateccCodeOf(gp.gopc - 1)) {
		creator = lateccUsersCall(parent)
	}
	if creator != lateccGap {
		lateccEnsureRecord(gp).creator = creator
	}
}

// lateccUsersCall returns the innermost of a goroutine that has switched to this system stack, or a Gap.
//
//go:nowritebarrierrec
func lateccUsersCall(gp *g) lateccPC {
	const mostFrames = 16
	for fp, n := gp.sched.bp, 0; n < mostFrames && fp >= gp.stack.lo && fp <= gp.stack.hi-2*goarch.PtrSize && fp%goarch.PtrSize == 0; n++ {
		frame := (*[2]uintptr)(lateccPointer(fp))
		if pc := lateccCodeOf(frame[1] - 1); pc == lateccGap || lateccIsUsersCode(pc) {
			return pc
		}
		fp = frame[0]
	}
	return lateccGap
}

// lateccJudgedPCs has some PCs, each above a bit that is set if it is the user's. Anyone writes there.
var lateccJudgedPCs [1024]uint32

func lateccIsUsersCode(pc lateccPC) bool {
	place := &lateccJudgedPCs[lateccMix(1, uint64(pc))%uint64(len(lateccJudgedPCs))]
	judged := *place
	if judged>>1 != uint32(pc) {
		if judged = uint32(pc) << 1; lateccOwnCode(lateccTextAt(lateccFile.header.Own), funcname(findfunc(lateccAddressOf(pc)))) {
			judged |= 1
		}
		*place = judged
	}
	return judged&1 != 0
}
