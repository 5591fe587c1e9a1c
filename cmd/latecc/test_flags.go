package main

import (
	"flag"
	"path/filepath"
	"regexp"

	"latecc/cmd/internal/build/target"
)

// The flags of go test that registerTarget does not have. Its -json and -list are views here.
var (
	switchTestFlags = []string{"benchmem", "failfast", "fullpath", "short", "v"}
	valueTestFlags  = []string{
		"blockprofilerate", "count", "cpu", "memprofilerate", "mutexprofilefraction", "parallel", "shuffle", "timeout",
	}
	fileTestFlags = []string{"blockprofile", "coverprofile", "cpuprofile", "memprofile", "mutexprofile", "trace"}
)

// registerTestFlags adds the rest of go test's flags to those of a target, each also as -test.NAME.
func registerTestFlags(flags *flag.FlagSet, t *target.Target) {
	for _, prefix := range []string{"", "test."} {
		for _, name := range switchTestFlags {
			flags.BoolFunc(prefix+name, "", appendFlag(&t.TestFlags, "test."+name))
		}
		for _, name := range valueTestFlags {
			flags.Func(prefix+name, "", appendFlag(&t.TestFlags, "test."+name))
		}
		for _, name := range fileTestFlags {
			flags.Func(prefix+name, "", func(file string) error {
				if name == "coverprofile" {
					t.BuildFlags = append(t.BuildFlags, "-cover")
				}
				// The test runs in its package's folder.
				file, err := filepath.Abs(file)
				t.TestFlags = append(t.TestFlags, "-test."+name+"="+file)
				return err
			})
		}
	}
	for _, name := range []string{"run", "bench", "benchtime"} {
		flags.Var(flags.Lookup(name).Value, "test."+name, "")
	}
	shareSkip(flags, t)
	flags.Func("vet", "", func(checks string) error {
		t.Test, t.Vet = true, checks
		return nil
	})
}

// shareSkip lets -skip name tests too. A function's name starts with its package and a dot, and is no regular expression.
func shareSkip(flags *flag.FlagSet, t *target.Target) {
	flags.Func("test.skip", "", appendFlag(&t.TestFlags, "test.skip"))
	skip := flags.Lookup("skip")
	skip.Value = functionOrTests{skip.Value, flags.Lookup("test.skip").Value}
	skip.Usage += "; a pattern of tests, such as TestSlow, skips those"
}

type functionOrTests struct {
	flag.Value
	tests flag.Value
}

func (f functionOrTests) Set(text string) error {
	if regexp.MustCompile(`^[^.]*$|^([(.]|Test|Example|Benchmark|Fuzz)|[|^$]|\.[*+]`).MatchString(text) {
		return f.tests.Set(text)
	}
	return f.Value.Set(text)
}
