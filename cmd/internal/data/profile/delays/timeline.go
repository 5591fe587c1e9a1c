package delays

import (
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/cmd/internal/data/recording"
)

func addFlight(t *intern.Table, r *recording.Recording) {
	flight := profile.Flight{Timeline: r.Timeline, Excerpts: r.Excerpts, Places: make([]profile.Place, len(r.Places)), Wall: r.Wall, WaitsForCores: r.WaitsForCores, Quota: r.Quota}
	for i, at := range r.Places {
		place := profile.Place{Labels: at.Labels, Wait: at.Wait, Brief: at.Brief, Reason: at.Reason}
		if at.Location != (recording.Location{}) {
			place.Stack, place.Waker = t.Join(at.Location), waker(t, at.Wait, at.Waker)
		}
		flight.Places[i] = place
	}
	t.Flights = append(t.Flights, flight)
}
