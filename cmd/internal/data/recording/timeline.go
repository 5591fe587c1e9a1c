package recording

import (
	"slices"

	"latecc/runtime/layout"
)

// A Timeline is what the flight recorder has of a stretch of time. Times count from the process's start.
type Timeline struct {
	// It has every event that ends between From and To, and perhaps some others.
	From, To float64
	// Dropped counts the events that newer ones have replaced.
	Dropped uint64
	Events  []Event // in no order

	// An excerpt surrounds one slow call of a Goroutine. It lacks the events that are shorter than
	// Shortest, and of goroutines that the call did not wait for, than ShortestOther.
	Goroutine               uint64
	Shortest, ShortestOther float64
}

// An Event is a stretch of one goroutine's time, or of the process's. See layout.EventKind.
type Event struct {
	Start, End, Queued float64
	Goroutine, Waker   uint64
	// Place is an index into the recording's Places, where the first says nothing.
	Place int32
	// Lock tells a lock from most others, or is 0.
	Lock uint32
	Wait layout.Wait
	Kind layout.EventKind
	// Open says that it had not ended when the recording did.
	Open bool
	// ByTimer says that a timer woke or started the goroutine.
	ByTimer bool
}

// Woken is the time at which a wait's goroutine became runnable.
func (e *Event) Woken() float64 { return e.End - e.Queued }

// A Place is where events happened. A call's has no Stack.
type Place struct {
	Location
	Labels *LabelSet
	// Wait is what a sample saw.
	Wait layout.Wait
	// Waker is nil if it is not known.
	Waker *Location
	// Brief says that only the slow calls of a call's function are events.
	Brief bool
	// Reason is why the world was stopped.
	Reason string
}

// cutTimelines drops what ended before a time, which becomes their start.
func (r *Recording) cutTimelines(from float64) {
	cut := func(t *Timeline) {
		t.Events = slices.DeleteFunc(t.Events, func(e Event) bool { return e.End < from })
		for i := range t.Events {
			t.Events[i].Start, t.Events[i].End = t.Events[i].Start-from, t.Events[i].End-from
		}
		t.From, t.To = t.From-from, t.To-from
	}
	if whole := r.Timeline; whole != nil {
		if cut(whole); whole.From <= 0 {
			whole.From, whole.Dropped = 0, 0
		}
	}
	r.Excerpts = slices.DeleteFunc(r.Excerpts, func(x *Timeline) bool { return x.To < from })
	for _, x := range r.Excerpts {
		cut(x)
	}
}
