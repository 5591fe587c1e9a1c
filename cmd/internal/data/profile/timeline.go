package profile

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Flight is what one process's flight recorder has.
type Flight struct {
	// Timeline is nil if it has nothing.
	Timeline *recording.Timeline
	Excerpts []*recording.Timeline
	// Places is indexed by an Event's Place.
	Places []Place
	// Wall is how long the process ran.
	Wall float64
}

// A Place is a recording.Place with the profile's stacks, which are nil where unknown.
type Place struct {
	Stack, Waker *Stack
	Labels       *recording.LabelSet
	Wait         layout.Wait
	Brief        bool
	Reason       string
}

func (b *builder) addFlight(r *recording.Recording) {
	flight := Flight{Timeline: r.Timeline, Excerpts: r.Excerpts, Places: make([]Place, len(r.Places)), Wall: r.Wall}
	for i, at := range r.Places {
		place := Place{Labels: at.Labels, Wait: at.Wait, Brief: at.Brief, Reason: at.Reason}
		if at.Location != (recording.Location{}) {
			place.Stack, place.Waker = b.join(at.Location), b.waker(at.Wait, at.Waker)
		}
		flight.Places[i] = place
	}
	b.Flights = append(b.Flights, flight)
}
