package model

import "latecc/cmd/internal/data/profile"

// topRows are those that a reader acts on.
const topRows = 5

// Precision returns the largest error of the top rows' shares of the CPU, in percentage points.
func Precision(p *profile.Profile) (points float64) {
	whole, rows := max(p.ProgramCPU(), 1), p.Summaries()
	for _, s := range rows[:min(len(rows), topRows)] {
		points = max(points, 100*s.SelfError/whole)
	}
	return points
}
