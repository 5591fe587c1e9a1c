package legacy

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// freshCensus, in ns, is a few beats: the process goes on stamping while a reader copies its file.
const freshCensus = 600e6

type censusReader struct {
	*decoder
	*recording.Census
	end    uint64
	places map[layout.Ref]*recording.Stack
	index  map[recording.GoroutineState]int
}

func (d *decoder) readCensus(end uint64) *recording.Census {
	taken, follows := d.header.Census, d.header.Mode >= layout.ModeAuto
	if d.header.HeapState.Swept == 0 || taken.Tick == 0 && !follows {
		return nil
	}
	c := &censusReader{d, &recording.Census{Age: d.between(taken.Tick, end), Missed: taken.Missed}, end, map[layout.Ref]*recording.Stack{}, map[recording.GoroutineState]int{}}
	if follows && (taken.Tick == 0 || c.Age > freshCensus) {
		c.Census = &recording.Census{Pieced: true}
	}
	for _, g := range list(d, d.header.Goroutines, func(g *rawGoroutine) layout.Ref { return g.Next }) {
		followed := follows && g.State != rawStateUntracked
		switch sighted := g.SightedID == g.ID; {
		case !c.Pieced && g.Sighting != 0:
			c.add(c.sighting(g.Sighting), g, g.SightedID, followed && sighted)
		case c.Pieced && followed && g.State != rawStateIdle && (!sighted || g.Sighting != 0):
			c.add(c.pieceTogether(g), g, g.ID, true)
		}
	}
	return c.Census
}

func (c *censusReader) add(s recording.GoroutineState, g *rawGoroutine, id uint64, followed bool) {
	i, known := c.index[s]
	if !known {
		i, c.index[s] = len(c.Groups), len(c.Groups)
		c.Groups = append(c.Groups, recording.GoroutineGroup{GoroutineState: s})
	}
	member := recording.Goroutine{ID: id, Followed: followed}
	if followed {
		member.Age = c.between(g.Born, c.end)
	}
	if followed && g.State == rawState(s.Wait) {
		member.Waited = c.between(g.Mark, c.end)
	}
	c.Groups[i].Members = append(c.Groups[i].Members, member)
}

func (c *censusReader) sighting(ref layout.Ref) recording.GoroutineState {
	raw := at[rawSighting](c.decoder, ref)
	if raw == nil || raw.Wait >= layout.WaitKinds {
		return recording.GoroutineState{Wait: layout.WaitOther}
	}
	s := recording.GoroutineState{Whole: raw.Whole != 0, Start: c.place(raw.Start), Creator: c.place(raw.Creator), Wait: raw.Wait, State: c.text(raw.State)}
	c.placeAt(&s, raw.Sample)
	return s
}

func (c *censusReader) placeAt(s *recording.GoroutineState, sample layout.Ref) {
	if raw := at[rawSample](c.decoder, sample); raw != nil {
		s.Location, s.Labels = c.location(raw), c.labels(raw.Labels)
	}
}

func (c *censusReader) place(site layout.Ref) *recording.Stack {
	if _, known := c.places[site]; !known && len(c.site(site)) > 0 {
		c.places[site] = &recording.Stack{Frames: c.site(site)}
	}
	return c.places[site]
}

// pieceTogether takes a goroutine's origin from its last sighting, and the rest from its own record.
func (c *censusReader) pieceTogether(g *rawGoroutine) recording.GoroutineState {
	s := recording.GoroutineState{Wait: layout.WaitRunnable, Labels: c.labels(g.Labels)}
	if g.State >= rawState(layout.WaitKinds) {
		s.State = "running"
	} else if g.Woken == 0 {
		s.Wait = layout.Wait(g.State)
	}
	if g.SightedID == g.ID {
		earlier := c.sighting(g.Sighting)
		s.Start, s.Creator = earlier.Start, earlier.Creator
	}
	if s.Whole = g.Booked != 0 && g.SeenAt == g.Booked && g.State < rawState(layout.WaitKinds); s.Whole {
		c.placeAt(&s, g.Seen)
	} else if top := at[rawActivation](c.decoder, g.Top); top != nil {
		if call := at[rawCall](c.decoder, top.Call); call != nil {
			s.Caller, s.Function = c.stack(call.Caller), c.functionSymbol(call.Function)
		}
	}
	return s
}
