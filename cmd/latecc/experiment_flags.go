package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/lab/experiment"
)

// experimentHelp describes the kinds of target, for a command's details.
const experimentHelp = `
The target is a command, a package's tests (-test, -run), its benchmarks (-bench)
or a server (-ready and -load). Each benchmark keeps the iteration count of a first
run, and is timed by its own timer. A server is timed by its load command, which must
do a fixed amount of work. A target that fails or hangs is reported, not timed.`

// registerExperiment adds the flags of the target and of the experiment.
func registerExperiment(flags *flag.FlagSet, f *experiment.Options) {
	registerTarget(flags, &f.Target)
	flags.StringVar(&f.Stdin, "stdin", "", "give each run this `file` as its standard input")
	flags.StringVar(&f.Prepare, "prepare", "", "run this shell `command`, untimed, before each run")
	flags.StringVar(&f.Ready, "ready", "", "a server is ready once this `check` passes: host:port, a URL or a shell command")
	flags.StringVar(&f.Load, "load", "", "time this shell `command` against the server, then stop the server")
	flags.IntVar(&f.Status, "status", 0, "the exit `status` of a good run, if not 0")
	cli.DurationVar(flags, &f.Timeout, "timeout", 5*time.Minute, "a run that takes this `time` has hung; 0 waits for ever")
	cli.DurationVar(flags, &f.Limit, "limit", time.Minute, "start no new round after this `time`, once there are three; 0 is no limit")
	flags.IntVar(&f.Rounds, "rounds", 0, "run exactly this `number` of rounds")
	cli.DurationVar(flags, &f.Slice, "slice", 0, "against noise, let the runs of a round take turns of this `time`, such as 20ms")
	flags.Float64Var(&f.Precision, "precision", 1, "stop once the intervals are within this many `percent`")
	flags.BoolVar(&f.ShowOutput, "show-output", false, "copy each run's output to standard error; a failed run's is always shown")
}

// completeExperiment takes the package and its arguments from a parsed call, and checks the flags.
func completeExperiment(f *experiment.Options, call *cli.Call) error {
	switch {
	case (f.Ready == "") != (f.Load == ""):
		return cli.UsageError("a server needs both -ready and -load, as in -ready=localhost:8080 -load='./client -n 10000'")
	case checkRounds(f) != nil:
		return checkRounds(f)
	case f.Slice != 0 && f.Slice < time.Millisecond:
		return cli.UsageError("-slice is a millisecond or more, as in -slice=20ms")
	case f.Status < 0 || f.Status > 255:
		return cli.UsageError("-status is from 0 to 255")
	}
	if err := completeTarget(&f.Target, call); err != nil {
		return err
	}
	if f.Slice != 0 && (f.Load != "" || f.Prepare != "" || f.IsBenchmark()) {
		return cli.UsageError("-slice does not go with -bench, -load or -prepare: their timers would count the pauses, and their runs would share ports or files; leave it out")
	}
	if f.Stdin == "" || f.Prepare != "" {
		return nil // -prepare may make the file
	}
	if info, err := os.Stat(f.Stdin); err != nil {
		return fmt.Errorf("-stdin: %w", err)
	} else if !info.Mode().IsRegular() && f.Stdin != os.DevNull {
		return cli.UsageError("-stdin needs a regular file, since every run reads it afresh")
	}
	return nil
}

func checkRounds(f *experiment.Options) error {
	switch {
	case f.Rounds < 0 || f.Rounds == 1:
		return cli.UsageError("an interval needs -rounds=2 or more")
	case f.Timeout < 0 || f.Limit < 0:
		return cli.UsageError("-timeout and -limit cannot be negative")
	case !(f.Precision > 0):
		return cli.UsageError("-precision is a percentage above 0")
	}
	return nil
}
