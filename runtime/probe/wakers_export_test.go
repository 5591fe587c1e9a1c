//go:build latecc

package runtime

// lateccWakerAt returns a stack of one frame, or of none for 0.
func lateccWakerAt(pc uintptr) (p lateccWakerPlace) {
	if pc != 0 {
		p.depth, p.pcs[0] = 1, lateccPC(pc)
	}
	return p
}

// LateccSetOfWaker returns the set that such a stack falls in.
func LateccSetOfWaker(pc uintptr) int {
	p := lateccWakerAt(pc)
	return int(p.hash()) % len(lateccWakerPlaces)
}

// LateccKeepWaker puts it there.
func LateccKeepWaker(pc uintptr) {
	p := lateccWakerAt(pc)
	p.keep()
}

// LateccFindsWaker reports whether a waiter gets it back.
func LateccFindsWaker(pc uintptr) bool {
	var found lateccWakerPlace
	p := lateccWakerAt(pc)
	return found.find(lateccShare{place: p.hash()}) && found == p
}
