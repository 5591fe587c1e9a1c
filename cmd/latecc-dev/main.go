// Latecc-dev holds the tools that latecc's developers measure and check it with.
// Run it from the repository's top folder. See latecc-dev help.
package main

import (
	"context"
	"os"

	"latecc/cmd/internal/base/cli"
)

var program = cli.Program{
	Name:  "latecc-dev",
	Intro: "latecc-dev measures and checks the latecc on PATH, and writes the figures in docs/.",
	Commands: []cli.Command{
		benchCommand,
		variantCommand,
		gainCommand,
		conformanceCommand,
		graftCommand,
	},
}

func main() {
	os.Exit(program.Main(context.Background(), os.Args[1:], cli.Call{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
