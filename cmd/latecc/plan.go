package main

import (
	"context"
	"flag"
	"fmt"
	"slices"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/code/plan"
)

var planCommand = cli.Command{
	Name:    "plan",
	Usage:   "[flags] [build flags] PACKAGES",
	Summary: "show what is probed, what is inlined where, and why",
	Details: `
Builds the packages with probes, runs nothing, and gives each source function's
fate: probed, inlined, both, skipped or dropped. Inlined copies are sought in the
named packages. What the linker drops is known if one of them is a command, or
with -test.

With -recording it adds the functions that are reachable and never ran, and each
dynamic call's possible and observed targets.`,
	Examples: []string{"latecc plan ./...", "latecc plan -v -filter='Reader' ./...", "latecc plan -recording=latecc.out ./..."},
	Choices:  map[string][]string{"fate": {"probed", "both", "inlined", "skipped", "dropped"}},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var c planCall
		c.register(flags)
		return c.run
	},
}

type planCall struct {
	target                      target.Target
	selection                   plan.Selection
	from                        source
	recordings                  []string
	dependencies, details, json bool
	limit                       int
}

func (c *planCall) register(flags *flag.FlagSet) {
	// A plan runs nothing, so it takes only the flags that shape a build.
	all := flag.NewFlagSet("", flag.ContinueOnError)
	registerTarget(all, &c.target)
	all.VisitAll(func(f *flag.Flag) {
		if !slices.Contains([]string{"test", "run", "bench", "benchtime"}, f.Name) {
			flags.Var(f.Value, f.Name, f.Usage)
		}
	})
	c.from.registerWithoutTimer(flags)
	flags.BoolVar(&c.target.Test, "test", false, "plan the packages' test binaries")
	flags.BoolVar(&c.dependencies, "deps", false, "also plan all that the packages import")
	flags.BoolVar(&c.details, "v", false, "list each function's symbols and inlined copies")
	flags.BoolVar(&c.json, "json", false, "print JSON, with every chosen function")
	flags.IntVar(&c.limit, "n", 50, "show this many `rows` of each table; 0 shows all")
	flags.Func("filter", "show only functions whose name matches this `regexp`", namePatternInto(&c.selection.Match))
	flags.Func("fate", "show only functions with this `fate`: probed, both, inlined, skipped or dropped", func(fate string) error {
		if c.selection.Fate = plan.Fate(fate); !slices.Contains(plan.Fates, c.selection.Fate) {
			return fmt.Errorf("choose from %v", plan.Fates)
		}
		return nil
	})
	flags.Func("recording", "join the plan with this `REC`, as latecc report takes it; may be repeated", func(rec string) error {
		c.recordings = append(c.recordings, rec)
		return nil
	})
}

func (c *planCall) run(ctx context.Context, call *cli.Call) (err error) {
	switch c.target.Sources = slices.Concat(call.Args, call.Passed); {
	case len(c.target.Sources) == 0:
		return cli.UsageError("name packages, such as . or ./...")
	case c.limit < 0:
		return cli.UsageError("-n cannot be negative; -n=0 shows all rows")
	}
	options := plan.Options{Target: &c.target, Dependencies: c.dependencies}
	if options.Toolexec, err = target.Instrumented(c.target.Probes); err != nil {
		return err
	}
	if len(c.recordings) > 0 || len(c.from.pids) > 0 || c.from.window > 0 {
		reading := *call
		reading.Args, reading.Passed = c.recordings, nil
		if options.Profile, err = c.from.load(ctx, &reading); err != nil {
			return err
		}
	}
	whole, err := plan.Make(ctx, options)
	if err != nil {
		return err
	}
	for _, warning := range whole.Warnings {
		call.Warn(warning)
	}
	chosen := whole.Select(c.selection)
	if c.json {
		return display.JSON(call.Stdout, chosen)
	}
	screen := display.NewScreen(call.Stdout)
	chosen.Write(screen, c.limit, c.details)
	return screen.Err()
}
