package compare

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/build/revision"
	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/lab/experiment"
)

// AtRevisions has the builds come from two git revisions. An empty name means the
// working tree as it is.
func (p *Pair) AtRevisions(ctx context.Context, t *target.Target, a, b string) (err error) {
	if i := slices.IndexFunc(t.Sources, filepath.IsAbs); i >= 0 {
		return fmt.Errorf("%s is in no revision; name the package by a relative path or its import path", t.Sources[i])
	}
	for side, name := range map[*Side]string{&p.A: a, &p.B: b} {
		source := "the working tree"
		if name != "" {
			if side.revision, err = revision.Resolve(ctx, name); err != nil {
				return err
			}
			source, side.Commit = side.revision.String(), &side.revision.Commit
		}
		if len(side.Flags) > 0 {
			source += " " + side.Name
		}
		side.Name = source
	}
	return nil
}

func (p *Pair) ofRevisions() bool { return p.A.revision != nil || p.B.revision != nil }

// checkOut puts the sides' revisions in folders of the lab.
func (p *Pair) checkOut(ctx context.Context, lab *experiment.Lab) error {
	for _, side := range []*Side{&p.A, &p.B} {
		if side.revision == nil {
			continue
		}
		folder, err := lab.Folder()
		if err != nil {
			return err
		}
		lab.Say("checking out %v", side.revision)
		var missing []string
		if side.dir, missing, err = side.revision.CheckOut(ctx, folder); err != nil {
			return err
		}
		for _, path := range missing {
			p.warnings = append(p.warnings, fmt.Sprintf("%v lacks its submodule %s: fetch it, with git submodule update --init", side.revision, path))
		}
	}
	return nil
}

// skipUnsharedTests has the variants leave out the tests that only one of two revisions
// has, since a new test is more work and no regression.
func (p *Pair) skipUnsharedTests(ctx context.Context, flags *experiment.Options, variants []experiment.Variant) error {
	if !p.ofRevisions() || !flags.Test || flags.IsBenchmark() {
		return nil
	}
	sides := map[string]int{}
	for i, v := range variants[:2] {
		list, err := v.Binary.Command(ctx, []string{"-test.list=^(Test|Example|Fuzz)"}, "LATECC_MODE=off").Output()
		if err != nil {
			return fmt.Errorf("cannot list the tests of %s: %w", v.Name, err)
		}
		for _, name := range testName.FindAllString(string(list), -1) {
			sides[name] |= 1 << i
		}
	}
	maps.DeleteFunc(sides, func(_ string, in int) bool { return in == 0b11 })
	if len(sides) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(sides))
	if slices.ContainsFunc(flags.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.skip") }) {
		p.warnings = append(p.warnings, "-skip must also match the tests that only one revision has: "+strings.Join(names, ", "))
		return nil
	}
	p.warnings = append(p.warnings, "tests that only one revision has are left out: "+strings.Join(names, ", "))
	for i := range variants {
		variants[i].Args = slices.Insert(slices.Clone(flags.Args), 0, "-test.skip=^("+strings.Join(names, "|")+")$")
	}
	return nil
}

var testName = regexp.MustCompile(`(?m)^(Test|Example|Fuzz)[\pL\pN_]*$`)

// checkSameBenchmarks refuses to time a build that lacks one of the other's benchmarks.
func checkSameBenchmarks(a, b *experiment.Run) error {
	for _, benchmark := range a.Benchmarks {
		if !slices.ContainsFunc(b.Benchmarks, func(other experiment.Benchmark) bool { return other.Name == benchmark.Name }) {
			return fmt.Errorf("build b has no %s; choose benchmarks that both have with -bench", benchmark.Name)
		}
	}
	return nil
}
