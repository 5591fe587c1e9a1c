package diff

import (
	"cmp"
	"fmt"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/comparison"
)

// Markdown returns a summary for a pull request: the gate's findings, or without a gate
// the changes in counts. It has at most limit rows in a table; 0 is all.
func (r *Result) Markdown(limit int) string {
	var text strings.Builder
	heading := "What changed"
	if r.Gate != nil {
		heading = map[bool]string{true: "The gate passed", false: "The gate failed"}[r.Gate.Passed]
	}
	if r.Benchmark != "" {
		heading += " for " + code(r.Benchmark)
	}
	fmt.Fprintf(&text, "### %s\n\nFrom %s to %s", heading, code(describe(r.Before)), code(describe(r.After)))
	if r.Benchmark != "" {
		fmt.Fprintf(&text, ", in %s operations", display.Count(float64(r.Operations)))
	}
	if r.Gate != nil {
		fmt.Fprintf(&text, ", with a threshold of %g%%", r.Gate.Threshold)
	}
	text.WriteString(".\n")
	if r.Gate == nil && r.Leading != nil {
		text.WriteString("\n" + code(Lead(&r.Costs)) + "\n")
	}
	table := func(titles string, rows []string) {
		if len(rows) == 0 {
			return
		}
		fmt.Fprintf(&text, "\n| %s |\n|%s\n", titles, strings.Repeat("---|", strings.Count(titles, "|")+1))
		shown := min(cmp.Or(limit, len(rows)), len(rows))
		for _, row := range rows[:shown] {
			fmt.Fprintf(&text, "| %s |\n", row)
		}
		if shown < len(rows) {
			fmt.Fprintf(&text, "\nAnd %d more.\n", len(rows)-shown)
		}
	}
	figures := func(rows []display.Row, quote func(string) string) (lines []string) {
		for _, row := range rows {
			lines = append(lines, quote(row.Cells[3])+" | "+strings.Join(row.Cells[:3], " | "))
		}
		return lines
	}
	if r.Gate == nil {
		table("Whole run | Before | After | Change", figures(r.totalRows(), strings.Clone))
		for _, metric := range []comparison.Metric{comparison.Instructions, comparison.Calls} {
			rows, _ := r.rows(metric, false)
			table("Function, by "+metrics[metric].title+" | Before | After | Change", figures(rows, code))
		}
	} else {
		var rows []string
		for _, e := range r.Gate.Exceeded {
			cells := excessRow(e).Cells
			rows = append(rows, strings.Join([]string{code(e.Name), code(e.Place()), e.Cause.Quoted(code), excessTitle(e), cells[0], cells[1], cells[2]}, " | "))
		}
		table("Function | Line | Cause | Metric | Before | After | Change", rows)
		table("Gated functions | Before | After | Change", figures(gateTotals(r.Gate), strings.Clone))
		if r.Gate.Unseen != nil {
			text.WriteString("\n" + *r.Gate.Unseen + "\n")
		}
	}
	return text.String() + MarkdownWarnings(r.Warnings) + "\n"
}

// MarkdownWarnings returns them as a block of code, in which nothing is markup.
func MarkdownWarnings(warnings []string) (text string) {
	if len(warnings) > 0 {
		text = "\nWarnings:\n\n"
	}
	for _, warning := range warnings {
		text += "    " + display.Clean(warning) + "\n"
	}
	return text
}

// code returns a code span that is safe in a table.
func code(text string) string {
	if text == "" {
		return ""
	}
	// A backtick would end the span, and a bar the cell.
	return "`" + strings.NewReplacer("`", `\x60`, "|", `\x7c`).Replace(display.Clean(text)) + "`"
}
