package bench

import "time"

// A group is workloads that are measured and judged together.
type group string

const (
	realGroup    group = "real"
	serviceGroup group = "services"
	shortGroup   group = "short"
	kernelGroup  group = "kernels"
	microGroup   group = "micro"
	blockedGroup group = "blocked"
)

var groups = []group{realGroup, serviceGroup, shortGroup, kernelGroup, microGroup, blockedGroup}

// groupBudgets add up to under sixteen minutes. That of the real programs is three rounds.
var groupBudgets = map[group]time.Duration{
	realGroup: 490 * time.Second, serviceGroup: 240 * time.Second, shortGroup: 70 * time.Second,
	kernelGroup: 60 * time.Second, microGroup: 25 * time.Second, blockedGroup: 40 * time.Second,
}

// filteredBudget is the most that a group takes when -only asks for a quick look.
const filteredBudget = time.Minute

// runsLong reports whether a run takes seconds, so that it needs no warm-up.
func (g group) runsLong() bool { return g == realGroup || g == serviceGroup || g == blockedGroup }

// leastRounds is the fewest that give an interval. One round of the real programs
// is long, and has an interval from the spread between them.
func (g group) leastRounds() int {
	if g == realGroup {
		return 1
	}
	return 2
}
