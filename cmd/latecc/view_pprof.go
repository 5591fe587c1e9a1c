package main

import (
	"flag"
	"strings"

	"latecc/cmd/internal/base/cli"
)

// registerPprof adds the flags that people bring from pprof.
func (v *view) registerPprof(flags *flag.FlagSet) {
	flags.BoolVar(&v.top, "top", false, "show only the table, without the summary above it")
	flags.BoolVar(&v.selection.Cumulative, "cum", false, "order the table by its total, with callees")
	flags.IntVar(&v.selection.Limit, "nodecount", v.selection.Limit, "show this many `rows`, as -n does")
	flags.Func("hide", "leave out frames whose function or file matches this `regexp`; their time goes to their callers", namePatternInto(&v.frames.Hide))
	flags.Func("show", "leave out all frames but those whose function or file matches this `regexp`", namePatternInto(&v.frames.Show))
	flags.BoolVar(&v.frames.Lines, "lines", false, "show a row for each line, in place of each function")
}

// insteadOfPprof says what takes the place of pprof's other flags.
func insteadOfPprof() map[string]string {
	instead := map[string]string{}
	for flags, advice := range map[string]string{
		"-text -flat":                  "that is the default, and -top shows the table alone",
		"-http":                        "latecc serve shows a page",
		"-web -weblist":                "latecc export -o page.html writes a page",
		"-proto":                       "latecc export writes pprof's format",
		"-traces":                      "latecc export -format=folded -o - lists every stack",
		"-tags":                        "use -labels",
		"-seconds":                     "use -for, as in -for=30s",
		"-base -diff_base":             "use latecc diff BEFORE AFTER",
		"-inuse_space -inuse_objects":  "use -heap",
		"-alloc_space -alloc_objects":  "use -alloc",
		"-contentions -total_delay":    "use -waits",
		"-sample_index":                "use -heap, -alloc, -wall or -waits",
		"-nodefraction -edgefraction":  "use -n",
		"-svg -png -pdf -dot":          "give the file from latecc export to go tool pprof",
		"-files -noinlines -show_from": "give the file from latecc export to go tool pprof",
	} {
		for name := range strings.FieldsSeq(flags) {
			instead[name] = advice
		}
	}
	return instead
}

func (v *view) checkPprof() error {
	switch {
	case v.selection.Cumulative && v.selection.Sort != "":
		return cli.UsageError("-cum and -sort are different orders; choose one")
	case v.frames.Hides() && v.chosen.lacks&hiding != 0:
		return cli.UsageError("-hide and -show do not work with -" + v.chosen.flag + "; choose rows with -filter, or stacks with -focus")
	case v.frames.Lines && v.chosen.lacks&lines != 0:
		return cli.UsageError("-lines does not work with -" + v.chosen.flag + "; it goes with the table, -tree, -peek, -wall, -alloc and -heap")
	}
	return nil
}
