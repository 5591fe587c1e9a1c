package main

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/latecc-dev/internal/bench"
)

var benchCommand = cli.Command{
	Name:    "bench",
	Usage:   "[flags] [SECTION…]",
	Summary: "measure latecc against its targets and against other profilers",
	Details: `
The sections are ` + strings.Join(bench.SectionNames(), ", ") + `.
Without names, all before baselines run; with -only, time alone does. The groups of
programs are real, services, short, kernels, micro and blocked. Each runs at least two
rounds (real: one), whatever its budget. All tables are printed, and the main ones
also go into the page. The exit status is 1 if a target that was measured is missed.
Use an idle machine, and one run at a time in a work folder.`,
	Examples: []string{"latecc-dev bench", "latecc-dev bench -only=real,auto", "latecc-dev bench -write"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var o bench.Options
		registerWork(flags, &o.Work)
		flags.StringVar(&o.Page, "doc", "docs/performance.md", "the `page` to write; its plot goes beside it")
		flags.DurationVar(&o.Budget, "budget", 0, "the `time` to measure for, shared between the sections and groups (default: their own budgets)")
		flags.DurationVar(&o.Slice, "slice", 200*time.Millisecond, "the `time` that a run has before the next takes its turn; 0 runs each to its end")
		flags.BoolVar(&o.BuildOnly, "build", false, "build what the sections need, and measure nothing")
		flags.Func("only", "measure only these comma-separated `names` of groups, programs and variants, and leave the page as it is", o.Only.Add)
		writeOnly := flags.Bool("write", false, "write the page from the saved results, and measure nothing")
		return func(ctx context.Context, call *cli.Call) (err error) {
			if o.Sections, err = bench.SectionsNamed(call.Args, o.Only); err != nil {
				return cli.UsageError(err.Error())
			}
			if *writeOnly {
				return bench.WritePage(o.Work, o.Page)
			}
			return bench.Run(ctx, o, call.Stdout, call.Stderr)
		}
	},
}

var variantCommand = cli.Command{
	Name:     "variant",
	Usage:    "[flags] VARIANT PACKAGE",
	Summary:  "build a program as one of the benchmark's variants, and print the binary's path",
	Examples: []string{"latecc-dev variant early cmd/gofmt"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var work string
		registerWork(flags, &work)
		return func(_ context.Context, call *cli.Call) error {
			if len(call.Args) != 2 {
				return cli.UsageError("name a variant and a package")
			}
			binary, err := bench.Build(work, call.Args[0], call.Args[1], call.Stderr)
			if err == nil {
				fmt.Fprintln(call.Stdout, binary)
			}
			return err
		}
	},
}

func registerWork(flags *flag.FlagSet, work *string) {
	flags.StringVar(work, "work", "bin/_bench", "the `folder` for binaries, inputs and raw results")
}
