package page

import (
	"fmt"

	"latecc/cmd/internal/base/display"
)

// mostData leaves room for the scripts in a page of 10 MB.
const mostData = 9_700_000

// limits bound the parts of a page that grow with the recording. The heaviest of each kind stay.
type limits struct {
	// functions does not count those that other parts refer to.
	functions, edges, boxes, rows, instructions int
	latencyBytes, timelineBytes, sourceBytes    int
}

var usualLimits = limits{
	functions: 8000, edges: 25_000, boxes: 36_000, rows: 500, instructions: 15_000,
	latencyBytes: 1_500_000, timelineBytes: 1_000_000, sourceBytes: 2_500_000,
}

// lower is for a page that turned out too large, as with very long names.
func (l limits) lower() limits {
	cut := func(n int) int { return n * 2 / 3 }
	return limits{cut(l.functions), cut(l.edges), cut(l.boxes), cut(l.rows), cut(l.instructions), cut(l.latencyBytes), cut(l.timelineBytes), cut(l.sourceBytes)}
}

// A budget is bytes of JSON.
type budget int

// spend takes the size of part from b.
func spend[Part any](b *budget, part Part) {
	encoded, _ := encode(part) // encoding the page will meet the same error
	*b -= budget(len(encoded))
}

// cuts are the sentences that say what a page leaves out.
type cuts []string

func (c *cuts) note(kept, all int, what, command string) {
	if kept < all {
		*c = append(*c, fmt.Sprintf("The page has %s of %s %s; %s shows any.", display.Count(float64(kept)), display.Count(float64(all)), what, command))
	}
}
