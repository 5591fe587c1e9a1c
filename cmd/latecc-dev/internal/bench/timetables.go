package bench

import (
	"fmt"
	"maps"
	"slices"

	"latecc/cmd/internal/base/stats"
)

// variantsIn returns those that some row compares with plain.
func variantsIn(rows []row) []variant {
	return slices.DeleteFunc(slices.Clone(timedVariants), func(v variant) bool {
		return v == plain || !slices.ContainsFunc(rows, func(r row) bool { return len(r.Runs[v.name]) > 0 })
	})
}

// byVariant is a table with a column for each variant, after one for the plain build.
type byVariant struct {
	table
	variants []variant
}

func newByVariant(corner string, rows []row) *byVariant {
	t := &byVariant{variants: variantsIn(rows)}
	t.line(corner, plain.name, func(v variant) string { return v.name })
	return t
}

func (t *byVariant) line(name, plainCell string, cell func(variant) string) {
	cells := []string{name, plainCell}
	for _, v := range t.variants {
		cells = append(cells, cell(v))
	}
	t.add(cells...)
}

func renderTime(r result) string {
	texts := timeTables(r)
	for _, v := range []variant{auto, full} {
		if t := estimateTable(r, v); len(t) > 1 {
			texts = append(texts, "The overhead of `"+v.name+"` in percent: measured, as the report's header estimates it, and that estimate's parts.", t.String())
		}
	}
	return paragraphs(texts...)
}

// summariseTime leaves out the header's estimates, of which the targets have the worst.
func summariseTime(r result) string { return paragraphs(timeTables(r)...) }

func timeTables(r result) (texts []string) {
	for _, g := range groups {
		rows := r.rowsOf(g)
		if len(rows) == 0 {
			continue
		}
		title := fmt.Sprintf("%s, n=%d", g, len(rows[0].Runs[plain.name]))
		switch g {
		case serviceGroup:
			texts = append(texts, slowdownTable(r, g, title+": CPU for each request", cpu, "%.1f µs", 1e6/requestsPerRun),
				slowdownTable(r, g, title+": p99", p99, "%.2f ms", 1e3))
		case blockedGroup:
			texts = append(texts, blockedTable(rows, title+": share of a core"))
		default:
			texts = append(texts, slowdownTable(r, g, title+": CPU", cpu, "%.2f s", 1))
		}
	}
	return texts
}

// slowdownTable gives the plain build's figure, times scale, and each variant's over it.
func slowdownTable(r result, g group, title string, read metric, format string, scale float64) string {
	rows := r.rowsOf(g)
	t := newByVariant(title, rows)
	for _, row := range rows {
		t.line(row.Name, figure(format, scale*row.median(plain.name, read)), func(v variant) string { return precisely(row.slowdown(v, read)) })
	}
	if len(rows) > 1 {
		t.line("**geometric mean**", "", func(v variant) string { return precisely(r.meanSlowdown(v, g, read)) })
	}
	return t.String()
}

func blockedTable(rows []row, title string) string {
	t := newByVariant(title, rows)
	for _, row := range rows {
		t.line(row.Name, figure("%.1f%%", row.median(plain.name, coreShare)), func(v variant) string {
			added := row.addedShare(v)
			return figure("%+.1f", added.value) + plusOrMinus("%.1f", added.margin)
		})
	}
	return t.String()
}

// addedShare is the percent of a core that v adds to the plain build's.
func (r row) addedShare(v variant) reading {
	bases, added := r.pairs(v.name, plain.name, coreShare)
	for i := range added {
		added[i] -= bases[i]
	}
	mean, margin := stats.Mean(added)
	return reading{value: mean, margin: margin}
}

// overheads returns v's measured overhead and the header's estimate, in percent.
func (r row) overheads(v variant) (measured reading, estimated float64) {
	return overhead(r.Name, r.slowdown(v, cpu)), percentOver(r.median(v.name, estimatedRatio))
}

func estimateTable(r result, v variant) table {
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(r row) bool { return len(r.values(v.name, estimatedRatio)) == 0 })
	if len(rows) == 0 {
		return nil
	}
	parts := slices.Sorted(maps.Keys(rows[0].Runs[v.name][0].Reported.Parts))
	t := table{append([]string{"Program", "Measured", "Estimated", "At most"}, parts...)}
	for _, row := range rows {
		measured, estimated := row.overheads(v)
		cells := []string{row.Name, figure("%.1f", measured.value) + plusOrMinus("%.1f", measured.margin), figure("%.1f", estimated), figure("%.1f", percentOver(row.median(v.name, mostRatio)))}
		for _, part := range parts {
			cells = append(cells, figure("%.1f", row.median(v.name, estimatedPart(part))))
		}
		t.add(cells...)
	}
	return t
}
