// Latecc profiles Go programs with probes that go in after the optimiser.
//
// It is both the -toolexec program of a build and the command that reads
// recordings. See latecc help.
package main

import (
	"context"
	"fmt"
	"os"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/build/wrapper"
)

const intro = `
latecc profiles Go programs with probes that go in after the optimiser.

  latecc run ./cmd/app -- ARGS

or

  go build -toolexec=latecc ./cmd/app && ./app && latecc report`

var table = []cli.Command{
	runCommand,
	reportCommand,
	exportCommand,
	diffCommand,
	snapshotCommand,
	serveCommand,
	overheadCommand,
	checkCommand,
	compareCommand,
	planCommand,
	cleanCommand,
	cacheCommand,
	versionCommand,
	buildCommand,
}

func main() {
	args := os.Args[1:]
	program := cli.Program{Name: "latecc", Intro: intro}
	program.Commands = append(table, completionCommand(&program))
	if wrapper.Invoked(args) && !cli.Names(program.Commands, args) {
		if err := wrapper.Run(args); err != nil {
			fmt.Fprintln(os.Stderr, "latecc:", err)
			os.Exit(1)
		}
		return
	}
	os.Exit(program.Main(context.Background(), args, cli.Call{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
