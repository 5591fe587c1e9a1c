package main

import (
	"errors"
	"flag"
	"math"
	"strconv"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/lab/gate"
)

// gateFlags are those of the gate, which diff and compare share.
type gateFlags struct {
	gate            gate.Gate
	gated, markdown bool
	flags           *flag.FlagSet
}

func (g *gateFlags) register(flags *flag.FlagSet) {
	g.flags, g.gate.MinShare = flags, 1
	flags.Func("threshold", "fail if the work grew by more than this `percentage`", func(text string) error {
		g.gated = true
		return parsePercentage(text, &g.gate.Threshold)
	})
	flags.Func("metric", "gate these comma-separated `metrics`: "+gate.CheckNames()+"; the default is all but calls with -blocks, and calls without", func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			var check gate.Check
			if err := check.UnmarshalText([]byte(strings.TrimSpace(name))); err != nil {
				return err
			}
			g.gate.Checks = append(g.gate.Checks, check)
		}
		return nil
	})
	flags.UintVar(&g.gate.MinCalls, "min-calls", 100, "let the gate pass a growth of up to this many `calls`")
	flags.Func("min-share", "a function matters to the gate from this `percentage` of the run's work (default 1%)", func(text string) error {
		return parsePercentage(text, &g.gate.MinShare)
	})
	flags.Func("gate", "gate only the packages that match these comma-separated `patterns`; the default is all, or for calls the main module", func(patterns string) (err error) {
		g.gate.Packages, err = filter.PackagePattern(patterns)
		return err
	})
	flags.Func("focus", "gate only the functions that match this `regexp`, and all that they call", namePatternInto(&g.gate.Focus))
	flags.Func("ignore", "do not gate the functions that match this `regexp`, nor what only they call", namePatternInto(&g.gate.Ignore))
	flags.BoolVar(&g.markdown, "markdown", false, "print a summary in Markdown, as for a pull request")
}

func parsePercentage(text string, percent *float64) (err error) {
	*percent, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil || !(*percent >= 0) || math.IsInf(*percent, 1) {
		return errors.New("give a percentage, such as 10%")
	}
	return nil
}

func (g *gateFlags) check(json bool) (err error) {
	g.flags.Visit(func(f *flag.Flag) {
		switch f.Name {
		case "gate", "metric", "min-share", "focus", "ignore":
			if !g.gated {
				err = cli.UsageError("-" + f.Name + " needs a -threshold")
			}
		}
	})
	switch {
	case json && g.markdown:
		return cli.UsageError("-json and -markdown are different formats; choose one")
	case g.gate.MinShare >= 100:
		return cli.UsageError("-min-share must be under 100%, or no function would matter")
	}
	return err
}
