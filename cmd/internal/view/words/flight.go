package words

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
)

// CoverageLine says what span the timelines cover, and what they dropped.
func CoverageLine(p *profile.Profile) string {
	all := flight.Coverages(p)
	if len(all) == 0 {
		return "The recording has no timeline."
	}
	c := slices.MaxFunc(all, func(a, b flight.Coverage) int { return cmp.Compare(a.DroppedEvents, b.DroppedEvents) })
	if c.DroppedEvents == 0 {
		return "The timeline covers the whole run, and has dropped nothing."
	}
	line := fmt.Sprintf("The timeline covers the last %s of %s", duration(c.ToNS-c.FromNS), duration(c.ToNS))
	if len(all) > 1 {
		line += fmt.Sprintf(" in process %d", c.PID)
	}
	if c.Excerpts > 0 {
		line += fmt.Sprintf(", and %d of the slowest calls before that", c.Excerpts)
	}
	return line + fmt.Sprintf(". It has dropped %s events; a larger LATECC_RING keeps more.", display.Count(float64(c.DroppedEvents)))
}

// A CriticalPath is a flight.CriticalPath, with a Note of what else limits it.
type CriticalPath struct {
	flight.CriticalPath
	Note string `json:"note,omitzero"`
}

// NewCriticalPath puts the path's limits into words.
func NewCriticalPath(c *flight.Critical) CriticalPath {
	path := CriticalPath{CriticalPath: c.Path}
	switch {
	case c.NoExit:
		path.Note = fmt.Sprintf("No goroutine ended the process, so the path ends in goroutine %d. For a service, add -slowest=FUNC.", path.Goroutine)
	case c.Shortest > 0:
		path.Note = "Around this call, events under " + display.Duration(c.Shortest) + " were not kept."
	case c.ShortestOther > 0:
		path.Note = "Around this call, events under " + display.Duration(c.ShortestOther) + " were kept only of the goroutines that it waited for."
	}
	return path
}

var gapPhrases = map[timeline.Gap]string{
	timeline.GapCoarse: "in goroutines that switched too often to follow", timeline.GapOpen: "in waits that never ended",
	timeline.GapStart: "before the runtime, a timer or C started or woke a goroutine", timeline.GapWaker: "in waits for goroutines that the timeline lacks",
	timeline.GapNoStack: "in goroutines that left no stack", timeline.GapEnd: "after the last sign of the goroutine in which it ends",
}

// Gaps says why a part of the path is not known. It leaves out the reasons that hardly matter.
func (path *CriticalPath) Gaps() string {
	var parts []string
	for _, gap := range slices.SortedFunc(maps.Keys(path.Unknown), func(a, b timeline.Gap) int { return cmp.Compare(path.Unknown[b], path.Unknown[a]) }) {
		if path.Unknown[gap] > path.UnknownNS/20 {
			parts = append(parts, duration(path.Unknown[gap])+" "+gapPhrases[gap])
		}
	}
	return strings.Join(parts, ", and ")
}

// Unlisted says what it means that the path does not go through a function.
func (path *CriticalPath) Unlisted() string {
	if rest := path.WallNS - path.KnownNS; rest > path.WallNS/100 {
		return "A function that is not listed may have had some of the other " + duration(rest) + "."
	}
	return "A function that is not listed held nothing up."
}
