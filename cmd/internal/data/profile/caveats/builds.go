package caveats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// checkBuilds warns of a program that the profile has in several builds, as during a roll-out.
func checkBuilds(p *profile.Profile) {
	type build struct {
		first     *recording.Process
		processes int
	}
	var programs []string
	builds := map[string][]*build{}
	for i := range p.Processes {
		process := &p.Processes[i]
		program := process.Program()
		if builds[program] == nil {
			programs = append(programs, program)
		}
		at := slices.IndexFunc(builds[program], func(b *build) bool { return b.first.BuildID == process.BuildID })
		if at < 0 {
			at, builds[program] = len(builds[program]), append(builds[program], &build{first: process})
		}
		builds[program][at].processes++
	}
	for _, program := range programs {
		all := builds[program]
		if len(all) < 2 {
			continue
		}
		slices.SortStableFunc(all, func(a, b *build) int { return cmp.Compare(b.processes, a.processes) })
		var parts []string
		for _, b := range all[:min(len(all), 4)] {
			parts = append(parts, fmt.Sprintf("%d like %s", b.processes, b.first.Name()))
		}
		p.Warn(fmt.Sprintf("%d different builds of %s are merged, so lines may be mixed up: of the processes, %s; -by=process parts them, and latecc diff compares builds",
			len(all), program, strings.Join(parts, " and ")))
	}
}
