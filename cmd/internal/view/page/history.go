package page

import (
	"math"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/history"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/words"
)

// A pastData is one process's history. Times are milliseconds since 1970, which a script's numbers hold exactly.
type pastData struct {
	Process string `json:"process"`
	// Steps has each period's start and end.
	Steps  [][2]int64 `json:"steps"`
	Series []series   `json:"series"`
	Spikes []spike    `json:"spikes"`
	// OffsetMS is that of the zone in which the terminal gives times.
	OffsetMS int64 `json:"offset_ms"`
}

// A series is a history.Series, with null for what is not known.
type series struct {
	Title  string         `json:"title"`
	Metric history.Metric `json:"metric"`
	Values []*float32     `json:"values"`
	Usual  string         `json:"usual"`
	Most   string         `json:"most"`
	// Outliers are the steps at which it stands out.
	Outliers []int `json:"outliers"`
}

type spike struct {
	finding
	Range [2]int64 `json:"range"`
}

func millisOf(r recording.Range) [2]int64 { return [2]int64{r.Since.UnixMilli(), r.Until.UnixMilli()} }

func histories(p *profile.Profile, x *index, cut *cuts) (all []pastData) {
	const mostProcesses, mostSpikes = 20, 5
	known := 0
	for i, h := range history.New(p, filter.Selection{}) {
		steps := h.Steps()
		if len(steps) < 2 {
			continue
		} else if known++; known > mostProcesses {
			continue
		}
		_, offset := h.Periods[0].Range().Since.Zone()
		all = append(all, pastData{
			Process: p.Processes[i].Name(), OffsetMS: int64(offset) * 1000,
			Steps:  mapped(steps, func(step int) [2]int64 { return millisOf(h.Periods[step].Range()) }),
			Series: mapped(h.Charted(), func(s *history.Series) series { return newSeries(&h, s, steps) }),
			Spikes: mapped(first(h.Spikes(), mostSpikes), func(s history.Spike) spike {
				return spike{newFinding(x, words.SpikeFinding(p, &s)), millisOf(s.Range)}
			}),
		})
	}
	cut.note(len(all), known, "processes' histories", "latecc report -history")
	return all
}

func newSeries(h *history.History, from *history.Series, steps []int) series {
	to, most := series{Title: words.SeriesTitle(from), Metric: from.Metric, Usual: words.SeriesValue(from.Metric, from.Usual), Outliers: []int{}}, 0.0
	for i, step := range steps {
		if to.Values = append(to.Values, nil); !math.IsNaN(from.Values[step]) {
			to.Values[i], most = new(float32(from.Values[step])), max(most, from.Values[step])
		}
		if slices.ContainsFunc(h.Periods[step].StandsOut, func(o history.Outlier) bool { return o.Series == from }) {
			to.Outliers = append(to.Outliers, i)
		}
	}
	to.Most = words.SeriesValue(from.Metric, most)
	return to
}
