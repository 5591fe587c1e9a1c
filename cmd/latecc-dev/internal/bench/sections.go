package bench

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// A Section is a part of the benchmark that runs by itself.
type Section struct {
	name string
	// budget is 0 if each group of workloads has its own, or if nothing is timed.
	budget time.Duration
	// extra sections need many more builds or minutes, and run only when named.
	extra bool
	// plan builds what the section needs. It returns the comparisons to time, or
	// fills in the figures that do not depend on timing.
	plan func(*bench, *result) ([]comparison, error)
	// render gives every table, and forPage those that the page keeps. Without
	// forPage, the page has only the section's rows among the targets.
	render, forPage func(result) string
}

var sections = []Section{
	{name: "time", plan: planTime, render: renderTime, forPage: summariseTime},
	{name: "calls", budget: 8 * time.Second, plan: planCalls, render: renderCalls},
	{name: "double", budget: 6 * time.Second, plan: planDouble, render: renderDouble},
	{name: "startup", budget: 4 * time.Second, plan: planStartUp, render: renderStartUp},
	{name: "rebuild", budget: 6 * time.Second, plan: planRebuild, render: renderRebuild},
	{name: "code", plan: planCode, render: renderCode, forPage: summariseCode},
	{name: "baselines", extra: true, budget: 200 * time.Second, plan: planBaselines, render: renderTime, forPage: summariseBaselines},
	{name: "inlining", extra: true, budget: 130 * time.Second, plan: planInlining, render: renderInlining, forPage: renderInlining},
	{name: "compile-time", extra: true, budget: 100 * time.Second, plan: planCompileTime, render: renderCompileTime},
}

// SectionNames lists the sections in the order in which they run.
func SectionNames() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

// SectionsNamed returns, for no names, all but the extra ones, or under a filter only time.
func SectionsNamed(names []string, only Filter) (chosen []Section, err error) {
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(sections), func(s Section) bool { return s.extra || !only.selectsAll() && s.name != "time" }), nil
	}
	for _, name := range names {
		i := slices.Index(SectionNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("there is no section %q", name)
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}

// The rounds in which latecc report reads a run's recording.
const (
	noReports = 0
	// fewReports is enough for a median, and leaves the budget to the runs.
	fewReports = 5
	allReports = math.MaxInt
)

func planTime(b *bench, _ *result) ([]comparison, error) {
	return b.planVariants(groups, b.Only.variantsOr(plain, control, count, auto, pprof, flight))
}

// baselineGroups are short enough for variants that slow a program many times.
var baselineGroups = []group{shortGroup, kernelGroup}

func planBaselines(b *bench, _ *result) ([]comparison, error) {
	return b.planVariants(baselineGroups, b.Only.variantsOr(plain, off, auto, full, trace, coverCount, coverAtomic, early))
}

func (b *bench) planVariants(chosen []group, variants []variant) (comparisons []comparison, err error) {
	var light, heavy []variant
	for _, v := range variants {
		if v.heavy {
			heavy = append(heavy, v)
		} else {
			light = append(light, v)
		}
	}
	for _, w := range b.workloads() {
		if !slices.Contains(chosen, w.group) {
			continue
		}
		c, rest := comparison{workload: w}, heavy
		if err := b.enter(&c, w, fewReports, light...); err != nil {
			return nil, err
		}
		if w.isKernel() && heavy != nil {
			rest = append([]variant{shortPlain}, heavy...)
		}
		if err := b.enterShortened(&c, fewReports, rest...); err != nil {
			return nil, err
		}
		comparisons = append(comparisons, c)
	}
	return comparisons, nil
}

func (b *bench) enterShortened(c *comparison, reports int, variants ...variant) error {
	if len(variants) == 0 {
		return nil
	}
	short, err := b.shortened(c.workload)
	if err != nil {
		return err
	}
	return b.enter(c, short, reports, variants...)
}

// gainFromInlining names the workloads that have a speed-up to find.
var gainFromInlining = []string{"gofmt", "bounce", "nbody", "queens", "richards", "towers"}

func planInlining(b *bench, _ *result) (comparisons []comparison, err error) {
	for _, w := range b.workloads() {
		if !slices.Contains(gainFromInlining, w.name) {
			continue
		}
		c := comparison{workload: w}
		err := b.enter(&c, w, allReports, plain, plainNoInline, auto, autoNoInline)
		if err == nil && slices.Contains(b.Only.variantsOr(early), early) {
			err = b.enterShortened(&c, noReports, early, earlyNoInline)
		}
		if err != nil {
			return nil, err
		}
		comparisons = append(comparisons, c)
	}
	return comparisons, nil
}

const (
	// callsPerThread makes start-up a small part of a run.
	callsPerThread = 4_000_000

	clockReads = "clock"
	oneThread  = "one thread"
	allCores   = "all cores"
)

func planCalls(b *bench, _ *result) (comparisons []comparison, err error) {
	everyRoundFull := full
	everyRoundFull.share = 0
	for _, loop := range []struct {
		name, operation string
		threads         int
		variants        []variant
	}{
		{clockReads, "clock", 1, []variant{plain}},
		{oneThread, "call", 1, []variant{plain, everyRoundFull}},
		{allCores, "call", runtime.NumCPU(), []variant{plain, everyRoundFull}},
	} {
		c := comparison{workload: workload{name: loop.name, program: calls, args: []string{loop.operation, strconv.Itoa(loop.threads), strconv.Itoa(callsPerThread)}}}
		// Every run times the same number of calls, so one report will do.
		if err := b.enter(&c, c.workload, 1, loop.variants...); err != nil {
			return nil, err
		}
		comparisons = append(comparisons, c)
	}
	return comparisons, nil
}

// planDouble checks the method: twice the work must come out as twice the time.
func planDouble(b *bench, _ *result) ([]comparison, error) {
	c := comparison{workload: kernelWorkload("richards")}
	if err := b.enter(&c, c.workload, noReports, plain); err != nil {
		return nil, err
	}
	twice, err := b.scaled(c.workload, 2)
	if err == nil {
		err = b.enter(&c, twice, noReports, doubled)
	}
	return []comparison{c}, err
}

func planStartUp(b *bench, _ *result) ([]comparison, error) {
	c := comparison{workload: workload{name: "start-up", program: kernels, args: []string{"sieve", "0"}}}
	err := b.enter(&c, c.workload, noReports, plain, control, off, count, auto, pprof)
	return []comparison{c}, err
}

func planCompileTime(b *bench, _ *result) ([]comparison, error) { return b.planBuilds("-a") }
func planRebuild(b *bench, _ *result) ([]comparison, error)     { return b.planBuilds() }

// planBuilds times go build of gofmt, onto binaries that are up to date.
func (b *bench) planBuilds(flags ...string) ([]comparison, error) {
	c := comparison{workload: workload{name: gofmt.name()}, timesBuilds: true}
	for _, v := range []variant{plain, control, wrapped} {
		c.entries = append(c.entries, entry{variant: v, path: "go", args: b.buildArgs(gofmt, v.build, flags...)})
	}
	return []comparison{c}, b.need(gofmt, plainBuild, lateccBuild)
}
