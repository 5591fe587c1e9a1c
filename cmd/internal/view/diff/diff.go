// Package diff writes what changed between two sides, for a terminal, a pull request or a script.
package diff

import (
	"cmp"
	"fmt"
	"math"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/lab/gate"
	"latecc/cmd/internal/view/words"
)

// A Result is also the JSON of latecc diff.
type Result struct {
	*comparison.Result
	// Gate is null unless a threshold was given.
	Gate *gate.Result `json:"gate"`
	Resources
}

// New gives a side without a title that of its first repeat.
func New(compared *comparison.Result) *Result {
	for _, side := range []*comparison.Side{compared.Before, compared.After} {
		side.Title = cmp.Or(side.Title, words.Title(side.First))
	}
	return &Result{Result: compared}
}

var metrics = [comparison.MetricCount]struct {
	title  string
	format func(float64) string
}{
	comparison.Instructions: {"instructions", count},
	comparison.Calls:        {"calls", count},
	comparison.Self:         {"self CPU", display.Duration},
	comparison.Total:        {"total CPU", display.Duration},
	comparison.P50:          {"p50 of one call", display.Duration},
	comparison.P99:          {"p99 of one call", display.Duration},
	comparison.Allocated:    {"allocated", display.Bytes},
	comparison.Wall:         {"wall", display.Duration},
	comparison.Work:         {"work, with the runtime's", count},
}

// count keeps the fraction of a small one, for each request.
func count(n float64) string {
	if n < 100 && n != math.Trunc(n) {
		return fmt.Sprintf("%.2f", n)
	}
	return display.Count(n)
}

func describeChange(c *change.Change) string {
	switch judged := c.Judged(); {
	case !c.Real():
		return string(c.Verdict)
	case judged.Before == 0:
		return "new"
	case judged.After >= 3*judged.Before:
		return fmt.Sprintf("×%.1f", judged.After/judged.Before)
	case c.Size() < judged.Before/2000:
		return fmt.Sprintf("%+.0f", judged.After-judged.Before) // a count that a percentage would round away
	default:
		return fmt.Sprintf("%+.1f%%", 100*(judged.After/judged.Before-1))
	}
}

func changeRow(c *change.Change, metric comparison.Metric, name string) display.Row {
	format := metrics[metric].format
	styles := map[change.Verdict]display.Style{change.Grew: display.Red, change.Shrank: display.Green, change.Noise: display.Faint}
	return display.Row{Cells: []string{format(c.Judged().Before), format(c.Judged().After), describeChange(c), name}, Style: styles[c.Verdict]}
}
