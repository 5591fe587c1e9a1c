package words

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A CommonCause is one that several of a function's slowest calls have. The very slowest may have been unlucky in some other way.
type CommonCause struct {
	// Calls had it, of so many, for a mean of MeanNS.
	Calls  int    `json:"calls"`
	Of     int    `json:"of"`
	MeanNS int64  `json:"mean_ns"`
	Text   string `json:"text"`
}

// commonCauses returns the few that took the most time.
func commonCauses(calls []SlowCall) []CommonCause {
	const most = 3
	lengths := map[reason][]int64{}
	for i := range calls {
		for _, r := range calls[i].reasons {
			key := reason{before: r.before, after: r.after}
			lengths[key] = append(lengths[key], r.ns)
		}
	}
	causes := []CommonCause{}
	for r, each := range lengths {
		for _, ns := range each {
			r.ns += ns
		}
		if r.ns /= int64(len(each)); len(each) > 1 {
			causes = append(causes, CommonCause{len(each), len(calls), r.ns, fmt.Sprintf("%d of the %d slowest, on average, %s", len(each), len(calls), r)})
		}
	}
	slices.SortFunc(causes, func(a, b CommonCause) int {
		return cmp.Or(cmp.Compare(int64(b.Calls)*b.MeanNS, int64(a.Calls)*a.MeanNS), cmp.Compare(a.Text, b.Text))
	})
	if i := slices.IndexFunc(causes, func(c CommonCause) bool {
		return strings.HasSuffix(c.Text, forAP) || strings.HasSuffix(c.Text, forAPOrCore)
	}); i >= 0 {
		causes[i].Text += commonBusiest(calls)
	}
	return causes[:min(len(causes), most)]
}

// commonBusiest says what had the Ps in the most calls for which that is known.
func commonBusiest(calls []SlowCall) string {
	counts, most := map[string]int{}, ""
	for i := range calls {
		if busiest := calls[i].busiest; busiest != "" {
			if counts[busiest]++; counts[busiest] > counts[most] {
				most = busiest
			}
		}
	}
	if most == "" {
		return ""
	}
	return fmt.Sprintf("; in %d of the %d, the Ps are known to have run mostly %s", counts[most], len(calls), most)
}
