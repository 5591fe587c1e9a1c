package words

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/history"
	"latecc/cmd/internal/data/profile"
)

var waitTitles = map[history.Metric]string{"lock": "waiting for locks", "runnable": "waiting for a P", "off-cpu": "without a core", "gc": "held by the GC"}

// SeriesTitle says what a series is of.
func SeriesTitle(s *history.Series) string {
	switch {
	case s.Function != nil:
		return string(s.Metric) + " of " + ShortName(s.Function)
	case s.Metric == history.CPU:
		return "CPU"
	}
	return cmp.Or(waitTitles[s.Metric], string(s.Metric))
}

// SeriesValue writes a value with its unit.
func SeriesValue(metric history.Metric, x float64) string {
	switch {
	case math.IsNaN(x):
		return display.Unknown
	case metric == history.CPU:
		return display.Percent(x, 1)
	case metric == history.Heap:
		return display.Bytes(x)
	case metric == history.Goroutines:
		return display.Count(x)
	case metric == history.Rate && x < 10:
		return fmt.Sprintf("%.1f/s", x)
	case metric == history.Rate:
		return display.Count(x) + "/s"
	case metric == history.Mean, metric == history.P99:
		return display.Duration(x)
	}
	return display.Duration(x*1e9) + "/s"
}

// SpikeFinding says what stood out, and with which flags to look into it.
func SpikeFinding(p *profile.Profile, spike *history.Spike) Finding {
	const mostOutliers = 3
	var parts, view []string
	var named *profile.Function
	for _, o := range spike.Outliers[:min(len(spike.Outliers), mostOutliers)] {
		parts = append(parts, fmt.Sprintf("%s %s (usually %s)", SeriesTitle(o.Series), SeriesValue(o.Metric, o.Value), SeriesValue(o.Metric, o.Usual)))
	}
	has := func(metric history.Metric) bool {
		return slices.ContainsFunc(spike.Outliers[:len(parts)], func(o history.Outlier) bool { return o.Metric == metric })
	}
	switch o := spike.Outliers[0]; {
	case has("lock"):
		view = []string{"-waits"}
	case o.Metric == history.Mean || o.Metric == history.P99:
		view, named = []string{"-slowest=" + NameForFlag(p, o.Series.Function)}, o.Series.Function
	case o.Metric == "off-cpu":
		view = []string{"-wall", "-sort=off_cpu"}
	case o.Metric == history.Heap || o.Metric == "gc":
		view = []string{"-alloc"}
	case o.Metric == history.Goroutines:
		view = []string{"-waits"}
	}
	// A time of day means the last that the run had.
	form := time.TimeOnly
	if p.Processes[0].Seen.Sub(spike.Since) > 12*time.Hour {
		form = time.RFC3339
	}
	since, until := spike.Since.Round(time.Second), spike.Until.Round(time.Second)
	return Finding{
		Topic: since.Format(time.TimeOnly) + " to " + until.Format(time.TimeOnly) + ":", Text: strings.Join(parts, ", "), Function: named,
		Flags: append([]string{"-since=" + since.Format(form), "-until=" + until.Format(form)}, view...),
	}
}
