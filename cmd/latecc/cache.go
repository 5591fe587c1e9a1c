package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/build/toolchain"
	"latecc/cmd/internal/data/housekeeping"
)

var cacheVerbs = []string{"show", "build", "clean"}

var cacheCommand = cli.Command{
	Name:    "cache",
	Usage:   "[show|build|clean] [flags]",
	Summary: "show, pre-build or remove the instrumenting compilers",
	Details: `
  show   list the compilers in LATECC_CACHE (the default)
  build  build the one for the go command on PATH now, as for a CI image
  clean  remove them; other files in the folder stay

A compiler that is missing is built again when it is needed.`,
	Examples: []string{"latecc cache", "GOTOOLCHAIN=go1.27.3 latecc cache build", "latecc cache clean -unused"},
	Choices:  map[string][]string{"": cacheVerbs},
	Setup: func(flags *flag.FlagSet) cli.Action {
		asJSON := flags.Bool("json", false, "print JSON")
		unused := flags.Bool("unused", false, "with clean, keep the compiler for the go command on PATH")
		return func(_ context.Context, call *cli.Call) error {
			args := slices.Concat(call.Args, call.Passed, []string{"show"})
			verb := args[0]
			switch {
			case !slices.Contains(cacheVerbs, verb):
				return cli.UsageError(fmt.Sprintf("%q is not show, build or clean%s", verb, display.DidYouMean(verb, cacheVerbs)))
			case len(args) > 2:
				return cli.UsageError(fmt.Sprintf("cache %s takes no arguments; GOTOOLCHAIN chooses the Go version", verb))
			case *unused && verb != "clean":
				return cli.UsageError("-unused goes with cache clean")
			}
			folder, err := toolchain.CacheDir()
			if err != nil {
				return err
			}
			// Listing and cleaning work without a go command.
			current, err := currentCompiler(call, verb == "build")
			if err != nil && (verb == "build" || *unused) {
				return err
			}
			compilers, err := housekeeping.Compilers(folder, current)
			if err != nil {
				return err
			}
			compilers = slices.DeleteFunc(compilers, func(c housekeeping.Compiler) bool {
				return verb == "build" && !c.Current || *unused && c.Current
			})
			title := "In " + folder
			if verb == "clean" {
				title = "Removed from " + folder
				for _, c := range compilers {
					if err := c.Remove(); err != nil {
						return err
					}
				}
			}
			if *asJSON {
				return display.JSON(call.Stdout, cacheListing{folder, compilers})
			}
			return printCompilers(display.NewScreen(call.Stdout), title, compilers)
		}
	},
}

type cacheListing struct {
	Folder    string                  `json:"folder"`
	Compilers []housekeeping.Compiler `json:"compilers"`
}

func currentCompiler(call *cli.Call, build bool) (string, error) {
	chain, err := toolchain.OnPath()
	if err != nil {
		return "", err
	}
	if build {
		return chain.Compiler(func() io.Writer { return call.Stderr })
	}
	return chain.CompilerPath()
}

func printCompilers(screen *display.Screen, title string, compilers []housekeeping.Compiler) error {
	if len(compilers) == 0 {
		screen.Line(display.Plain, title+": no compilers")
		return screen.Err()
	}
	var rows []display.Row
	for _, c := range compilers {
		size, built, current := display.Unknown, "unfinished", "no"
		if c.Built != nil {
			size, built = display.Bytes(float64(c.Bytes)), c.Built.Format(time.DateTime)
		}
		if c.Current {
			current = "yes"
		}
		rows = append(rows, display.Row{Cells: []string{filepath.Base(c.Folder), size, built, current}})
	}
	screen.Line(display.Plain, title+":")
	screen.Table([]display.Column{{Title: "compiler", Text: true}, {Title: "size"}, {Title: "built"}, {Title: "in use"}}, rows)
	return screen.Err()
}
