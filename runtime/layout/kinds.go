package layout

// Wait is a reason for a goroutine not to be running its own code.
type Wait uint16

// The kinds of Wait. One call's waits are summed in the first WaitClasses, with the rest in WaitOther.
const (
	WaitRunnable Wait = iota
	WaitOther
	WaitSyscall
	WaitGC
	WaitLock
	WaitSend
	WaitReceive
	WaitSelect
	WaitSleep
	WaitNetwork
	WaitCond
	WaitGroup
	WaitCoroutine
	// WaitFile is a WaitNetwork of a pipe or a terminal, which only the reader tells apart.
	WaitFile
	// WaitOffCPU is in timelines alone: the goroutine had a thread, but that had no core.
	WaitOffCPU
	WaitKinds

	WaitClasses = WaitLock
	// NoWait is the Wait of a sample of the program's own code.
	NoWait Wait = 1<<16 - 1
)

// ClassOf returns the kind under which a call's wait is summed.
//
//go:nosplit
func ClassOf(kind Wait) Wait {
	switch {
	case kind == WaitOffCPU:
		return WaitRunnable
	case kind >= WaitClasses:
		return WaitOther
	}
	return kind
}

// SampleKind says what a row of sums is of.
type SampleKind uint16

// A row sums observations: Count is their number, Amount what they stand for, and Variance
// an estimate of that of Amount. Unless a kind says otherwise, Amount is CPU in ns, and
// Extra the ns that the kernel kept the thread off the CPU.
const (
	SampleCode          SampleKind = iota // a goroutine in the program's code
	SampleFastProbe                       // a goroutine in inline probe instructions
	SampleSlowProbe                       // a goroutine in a probe's slow path
	SampleScheduler                       // a thread between goroutines
	SampleSyscall                         // a goroutine in a long system call or C call
	SampleAllocation                      // Size bytes; Amount sums the sampling rate in force
	SampleHook                            // a goroutine in latecc's part of the scheduler or the allocator
	SampleShortSyscall                    // a goroutine in a call that proved short
	SampleWait                            // a goroutine that waited; Amount is in ticks, Extra the number of waits, and Children its variance
	SampleShortWait                       // the same for a short system call or C call
	SampleSchedulerHook                   // a thread between goroutines, in latecc's part of the scheduler
	SampleClockStep                       // running time that a coarse clock measured; it tells only the Variance of that
	SampleCThreads                        // all threads that C started, outside their callbacks, by the kernel's clocks
	SampleCCode                           // such a thread, at the signed offset Size from runtime.text, or 0 for code far from it
	SampleWaker                           // a place at which waits were ended; it has no sums, and no stack for a timer
	SampleWoken                           // the part of a SampleWait, whose place it has, that its Waker ended
	SampleKinds
)

// These rows are no samples.
const (
	// RowCall is a function in a context. Count calls were timed, and Extra is what they and the
	// drawn ones stand for. Amount is the ticks that it ran, outside its Children, the timed calls
	// that it made. Without a function, it is all running outside timed calls.
	RowCall SampleKind = iota + 64
	// RowLatency has the histogram and the slowest of a function's Count calls that returned.
	RowLatency
	// RowCount is the Count of a function's calls, with its Heavy in Extra, or with a Size of that block counter.
	RowCount
	// RowStop counts the calls of a function that got only so far: the instructions that start below
	// the PC Size ran. A recovered call that goes on from there counts as -1.
	RowStop
	// RowSignals has the Count of samples delivered, and in Amount the ticks that they cost beyond Costs.Signal.
	RowSignals
	// RowCounter is the growth of the header's Counter number Size.
	RowCounter
	// RowCoarse counts the rows that kept only their innermost frame, and in Extra those that were dropped.
	RowCoarse
	// RowWideKey names, in place of labels, a key that had too many values to sum by.
	RowWideKey
	// RowText has a text in place of labels.
	RowText
	// RowGoroutine is where goroutines stand, with the bytes of their stacks in Amount. Its Size has the PC of
	// their function above that of their go statement. Its Waker is a RowText with their state as in Go's
	// tracebacks. If the go statement is a library's, the Size of that is the PC of the user's call.
	RowGoroutine
	// RowHeld has the Count of sampled objects of a Size that were in use at the last collection, and in
	// Extra those allocated since. Amount sums the sampling rates of both.
	RowHeld
)

// NotStarted is the state of a goroutine that has never run.
const NotStarted = "not started"

// Leaked is that of one which the collector has found can never run again.
const Leaked = "leaked"

// OctaveBuckets is the number of buckets that a latency histogram has for each power of two
// of ticks. Octave 0 has the times below that number; octave n starts at OctaveBuckets<<(n-1).
const (
	OctaveBuckets = 16
	Octaves       = 48
)

// BucketStart returns the least ticks that a histogram counts in a bucket.
func BucketStart(index int) uint64 {
	octave, bucket := index/OctaveBuckets, uint64(index%OctaveBuckets)
	if octave == 0 {
		return bucket
	}
	return (OctaveBuckets + bucket) << (octave - 1)
}
