//go:build latecc

package runtime

// Counting costs about a cycle a call. Timing a function with and without probes
// cannot show that: its place in the cache lines moves the result by more. So the
// probes are priced as so many more instructions in code that keeps the processor busy.

// lateccBusyInstructions is the length of lateccBusyCall, with its call and the loop's share.
const lateccBusyInstructions = 26

type lateccBusyData struct{ in, out [4]uint64 }

//go:noinline
func lateccBusyCall(d *lateccBusyData, x uint64) {
	d.out[0], d.out[1] = (d.in[0]+x)^x>>3, (d.in[1]^x)+x<<2
	d.out[2], d.out[3] = (d.in[2]-x)|x>>5, (d.in[3]&x)-x<<7
}

// lateccCountingCost returns the cost of a short call, and what counting adds.
func lateccCountingCost() (unprobed, added uint64) {
	const calls = 512
	var data lateccBusyData
	unprobed = lateccFastest(calls, func() {
		// Unrolled, or the counter's trip through the stack would set the pace.
		for range calls / 4 {
			lateccBusyCall(&data, 1)
			lateccBusyCall(&data, 2)
			lateccBusyCall(&data, 3)
			lateccBusyCall(&data, 4)
		}
	})
	return unprobed, unprobed * lateccProbeInstructions / lateccBusyInstructions
}
