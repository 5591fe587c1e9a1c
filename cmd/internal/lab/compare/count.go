package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/lab/experiment"
)

// Counts are the runs of two builds with block counters, for a gate.
type Counts struct {
	A, B     CountedSide
	Warnings []string
}

// A CountedSide has the recordings of each round.
type CountedSide struct {
	Name   string
	Rounds [][]*recording.Recording
}

// countedRounds are enough to tell the counts that vary from those that do not.
const countedRounds = 3

// Count runs the pair with block counters, and times nothing. With tests, the target can
// be a pattern of many packages.
func Count(ctx context.Context, flags *experiment.Options, pair Pair, stderr io.Writer) (*Counts, error) {
	ctx, lab, err := experiment.Open(ctx, flags, stderr)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	if err := pair.checkOut(ctx, lab); err != nil {
		return nil, err
	}
	targets, err := pair.sharedPackages(ctx, flags)
	if err != nil {
		return nil, err
	}
	rounds := cmp.Or(flags.Rounds, countedRounds)
	c := &Counts{
		A: CountedSide{pair.A.Name, make([][]*recording.Recording, rounds)},
		B: CountedSide{pair.B.Name, make([][]*recording.Recording, rounds)},
	}
	for _, sources := range targets {
		one := *flags
		one.Sources, one.Probes.Blocks = sources, true
		// Not every package of a pattern needs to have a benchmark.
		if err := c.add(ctx, &one, &pair, stderr); err != nil && (len(targets) == 1 || !errors.Is(err, experiment.ErrNoBenchmark)) {
			return nil, err
		}
	}
	if len(c.A.Rounds[0]) == 0 {
		return nil, experiment.ErrNoBenchmark
	}
	c.Warnings = pair.warnings
	return c, nil
}

// sharedPackages returns the Sources of each target that both sides have.
func (p *Pair) sharedPackages(ctx context.Context, flags *experiment.Options) (targets [][]string, err error) {
	if !flags.Test || !strings.Contains(flags.Sources[0], "...") {
		return [][]string{flags.Sources}, nil
	}
	var tested [2][]string
	for i, side := range []*Side{&p.A, &p.B} {
		if tested[i], err = side.target(&flags.Target).TestedPackages(ctx); err != nil {
			return nil, fmt.Errorf("in %s: %w", side.Name, err)
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(tested[:]...)))) {
		if slices.Contains(tested[0], path) && slices.Contains(tested[1], path) {
			targets = append(targets, []string{path})
		} else {
			p.warnings = append(p.warnings, path+" is left out: it has tests on one side only")
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s matches no package that has tests on both sides", flags.Sources[0])
	}
	return targets, nil
}

// add builds and runs one package.
func (c *Counts) add(ctx context.Context, flags *experiment.Options, pair *Pair, stderr io.Writer) error {
	ctx, lab, err := experiment.Open(ctx, flags, stderr)
	if err != nil {
		return err
	}
	defer lab.Close()
	// Tests then draw the same numbers from math/rand in every run, unless the user says otherwise.
	settings := []string{"LATECC_MODE=count", "GODEBUG=randautoseed=0," + os.Getenv("GODEBUG")}
	var variants []experiment.Variant
	for _, side := range []*Side{&pair.A, &pair.B} {
		v := experiment.Variant{Name: flags.Sources[0] + ", " + side.Name, Env: settings}
		if v.Binary, err = side.build(ctx, lab, flags, v.Name, true); err != nil {
			return err
		}
		variants = append(variants, v)
	}
	if err := cmp.Or(pair.checkProfile(variants[0].Binary), pair.skipUnsharedTests(ctx, flags, variants)); err != nil {
		return err
	}
	for round := range c.A.Rounds {
		runs, err := lab.Round(ctx, variants, fmt.Sprintf("round %d of %d", round+1, len(c.A.Rounds)))
		if err != nil {
			return err
		}
		for i, side := range []*CountedSide{&c.A, &c.B} {
			recordings, err := runs[i].Recordings()
			if err != nil {
				return err
			}
			runs[i].Discard()
			side.Rounds[round] = append(side.Rounds[round], recordings...)
		}
	}
	return nil
}
