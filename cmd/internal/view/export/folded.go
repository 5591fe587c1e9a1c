package export

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
)

// Folded writes a line for each stack: its functions from the outermost in,
// joined by semicolons, and then its value. Inlined frames end in _[i], as
// flamegraph.pl expects.
func Folded(w io.Writer, p *profile.Profile, value SampleType) error {
	if value.InUse && p.Heap == nil {
		return p.NoHeap
	} else if value.InUse {
		p = p.InUse()
	}
	names := make([]string, len(p.Functions))
	for id, f := range p.Functions {
		names[id] = strings.ReplaceAll(display.Clean(f.Name), ";", ":")
	}
	sums := map[string]float64{}
	var frames []string
	for i := range p.Entries {
		e := &p.Entries[i]
		if value.of(&e.Values) == 0 {
			continue
		}
		frames = frames[:0]
		for s := range e.Stack.Frames() {
			if frames = append(frames, names[s.Function.ID]); s.Inlined {
				frames[len(frames)-1] += "_[i]"
			}
		}
		slices.Reverse(frames)
		sums[strings.Join(frames, ";")] += value.of(&e.Values)
	}
	out := bufio.NewWriter(w)
	for _, stack := range slices.Sorted(maps.Keys(sums)) {
		if sum := math.Round(sums[stack]); sum > 0 {
			_, _ = fmt.Fprintf(out, "%s %.0f\n", stack, sum) // Flush has the error
		}
	}
	return out.Flush()
}
