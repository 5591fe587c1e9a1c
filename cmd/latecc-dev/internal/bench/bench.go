// Package bench measures latecc against its targets and against other profilers.
//
// A workload is a program and its input (programs.go), in a group (groups.go), and a
// variant is a way to build and run one (variants.go). Each section (sections.go)
// plans comparisons of variants, which run in rounds (rounds.go, service.go). The
// raw measurements are saved (results.go), and every table is a function of them.
package bench

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"latecc/cmd/latecc-dev/internal/machine"
)

// Options say what to measure and where it goes.
type Options struct {
	Sections []Section
	Only     Filter
	// Work is the folder for binaries, inputs and raw results.
	Work string
	// Page is written after each section, unless Only leaves something out.
	Page string
	// Budget, unless 0, is shared between the sections and groups in the ratio of their own.
	Budget time.Duration
	// Slice is the length of the turns that the runs of a round take, or 0 for none.
	Slice     time.Duration
	BuildOnly bool
}

// Run measures with the latecc on PATH, and prints each section's tables. It
// saves each section as it ends, so a later failure loses nothing. A missed target is an error.
func Run(ctx context.Context, o Options, stdout, progress io.Writer) error {
	b, err := newBench(o, progress)
	if err != nil {
		return err
	}
	measuredOn, err := machine.Describe()
	if err != nil {
		return err
	}
	if err := b.prepareInputs(); err != nil {
		return err
	}
	results, batches := map[string]result{}, map[string][]batch{}
	var total time.Duration
	for _, s := range o.Sections {
		r := result{Machine: measuredOn}
		comparisons, err := s.plan(b, &r)
		if err != nil {
			return err
		}
		results[s.name], batches[s.name] = r, b.batches(s, comparisons)
		for _, batch := range batches[s.name] {
			total += batch.budget
		}
	}
	if o.BuildOnly {
		return nil
	}
	for _, s := range o.Sections {
		r := results[s.name]
		for _, batch := range batches[s.name] {
			if o.Budget > 0 {
				batch.budget = time.Duration(float64(batch.budget) / float64(total) * float64(o.Budget))
			}
			fmt.Fprintf(progress, "measuring %s for %.0f s\n", batch.name, batch.budget.Seconds())
			rows, err := b.measure(ctx, batch.comparisons, batch.budget)
			if err != nil {
				return err
			}
			r.Rows = append(r.Rows, rows...)
		}
		results[s.name] = r
		fmt.Fprintf(stdout, "\n## %s\n\n%s\n", s.name, s.render(r))
		if err := b.save(s.name, r); err != nil {
			return err
		}
	}
	verdicts := slices.DeleteFunc(judge(results), verdict.unmeasured)
	fmt.Fprintf(stdout, "\n## targets\n\n%s\n", renderTargets(verdicts))
	return misses(verdicts)
}

// A batch is comparisons that share rounds and a budget.
type batch struct {
	name        string
	comparisons []comparison
	budget      time.Duration
}

func (b *bench) batches(s Section, comparisons []comparison) (batches []batch) {
	if s.budget > 0 {
		return []batch{{s.name, comparisons, s.budget}}
	}
	for _, g := range groups {
		members := slices.DeleteFunc(slices.Clone(comparisons), func(c comparison) bool { return c.workload.group != g })
		budget := groupBudgets[g]
		if !b.Only.selectsAll() {
			budget = min(budget, filteredBudget)
		}
		if len(members) > 0 {
			batches = append(batches, batch{string(g), members, budget})
		}
	}
	return batches
}

// save keeps a filtered run apart, since the page holds only whole sections.
func (b *bench) save(section string, r result) error {
	if !b.Only.selectsAll() {
		return r.write(b.Work, section+".only")
	}
	if err := r.write(b.Work, section); err != nil {
		return err
	}
	return WritePage(b.Work, b.Page)
}

// Build builds a main package as the named variant, and returns the binary.
func Build(work, variantName, pkg string, progress io.Writer) (string, error) {
	variants := append([]variant{witnessed}, timedVariants...)
	i := slices.Index(namesOf(variants), variantName)
	if i < 0 {
		return "", fmt.Errorf("%s is not a variant (%s)", variantName, strings.Join(namesOf(variants), " "))
	}
	b, err := newBench(Options{Work: work}, progress)
	if err != nil {
		return "", err
	}
	p, kind := program(pkg), variants[i].build
	return b.binary(p, kind), b.need(p, kind)
}
