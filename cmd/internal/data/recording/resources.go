package recording

import "latecc/runtime/layout"

// Resources are what a process had at one moment. Each is nil if the recording does not say.
type Resources struct {
	Memory *Memory
	Census *Census
}

// Memory is the heap as of one collection.
type Memory struct {
	// Collection is its number. Before the first it is 0, and all that was allocated counts as in use.
	Collection uint64
	// Age is the time from it to the last sign of life, and Marked the bytes that it found in use.
	Age    float64
	Marked uint64
	Rate   int64 // runtime.MemProfileRate
	Held   []Held
	// Process is nil before format 4.
	Process *ProcessMemory
}

// ProcessMemory is in bytes, as of the last look at the goroutines.
type ProcessMemory struct {
	// Stacks are the goroutines'. Taken is all that Go had from the kernel, the heap and its garbage included.
	Stacks, Taken uint64
	// Resident is 0 if it is not known. ResidentFiles is the part in mapped files, the code and the recording among them.
	Resident, ResidentFiles uint64
}

// Add sums processes, from the zero value on. What is not known of one is not known of all.
func (m *ProcessMemory) Add(other ProcessMemory) {
	if other.Resident > 0 && (m.Resident > 0 || *m == ProcessMemory{}) {
		m.Resident, m.ResidentFiles = m.Resident+other.Resident, m.ResidentFiles+other.ResidentFiles
	} else {
		m.Resident, m.ResidentFiles = 0, 0
	}
	m.Stacks, m.Taken = m.Stacks+other.Stacks, m.Taken+other.Taken
}

// A Baseline is what a process had some time before its end, and so shows what has grown.
type Baseline struct {
	Resources
	Age float64
}

// Held counts the sampled objects of one size that one stack allocated.
type Held struct {
	Location
	Labels *LabelSet
	Size   uint64
	Rate   float64 // the mean at which they were sampled
	// Recent were allocated after the collection, less what a later one has freed. They may be garbage.
	Sampled, InUse, Recent uint64
}

// A Census is the program's goroutines, without the runtime's own.
type Census struct {
	// Age is the time from it to the last sign of life.
	Age float64
	// Pieced says that the process did not take it at the end, as it was killed or not asked. It
	// may lack goroutines, stacks and creators.
	Pieced bool
	Groups []GoroutineGroup
	// Missed were counted, but there was no room to describe them.
	Missed uint64
}

// A GoroutineGroup is goroutines that look alike.
type GoroutineGroup struct {
	GoroutineState
	Members []Goroutine
	// Unlisted are counted besides the Members.
	Unlisted int
	// StackBytes is that of them all, or 0 before format 4.
	StackBytes uint64
}

// A GoroutineState is where a goroutine stands, and where it came from.
type GoroutineState struct {
	// Location ends with the innermost timed call unless Whole.
	Location
	Whole  bool
	Labels *LabelSet
	// These are one place each, or nil. UsersCall had a library start it, if the Creator is a library's.
	Start, Creator, UsersCall *Stack
	Wait                      layout.Wait
	State                     string // as in Go's tracebacks; empty if unknown
}

// A Goroutine is one member of a group.
type Goroutine struct {
	ID uint64
	// Age counts from when it first ran, and Waited is its present wait. They hold only if Followed.
	Age, Waited float64
	Followed    bool
}
