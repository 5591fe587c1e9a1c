package layout

// A Ring holds the latest Events of one Processor. It is followed by a Ref for each of
// its chunks, which are made as they are first needed.
type Ring struct {
	Next Ref
	// Capacity is in events. It shrinks to what there is if a chunk cannot be made.
	Capacity uint32
	Written  uint64 // event n is in slot n%Capacity
}

// A ring's chunks double in size from the first to the last of these, in events.
const (
	FirstChunk = 32
	LastChunk  = 2048
)

// ChunkOf returns the chunk that holds a slot, its first slot and its size.
func ChunkOf(slot uint32) (chunk, first, size uint32) {
	const smallChunks = 7
	if slot >= LastChunk {
		return smallChunks - 1 + slot/LastChunk, slot - slot%LastChunk, LastChunk
	}
	for size = FirstChunk; slot >= first+size; size = first {
		chunk, first = chunk+1, first+size
	}
	return chunk, first, size
}

// EventKind says what an Event is.
type EventKind uint8

// The kinds of Event.
const (
	// EventCall is a timed call. Its Place is a Call.
	EventCall EventKind = iota + 1
	// EventWait is a wait, and the time in the run queue after it. Its Place is a Sample
	// if it was drawn. Work for the collector is a WaitGC.
	EventWait
	// EventSample stands for Length of running, or of waits too brief to be events. Its Place is a Sample.
	EventSample
	// EventStart is a new goroutine's time in the run queue. Without a Waker, it was not followed before.
	EventStart
	// EventCoarse is time on the coarse clock, in which the goroutine has no events but samples.
	EventCoarse
	// EventMark is the collector's mark phase.
	EventMark
	// EventStop is a stop of the world. Its Place is a Text with the reason.
	EventStop
	// EventExit is the moment at which a goroutine ended the process.
	EventExit
	EventKinds
)

// Event is a stretch of one goroutine's time, or of the process's. It is written as it ends.
type Event struct {
	End    uint64
	Length float32
	Queued float32 // the end of Length, in which the goroutine was runnable
	// The low halves of goroutine IDs. Waker is 0 if no goroutine ended the wait.
	Goroutine, Waker uint32
	Place            Ref
	Kind             EventKind
	Wait             uint8
	Check            uint16 // the EventCheck
}

// EventCheck does for an event what SlowCallCheck does for a call.
func EventCheck(e *Event) uint16 {
	hash := Mix(e.End, uint64(e.Goroutine)<<32|uint64(e.Waker))
	hash = Mix(hash+uint64(int64(e.Length+e.Queued)), uint64(e.Place)<<16|uint64(e.Kind)<<8|uint64(e.Wait))
	return uint16(hash >> 48)
}

// An Excerpt keeps what the rings had around one slow call. It is followed by room for
// ExcerptEvents events.
type Excerpt struct {
	Next     Ref
	Function Ref
	// The call, and the tick from which the rings still had it.
	Start, End, Goroutine, From uint64
	// Shorter events were left out: of the call's goroutine and those that it waited for, and of the others.
	Shortest, ShortestOther uint64
	Recent                  uint32 // 1 if it is the slowest of a window, and not of the run
	Count                   uint32
	Check                   uint64 // the ExcerptCheck
}

// ExcerptEvents is the most events in an Excerpt.
const ExcerptEvents = 2048

// ExcerptCheck does for an excerpt what SlowCallCheck does for a call.
func ExcerptCheck(x *Excerpt, events []Event) uint64 {
	hash := Mix(Mix(Mix(Mix(1, x.Start), x.End), x.From), x.Goroutine)
	for i := range events {
		hash = Mix(hash, events[i].End)
	}
	return hash
}
