package words

import (
	"fmt"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/profile"
)

// RemarkCost says what a remark's line spent on it, and how often.
func RemarkCost(p *profile.Profile, r *remarks.Remark) string {
	cost := float64(r.CostNS)
	text := fmt.Sprintf("~%s ±%s, %s of the CPU", display.Duration(cost), display.Duration(float64(r.ErrorNS)), display.Percent(cost, p.ProgramCPU()))
	if r.CollectorNS > r.CostNS/20 {
		text += fmt.Sprintf(", with ~%s of the collector's", display.Duration(float64(r.CollectorNS)))
	}
	if r.Count != nil {
		text += "; " + display.Estimate(display.Count(float64(*r.Count)), !r.Exact) + " times"
	}
	return text
}

// RemarkNote is a remark as it stands beside its line.
func RemarkNote(r *remarks.Remark) string {
	return fmt.Sprintf("%s, ~%s: %s", r.Kind, display.Duration(float64(r.CostNS)), r.Reason)
}
