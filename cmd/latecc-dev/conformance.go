package main

import (
	"context"
	"flag"
	"os"
	"regexp"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/latecc-dev/internal/conformance"
)

var conformanceCommand = cli.Command{
	Name:     "conformance",
	Usage:    "[flags]",
	Summary:  "run Go's own tests plain, in auto mode and in full mode",
	Details:  "Each result is kept in the work folder, so a stopped run resumes.",
	Examples: []string{"latecc-dev conformance -only='^sync$'", "latecc-dev conformance -work=bin/_conformance -for=1h"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		o := conformance.Options{RestartArgs: os.Args[1:]}
		flags.StringVar(&o.Work, "work", "", "the `folder` that keeps results and logs (default: a temporary one)")
		flags.StringVar(&o.Doc, "doc", "", "write the counts into this `page`")
		flags.DurationVar(&o.Limit, "for", 0, "stop after this `time`; 1ns only reports")
		flags.IntVar(&o.Jobs, "p", 2, "the `number` of packages or programs to run at once")
		flags.BoolVar(&o.Blocks, "blocks", false, "build with -blocks, and write no page")
		only := flags.String("only", "", "run only the packages and programs that match this `regexp`")
		return func(ctx context.Context, call *cli.Call) (err error) {
			if len(call.Args) > 0 {
				return cli.UsageError("choose packages with -only")
			}
			if o.Only, err = regexp.Compile(*only); err != nil {
				return cli.UsageError("-only: " + err.Error())
			}
			if o.Blocks {
				o.Doc = "" // its table is of the usual build
			}
			o.Stdout, o.Stderr = call.Stdout, call.Stderr
			return conformance.Run(ctx, o)
		}
	},
}
