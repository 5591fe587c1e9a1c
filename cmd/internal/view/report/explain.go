package report

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// Explain writes remarks, dearest first.
func Explain(s *display.Screen, p *profile.Profile, all []remarks.Remark, limit int) {
	if len(all) == 0 {
		s.Line(display.Plain, "No remark has a cost that can be told from zero. A longer run would show smaller ones, and -list has the time of each line.")
		return
	}
	shown := all[:min(cmp.Or(limit, len(all)), len(all))]
	for i, r := range shown {
		s.Line(display.Bold, fmt.Sprintf("%d. %s at %s:%d in %s", i+1, r.Kind, path.Base(r.File), r.Line, r.Function))
		if r.Text != nil {
			s.Labelled(display.Faint, "  line    ", strings.TrimSpace(strings.ReplaceAll(*r.Text, "\t", " ")))
		}
		s.Labelled(display.Plain, "  cost    ", words.RemarkCost(p, &r))
		s.Labelled(display.Plain, "  why     ", r.Reason)
		s.Labelled(display.Plain, "  remedy  ", r.Remedy)
		s.Line(display.Plain, "")
	}
	s.More(len(all) - len(shown))
	legend := "cost: the most that a remedy can save; the work that takes its place comes off that. -filter and -pkg choose functions."
	if !model.HasWork(p) {
		legend += " With -blocks, counts are exact."
	}
	s.Line(display.Faint, legend)
}

// Disassembly writes instructions under their lines.
func Disassembly(s *display.Screen, p *profile.Profile, all []compiled.Disassembly, more int) {
	for _, d := range all {
		heading := d.Symbol
		if d.Only {
			heading = "inlined into " + heading
		}
		if d.SelfNS != nil {
			heading += ": " + shareCell(p, d.SelfNS) + " of the CPU was sampled here"
		}
		s.Line(display.Bold, heading)
		var rows []display.Row
		for i, in := range d.Instructions {
			if i == 0 || in.Line != d.Instructions[i-1].Line || in.File != d.Instructions[i-1].File {
				source := fmt.Sprintf("%s:%d  %s", path.Base(in.File), in.Line, strings.TrimSpace(*cmp.Or(in.Source, new(""))))
				rows = append(rows, display.Row{Cells: []string{"", "", "", "", strings.ReplaceAll(source, "\t", " ")}, Style: display.Faint})
			}
			rows = append(rows, instructionRow(&in, d.SelfNS))
		}
		s.Table([]display.Column{{Title: "count"}, {Title: "self"}, {Title: "±", Optional: 1}, {Title: "offset"}, {Title: "instruction", Text: true, KeepStart: true}}, rows)
		s.Line(display.Plain, "")
	}
	s.More(more)
	s.Line(display.Faint, "These are the plain build's instructions, without padding. A jump names an offset. Samples bunch on a few of the instructions that end together. Counts need -blocks.")
}

func instructionRow(in *compiled.Instruction, whole *int64) display.Row {
	row := display.Row{Cells: []string{"", "", "", fmt.Sprint(in.Offset), "    " + in.Text}}
	if in.Count != nil {
		row.Cells[0] = display.Estimate(display.Count(float64(*in.Count)), in.CountError > 0)
	}
	if in.SelfNS != nil && *in.SelfNS > 0 {
		if row.Cells[1], row.Cells[2] = estimateCell(in.SelfNS, in.ErrorNS), durationIfKnown(in.ErrorNS); *in.SelfNS > *whole/10 {
			row.Style = display.Red
		}
	}
	return row
}
