package main

import (
	"flag"
	"path/filepath"

	"latecc/cmd/internal/data/profile"
)

// registerProfile adds the flags that say how to name functions and find their source. The last two are pprof's.
func registerProfile(flags *flag.FlagSet, options *profile.Options) {
	listInto := func(list *[]string) func(string) error {
		return func(text string) error {
			*list = append(*list, filepath.SplitList(text)...)
			return nil
		}
	}
	flags.BoolVar(&options.Instances, "instances", false, "show each instance of a generic function apart")
	flags.Func("source_path", "look for source in these `folders`, separated as in $PATH", listInto(&options.SourceSearch.Folders))
	flags.Func("trim_path", "drop one of these `prefixes` from a recorded path before looking for it; separated as in $PATH", listInto(&options.SourceSearch.Prefixes))
}
