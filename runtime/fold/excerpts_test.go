package fold

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

// However many excerpts come, a table keeps each leader, and gives the rest of its room to the slowest.
func TestExcerptsGoToLeadersAndThenTheSlowest(t *testing.T) {
	const groups, most = 5, 12
	for seed := range uint64(50) {
		random, table := rand.New(rand.NewPCG(seed, 1)), newTable(1<<15)
		var all []Excerpt
		for _, wall := range random.Perm(200) {
			group := uint32(random.IntN(groups))
			x := Excerpt{Function: 1 + group%2, Labels: group / 2, End: uint64(1+wall) << (8 * group)}
			if room := table.roomFor(&x, most, 0); room != nil {
				*room = x
			}
			all = append(all, x)
		}
		slowestFirst := func(a, b Excerpt) int { return cmp.Compare(b.End, a.End) }
		slices.SortFunc(all, slowestFirst)
		var want []Excerpt
		for i, x := range all {
			if i <= most-groups || !slices.ContainsFunc(all[:i], func(slower Excerpt) bool { return slower.outdoes(&x) }) {
				want = append(want, x)
			}
		}
		if got := slices.SortedFunc(slices.Values(table.Excerpts()), slowestFirst); !slices.Equal(got, want) {
			t.Fatalf("seed %d: kept %v, want %v", seed, got, want)
		}
	}
}
