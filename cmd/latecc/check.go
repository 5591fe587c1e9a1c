package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/lab/check"
	"latecc/cmd/internal/lab/experiment"
)

var checkCommand = cli.Command{
	Name:    "check",
	Usage:   "[flags] " + targetUsage,
	Summary: "test whether this program's profile can be trusted",
	Details: `
It slows each of the hottest functions down, after optimisation, and sees whether the
profile gives that function the time that the program gained. It puts a known wait and
known slow calls into one function, and looks for both in the profile. It holds every call
that the profile shows against the disassembly. It also compares repeated runs, latecc's
modes and runtime/pprof. A profile that fails exits with 1.
` + experimentHelp,
	Examples: []string{"latecc check ./cmd/app -- input.txt", "latecc check -func=codec.decode -bench=Decode ./codec"},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var t experiment.Options
		var options check.Options
		registerExperiment(flags, &t)
		t.Precision, flags.Lookup("precision").DefValue = 3, "3"
		flags.IntVar(&options.Top, "top", 3, "delay this `number` of the hottest functions outside the runtime")
		flags.Func("func", "delay this `function` instead; may be repeated", func(name string) error {
			options.Functions = append(options.Functions, name)
			return nil
		})
		flags.BoolVar(&options.Pprof, "pprof", true, "put runtime/pprof through the same test")
		asJSON := flags.Bool("json", false, "print JSON")
		return func(ctx context.Context, call *cli.Call) error {
			if options.Top < 1 || max(options.Top, len(options.Functions)) > check.MostFunctions {
				return cli.UsageError(fmt.Sprintf("check from 1 to %d functions at a time", check.MostFunctions))
			}
			if err := completeExperiment(&t, call); err != nil {
				return err
			}
			return runCheck(ctx, call, &t, options, *asJSON)
		}
	},
}

func runCheck(ctx context.Context, call *cli.Call, t *experiment.Options, options check.Options, asJSON bool) (err error) {
	if options.Latecc, err = os.Executable(); err != nil {
		return err
	}
	ctx, lab, err := experiment.Open(ctx, t, call.Stderr)
	if err != nil {
		return err
	}
	defer lab.Close()
	result, err := check.Run(ctx, lab, t, options)
	if err != nil {
		return err
	}
	if asJSON {
		err = display.JSON(call.Stdout, result)
	} else {
		screen := display.NewScreen(call.Stdout)
		result.Write(screen)
		err = screen.Err()
	}
	if err == nil && result.Verdict == check.Wrong {
		return errors.New("the check failed")
	}
	return err
}
