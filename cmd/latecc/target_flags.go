package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/build/target"
)

// targetUsage is how commands write a target.
const targetUsage = "[build flags] PACKAGE [-- ARGS]"

// The go command's build flags, which are passed on as they are.
var (
	switchBuildFlags = []string{"a", "asan", "buildvcs", "cover", "modcacherw", "msan", "race", "trimpath", "x"}
	valueBuildFlags  = []string{
		"asmflags", "buildmode", "covermode", "coverpkg", "gcflags", "ldflags", "mod", "modfile", "overlay", "p", "pgo", "tags",
	}
)

// registerTarget adds the flags that describe a target.
func registerTarget(flags *flag.FlagSet, t *target.Target) {
	t.Probes.Register(flags)
	flags.BoolVar(&t.Test, "test", false, "run the package's test binary, in the package's folder")
	for name, usage := range map[string]string{
		"run":       "run only the tests that match this `regexp`; implies -test",
		"bench":     "run the benchmarks that match this `regexp`, and no test unless -run says so; implies -test",
		"benchtime": "run each benchmark for this `time`, or this many times, as 100x",
	} {
		flags.Func(name, usage, appendFlag(&t.TestFlags, "test."+name))
	}
	for _, name := range switchBuildFlags {
		flags.BoolFunc(name, "", appendFlag(&t.BuildFlags, name))
	}
	for _, name := range valueBuildFlags {
		flags.Func(name, "", appendFlag(&t.BuildFlags, name))
	}
}

func appendFlag(list *[]string, name string) func(string) error {
	return func(value string) error {
		*list = append(*list, "-"+name+"="+value)
		return nil
	}
}

// completeTarget takes the package and its arguments from a parsed call.
func completeTarget(t *target.Target, call *cli.Call) error {
	notSource := func(arg string) bool { return !strings.HasSuffix(arg, ".go") }
	switch {
	case len(call.Args) == 0 && (t.Test || len(t.TestFlags) > 0):
		call.Args = []string{"."} // as for go test
	case len(call.Args) == 0:
		return cli.UsageError("name a package, such as . or ./cmd/app")
	case len(call.Args) > 1 && slices.ContainsFunc(call.Args, notSource):
		return cli.UsageError(fmt.Sprintf("name one package; the program's arguments go after --, as in %s -- %s", call.Args[0], call.Args[1]))
	}
	t.Sources = call.Args
	t.SetArguments(call.Passed)
	return nil
}
