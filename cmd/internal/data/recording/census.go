package recording

import "latecc/runtime/layout"

// A Census is the program's goroutines, without the runtime's own.
type Census struct {
	// Age is the time from it to the last sign of life.
	Age float64
	// Pieced says that the process did not take it, as it was killed or not asked. It is pieced together from what
	// the scheduler's hooks left, so it lacks the goroutines that had not started, and some stacks and creators.
	Pieced bool
	Groups []GoroutineGroup
	// Missed were counted, but there was no room to describe them.
	Missed uint64
}

// A GoroutineGroup is goroutines that look alike.
type GoroutineGroup struct {
	Sighting
	Members []Goroutine
}

// A Sighting is where a goroutine stands, and where it came from.
type Sighting struct {
	// Location ends with the innermost timed call unless Whole.
	Location
	Whole  bool
	Labels *LabelSet
	// Start and Creator are one place each, or nil.
	Start, Creator *Stack
	Wait           layout.Wait
	State          string // as in Go's tracebacks; empty if unknown
}

// A Goroutine is one member of a group.
type Goroutine struct {
	ID uint64
	// Age counts from when it first ran, and Waited is its present wait. They hold only if Followed.
	Age, Waited float64
	Followed    bool
}

// freshCensus, in ns, is a few beats: the process goes on stamping while a reader copies its file.
const freshCensus = 600e6

type censusReader struct {
	*decoder
	*Census
	end    uint64
	places map[layout.Ref]*Stack
	index  map[Sighting]int
}

func (d *decoder) readCensus(end uint64) *Census {
	taken, follows := d.header.Census, d.header.Mode >= layout.ModeAuto
	if d.header.HeapState.Swept == 0 || taken.Tick == 0 && !follows {
		return nil
	}
	c := &censusReader{d, &Census{Age: d.between(taken.Tick, end), Missed: taken.Missed}, end, map[layout.Ref]*Stack{}, map[Sighting]int{}}
	if follows && (taken.Tick == 0 || c.Age > freshCensus) {
		c.Census = &Census{Pieced: true}
	}
	for _, g := range list(d, d.header.Goroutines, func(g *layout.Goroutine) layout.Ref { return g.Next }) {
		followed := follows && g.State != layout.StateUntracked
		switch sighted := g.SightedID == g.ID; {
		case !c.Pieced && g.Sighting != 0:
			c.add(c.sighting(g.Sighting), g, g.SightedID, followed && sighted)
		case c.Pieced && followed && g.State != layout.StateIdle && (!sighted || g.Sighting != 0):
			c.add(c.pieceTogether(g), g, g.ID, true)
		}
	}
	return c.Census
}

func (c *censusReader) add(s Sighting, g *layout.Goroutine, id uint64, followed bool) {
	i, known := c.index[s]
	if !known {
		i, c.index[s] = len(c.Groups), len(c.Groups)
		c.Groups = append(c.Groups, GoroutineGroup{Sighting: s})
	}
	member := Goroutine{ID: id, Followed: followed}
	if followed {
		member.Age = c.between(g.Born, c.end)
	}
	if followed && g.State == layout.State(s.Wait) {
		member.Waited = c.between(g.Mark, c.end)
	}
	c.Groups[i].Members = append(c.Groups[i].Members, member)
}

func (c *censusReader) sighting(ref layout.Ref) Sighting {
	raw := at[layout.Sighting](c.decoder, ref)
	if raw == nil || raw.Wait >= layout.WaitKinds {
		return Sighting{Wait: layout.WaitOther}
	}
	s := Sighting{Whole: raw.Whole != 0, Start: c.place(raw.Start), Creator: c.place(raw.Creator), Wait: raw.Wait, State: c.text(raw.State)}
	c.placeAt(&s, raw.Sample)
	return s
}

func (c *censusReader) placeAt(s *Sighting, sample layout.Ref) {
	if raw := at[layout.Sample](c.decoder, sample); raw != nil {
		s.Location, s.Labels = c.location(raw), c.labels(raw.Labels)
	}
}

func (c *censusReader) place(site layout.Ref) *Stack {
	if _, known := c.places[site]; !known && len(c.site(site)) > 0 {
		c.places[site] = &Stack{Frames: c.site(site)}
	}
	return c.places[site]
}

// pieceTogether takes a goroutine's origin from its last sighting, and the rest from its own record.
func (c *censusReader) pieceTogether(g *layout.Goroutine) Sighting {
	s := Sighting{Wait: layout.WaitRunnable, Labels: c.labels(g.Labels)}
	if g.State >= layout.State(layout.WaitKinds) {
		s.State = "running"
	} else if g.Woken == 0 {
		s.Wait = layout.Wait(g.State)
	}
	if g.SightedID == g.ID {
		earlier := c.sighting(g.Sighting)
		s.Start, s.Creator = earlier.Start, earlier.Creator
	}
	if s.Whole = g.Booked != 0 && g.SeenAt == g.Booked && g.State < layout.State(layout.WaitKinds); s.Whole {
		c.placeAt(&s, g.Seen)
	} else if top := at[layout.Activation](c.decoder, g.Top); top != nil {
		if call := at[layout.Call](c.decoder, top.Call); call != nil {
			s.Caller, s.Function = c.stack(call.Caller), c.functionSymbol(call.Function)
		}
	}
	return s
}
