//go:build latecc

package runtime

// LateccUnusedAfterEnding shortens the file as an ending does. It returns the bytes that are reserved
// and not taken, after the ending's thread has taken a page, and after another has asked for one.
func LateccUnusedAfterEnding() (afterTaking, afterAsking uint64) {
	unused := func() uint64 {
		taken, reserved := lateccSpace()
		return reserved - taken
	}
	systemstack(func() {
		lateccHelp(func() {
			lateccGiveBack()
			lateccAllocateOrAsk(lateccPageSize, lateccCacheLine, 64<<10)
			afterTaking = unused()
			lateccGiveBack()
			lateccFile.wanted.Store(lateccPageSize)
			lateccWork.supply()
			afterAsking = unused()
			lateccGoesOn()
		})
	})
	return afterTaking, afterAsking
}
