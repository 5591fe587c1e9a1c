package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/lab/compare"
	"latecc/cmd/internal/lab/experiment"
	"latecc/cmd/internal/view/page"
)

var compareCommand = cli.Command{
	Name:    "compare",
	Usage:   "[flags] " + targetUsage,
	Summary: "show what inlining, any other build flag, or a git revision buys",
	Details: `
Build a is the usual one, and b has no inlining. Each is built with and without
probes, and the four run in shuffled rounds. The result ends with the hot calls
that a did not inline, and the compiler's reasons.

-rev-a and -rev-b build git revisions instead, from copies; the one that is not
given is the working tree. With -threshold nothing is timed: the two builds run with
block counters, and b must pass the gate of latecc diff. Its tests can be ./... .
` + experimentHelp,
	Examples: []string{
		"latecc compare ./cmd/app -- input.txt",
		"latecc compare -in=example.org/app/codec -bench=Decode ./codec",
		"latecc compare -without=pgo -pgo=default.pgo ./cmd/app",
		"latecc compare -flags-a='-gcflags=all=-B' -flags-b='-tags=purego' ./cmd/app",
		"latecc compare -rev-a=v1.4.0 -rev-b=main -bench=Decode ./codec",
		"latecc compare -rev-a=origin/main -threshold=10% -test ./...",
	},
	Choices: map[string][]string{"without": {"inlining", "pgo"}, "mode": {"auto", "full"}},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var c compareCall
		c.register(flags)
		return c.run
	},
}

type compareCall struct {
	experiment        experiment.Options
	without, in, mode string
	a, b              []string
	revA, revB, html  string
	json              bool
	limit             int
	gateFlags         gateFlags
}

func (c *compareCall) register(flags *flag.FlagSet) {
	registerExperiment(flags, &c.experiment)
	flags.StringVar(&c.without, "without", "", "the `optimisation` that build b lacks: inlining (the default) or pgo")
	flags.StringVar(&c.in, "in", "", "turn inlining off only in packages that match these comma-separated `patterns`")
	flags.Func("flags-a", "give build a these build `flags`, and leave inlining on in both", buildFlagsInto(&c.a))
	flags.Func("flags-b", "give build b these build `flags`, and leave inlining on in both", buildFlagsInto(&c.b))
	flags.Func("rev-a", "build a from this git `revision`, and leave inlining on in both", revisionInto(&c.revA))
	flags.Func("rev-b", "build b from this git `revision`, and leave inlining on in both", revisionInto(&c.revB))
	c.gateFlags.register(flags)
	flags.StringVar(&c.mode, "mode", "auto", "the `mode`: auto, or full for exact counts at call sites and rougher times")
	flags.BoolVar(&c.json, "json", false, "print JSON, with every row")
	flags.StringVar(&c.html, "html", "", "also write the result to this `file`, as a page with plots")
	flags.IntVar(&c.limit, "n", 10, "show this many `rows` of each table; 0 shows all")
}

// revisionInto refuses the empty name that an unset variable leaves in a script.
func revisionInto(name *string) func(string) error {
	return func(text string) error {
		if *name = text; text == "" {
			return errors.New("name a branch, a tag or a commit")
		}
		return nil
	}
}

func buildFlagsInto(list *[]string) func(string) error {
	return func(text string) error {
		words, err := target.SplitFlags(text)
		if err != nil {
			return err
		}
		var t target.Target
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		registerTarget(flags, &t)
		if err := flags.Parse(words); err != nil {
			return err
		}
		if flags.NArg() > 0 {
			return fmt.Errorf("%s is not a build flag; quote a value that has spaces", flags.Arg(0))
		}
		flags.Visit(func(f *flag.Flag) {
			if f.Usage != "" {
				err = fmt.Errorf("-%s is not a flag of go build, and must be the same for both builds", f.Name)
			}
		})
		*list = append(*list, t.BuildFlags...)
		return err
	}
}

func (c *compareCall) check() error {
	switch byFlags := len(c.a)+len(c.b) > 0; {
	case c.without != "" && c.without != "inlining" && c.without != "pgo":
		return cli.UsageError(fmt.Sprintf("cannot build without %q; choose inlining or pgo, or give any flags with -flags-a and -flags-b", c.without))
	case byFlags && c.without+c.in != "":
		return cli.UsageError("-flags-a and -flags-b choose the builds, and so do -without and -in; use one way")
	case c.revA+c.revB != "" && c.without+c.in != "":
		return cli.UsageError("-rev-a and -rev-b choose the builds, and so do -without and -in; use one way")
	case c.without == "pgo" && c.in != "":
		return cli.UsageError("-in is about inlining; a profile guides the whole build")
	case c.mode != "auto" && c.mode != "full":
		return cli.UsageError(fmt.Sprintf("mode %q gives no times to compare; choose auto or full", c.mode))
	case c.gateFlags.gated && c.html != "":
		return cli.UsageError("-html shows times, and -threshold takes none; -markdown summarises the gate")
	case c.gateFlags.markdown && !c.gateFlags.gated:
		return cli.UsageError("-markdown summarises the gate, and needs a -threshold")
	case c.html == "-":
		return cli.UsageError("-html needs a file; standard output has the text or the JSON")
	case c.limit < 0:
		return cli.UsageError("-n cannot be negative; -n=0 shows all rows")
	}
	return c.gateFlags.check(c.json)
}

func (c *compareCall) pair(ctx context.Context) (compare.Pair, error) {
	switch {
	case c.revA+c.revB != "":
		pair := compare.OfFlags(c.a, c.b)
		err := pair.AtRevisions(ctx, &c.experiment.Target, c.revA, c.revB)
		return pair, err
	case len(c.a)+len(c.b) > 0:
		return compare.OfFlags(c.a, c.b), nil
	case c.without == "pgo":
		return compare.WithoutPGO(), nil
	}
	return compare.WithoutInlining(ctx, &c.experiment.Target, strings.Fields(strings.ReplaceAll(c.in, ",", " ")))
}

func (c *compareCall) run(ctx context.Context, call *cli.Call) error {
	if err := errors.Join(completeExperiment(&c.experiment, call), c.check()); err != nil {
		return err
	}
	pair, err := c.pair(ctx)
	if err != nil {
		return err
	}
	if c.gateFlags.gated {
		return c.gate(ctx, call, pair)
	}
	result, err := compare.Run(ctx, &c.experiment, pair, c.mode, call.Stderr)
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		call.Warn(warning)
	}
	if c.json {
		err = display.JSON(call.Stdout, result)
	} else {
		screen := display.NewScreen(call.Stdout)
		result.Write(screen, c.limit)
		err = screen.Err()
	}
	if err != nil || c.html == "" {
		return err
	}
	return writeResult(call, c.html, func(w io.Writer) error { return page.Compare(w, result, c.limit) })
}

// gate holds build b against a by their counts. Of benchmarks it takes the timed parts.
func (c *compareCall) gate(ctx context.Context, call *cli.Call, pair compare.Pair) error {
	counts, err := compare.Count(ctx, &c.experiment, pair, call.Stderr)
	if err != nil {
		return err
	}
	d := differ{gateFlags: c.gateFlags, selection: filter.Selection{Limit: c.limit}, timer: timer{on: c.experiment.IsBenchmark()}, json: c.json}
	before, after := d.newSide(counts.A.Name), d.newSide(counts.B.Name)
	for round := range counts.A.Rounds {
		if err := errors.Join(before.Add(counts.A.Rounds[round]), after.Add(counts.B.Rounds[round])); err != nil {
			return err
		}
	}
	return d.show(call, before, after, counts.Warnings)
}
