package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/history"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/words"
)

// History writes a chart of each series, the spikes, and the latest periods. recordings are the arguments that name the profile's.
func History(s *display.Screen, p *profile.Profile, all []history.History, limit int, recordings []string) {
	for i := range all {
		h := &all[i]
		if len(all) > 1 {
			s.Line(display.Bold, fmt.Sprintf("Process %s: %s", p.Processes[i].Name(), p.Processes[i].Command()))
		}
		writeCharts(s, h)
		writeSpikes(s, p, h, recordings)
		writePeriods(s, h, limit)
	}
	s.Line(display.Faint, "CPU: of one core. Waits are summed over goroutines. heap: in use at the last collection. usual: the median. *: it stands out.")
	s.Line(display.Faint, "-filter chooses the functions. -since and -until show some periods in any other view.")
}

func writeCharts(s *display.Screen, h *history.History) {
	const titles, widest = 52, 72
	steps := h.Steps()
	if len(steps) < 2 {
		return
	}
	width := min(len(steps), max(cmp.Or(s.Width, titles+widest)-titles, 16), widest)
	var rows []display.Row
	for _, series := range h.Charted() {
		values := make([]float64, len(steps))
		for i, step := range steps {
			values[i] = series.Values[step]
		}
		chart, most := display.Sparkline(values, width)
		rows = append(rows, display.Row{Cells: []string{chart, words.SeriesValue(series.Metric, series.Usual), words.SeriesValue(series.Metric, most), words.SeriesTitle(series)}})
	}
	s.Line(display.Bold, recording.Range{Since: h.Periods[steps[0]].Range().Since, Until: h.Periods[steps[len(steps)-1]].Range().Until}.String())
	s.Table([]display.Column{{}, {Title: "usual"}, {Title: "most"}, {Text: true}}, rows)
	s.Line(display.Plain, "")
}

func writeSpikes(s *display.Screen, p *profile.Profile, h *history.History, recordings []string) {
	const most = 3
	spikes := h.Spikes()
	for i := range spikes[:min(len(spikes), most)] {
		f := words.SpikeFinding(p, &spikes[i])
		s.Suggest(display.Yellow, f.Topic+" "+f.Text, slices.Concat([]string{"latecc", "report"}, f.Flags, recordings))
	}
	if len(spikes) > most {
		s.Line(display.Faint, fmt.Sprintf("… and %d smaller spikes", len(spikes)-most))
	}
	if len(spikes) > 0 {
		s.Line(display.Plain, "")
	}
}

func writePeriods(s *display.Screen, h *history.History, limit int) {
	columns := []display.Column{{Title: "from"}, {Title: "for"}}
	var shown []*history.Series
	var first *profile.Function
	for _, series := range h.Charted() {
		if first = cmp.Or(first, series.Function); series.Function == nil || series.Function == first {
			optional := map[history.Metric]int{"gc": 4, "off-cpu": 3, "runnable": 2, history.Goroutines: 1}[series.Metric]
			shown, columns = append(shown, series), append(columns, display.Column{Title: strings.ReplaceAll(string(series.Metric), "cpu", "CPU"), Optional: optional})
		}
	}
	earlier := max(len(h.Periods)-cmp.Or(limit, len(h.Periods)), 0)
	var rows []display.Row
	for i := earlier; i < len(h.Periods); i++ {
		period := &h.Periods[i]
		row := display.Row{Cells: []string{period.Range().Since.Round(time.Second).Format(time.TimeOnly), duration(period.ToUnixNS - period.FromUnixNS)}}
		for _, series := range shown {
			row.Cells = append(row.Cells, words.SeriesValue(series.Metric, series.Values[i]))
		}
		if row.Cells = append(row.Cells, ""); len(period.StandsOut) > 0 {
			row.Cells[len(columns)], row.Style = "*", display.Yellow
		}
		rows = append(rows, row)
	}
	s.Table(append(columns, display.Column{}), rows)
	if earlier > 0 {
		s.Line(display.Faint, fmt.Sprintf("… and %s before; -n=0 shows all", display.Count(float64(earlier))))
	}
	if first != nil {
		s.Line(display.Faint, "The calls are those of "+first.Name+".")
	}
	s.Line(display.Plain, "")
}
