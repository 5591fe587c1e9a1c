package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"slices"

	"latecc/cmd/internal/base/cli"
)

// The scripts know no command or flag. They ask latecc each time, and so never go stale.
//
//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

func completionCommand(program *cli.Program) cli.Command {
	return cli.Command{
		Name:    "completion",
		Usage:   "bash|zsh|fish",
		Summary: "print a script with which a shell completes commands and flags",
		Details: "Put the example for your shell in its start-up file; in zsh, after compinit.",
		Examples: []string{
			`eval "$(latecc completion bash)"`, `eval "$(latecc completion zsh)"`, "latecc completion fish | source",
		},
		Choices: map[string][]string{"": shells},
		Setup: func(flags *flag.FlagSet) cli.Action {
			words := flags.Bool("words", false, "list what the last of the words after -- may become; the scripts use this")
			return func(_ context.Context, call *cli.Call) error {
				var text []byte
				var err error
				switch {
				case *words:
					for _, c := range program.Complete(call.Passed) {
						text = fmt.Appendf(text, "%s\t%s\n", c.Word, c.Description)
					}
				case len(call.Args) != 1 || !slices.Contains(shells, call.Args[0]):
					return cli.UsageError("name one shell: bash, zsh or fish")
				default:
					if text, err = completionScripts.ReadFile("completion/" + call.Args[0]); err != nil {
						return err
					}
				}
				_, err = call.Stdout.Write(text)
				return err
			}
		},
	}
}
