package export

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile"
)

// Text writes a Standard for people, largest first, laid out as Go's are with debug=1.
func Text(w io.Writer, name string, p *pprof.Profile) error {
	last := len(p.SampleType) - 1
	by := max(slices.IndexFunc(p.SampleType, func(t *pprof.ValueType) bool { return t.Type == cmp.Or(p.DefaultSampleType, p.SampleType[last].Type) }), 0)
	totals := make([]int64, last+1)
	for _, s := range p.Sample {
		for i, value := range s.Value {
			totals[i] += value
		}
	}
	var out strings.Builder
	var values func([]int64) string
	// The values are estimates of the whole already, which a rate of 1 tells a parser.
	switch name {
	case "heap", "allocs":
		values = func(v []int64) string { return fmt.Sprintf("%d: %d [%d: %d]", v[2], v[3], v[0], v[1]) }
		fmt.Fprintf(&out, "heap profile: %s @ heap/2\n", values(totals))
	case "block", "mutex":
		values = func(v []int64) string { return fmt.Sprint(v[1], v[0]) }
		out.WriteString(map[string]string{"block": "--- contention:\ncycles/second=1000000000\n", "mutex": "--- mutex:\ncycles/second=1000000000\nsampling period=1\n"}[name])
	default:
		values = func(v []int64) string { return fmt.Sprint(v[0]) }
		fmt.Fprintf(&out, "%s profile: total %d\n", name, totals[0])
	}
	for _, s := range slices.SortedStableFunc(slices.Values(p.Sample), func(a, b *pprof.Sample) int { return cmp.Compare(b.Value[by], a.Value[by]) }) {
		out.WriteString(values(s.Value) + " @")
		for _, location := range s.Location {
			fmt.Fprintf(&out, " %#x", location.Address)
		}
		var labels []string
		for _, key := range slices.Sorted(maps.Keys(s.Label)) {
			labels = append(labels, fmt.Sprintf("%q:%q", key, s.Label[key][0]))
		}
		if labels != nil {
			fmt.Fprintf(&out, "\n# labels: {%s}", strings.Join(labels, ", "))
		}
		for _, location := range s.Location {
			for _, line := range location.Line {
				fmt.Fprintf(&out, "\n#\t%#x\t%s+0x0\t%s:%d", location.Address, line.Function.Name, line.Function.Filename, line.Line)
			}
		}
		out.WriteString("\n\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Tracebacks writes each goroutine as a crash does, but for the arguments of its calls.
func Tracebacks(w io.Writer, p *profile.Profile) error {
	if p.Census == nil {
		return p.NoCensus
	}
	for _, g := range p.Census.Groups {
		var frames strings.Builder
		for s := range g.Stack.Frames() {
			fmt.Fprintf(&frames, "%s(...)\n\t%s:%d\n", plain(s.Function.Name), plain(s.File), s.Line)
		}
		if c := g.Creator; c != nil {
			fmt.Fprintf(&frames, "created by %s\n\t%s:%d\n", plain(c.Function.Name), plain(c.File), c.Line)
		}
		for _, member := range g.Members {
			state := plain(cmp.Or(g.State, "waiting"))
			if minutes := int(time.Duration(member.Waited).Minutes()); minutes > 0 {
				state += fmt.Sprintf(", %d minutes", minutes)
			}
			if _, err := fmt.Fprintf(w, "goroutine %d [%s]:\n%s\n", member.ID, state, &frames); err != nil {
				return err
			}
		}
	}
	return nil
}
