// Latecc profiles Go programs with probes that go in after the optimiser.
//
// It is both the -toolexec program of a build and the command that reads
// recordings. See latecc help.
package main

import (
	"context"
	"fmt"
	"os"

	"latecc/cmd/latecc/internal/cli"
	"latecc/cmd/latecc/internal/commands"
	"latecc/cmd/latecc/internal/wrapper"
)

var table = []cli.Command{
	commands.Run,
	commands.Report,
	commands.Export,
	commands.Diff,
	commands.Serve,
	commands.Overhead,
	commands.Check,
	commands.Compare,
	commands.Plan,
	commands.Clean,
	commands.Cache,
	commands.Version,
	commands.Build,
}

func main() {
	args := os.Args[1:]
	if wrapper.Invoked(args) && !cli.Names(table, args) {
		if err := wrapper.Run(args); err != nil {
			fmt.Fprintln(os.Stderr, "latecc:", err)
			os.Exit(1)
		}
		return
	}
	os.Exit(cli.Main(context.Background(), table, args, cli.Call{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
