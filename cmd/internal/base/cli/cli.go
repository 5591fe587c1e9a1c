// Package cli runs a table of commands: dispatch, help, flags and exit status.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
)

// A Program is a table of commands under one name.
type Program struct {
	Name     string
	Intro    string // what the overview says before it lists the commands
	Commands []Command
}

// A Command is one row of the table.
type Command struct {
	Name     string
	Usage    string // what follows the name
	Summary  string // one line
	Details  string
	Examples []string
	// Choices are the values that a shell completes, by flag, and under "" for arguments.
	Choices map[string][]string
	// Instead says what to do in place of each flag that people bring from another tool.
	Instead map[string]string
	// Separator, if set, ends the flags as "--" does.
	Separator string
	// Setup declares the flags, and returns what runs once they are parsed. A
	// row without one is a help topic.
	Setup func(flags *flag.FlagSet) Action
}

// An Action carries out a command.
type Action func(ctx context.Context, call *Call) error

// A Call is one use of a command.
type Call struct {
	// Args are the arguments that are not flags, and Passed those after "--".
	Args, Passed []string
	// Typed is all that followed the command's name.
	Typed          []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	program string
}

// Warn tells the user of something that does not stop the command.
func (c *Call) Warn(message string) { fmt.Fprintln(c.Stderr, c.program+":", display.Clean(message)) }

// A UsageError is a wrong call, which exits with status 2.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Main runs the command that args name, and returns the exit status.
func (p Program) Main(ctx context.Context, args []string, call Call) int {
	call.program = p.Name
	if len(args) == 0 {
		p.printOverview(call.Stderr)
		return 2
	}
	name, args := args[0], args[1:]
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, name) {
		if len(args) == 0 || args[0] == "help" {
			p.printOverview(call.Stdout)
			return 0
		}
		name, args = args[0], []string{"-help"}
	}
	if name == "-version" || name == "--version" {
		name = "version"
	}
	i := slices.IndexFunc(p.Commands, func(c Command) bool { return c.Name == name })
	if i < 0 {
		names := make([]string, len(p.Commands))
		for i, c := range p.Commands {
			names[i] = c.Name
		}
		call.Warn(fmt.Sprintf("unknown command %q%s (see %s help)", name, display.DidYouMean(name, names), p.Name))
		return 2
	}
	err := p.Commands[i].run(ctx, args, &call)
	if _, wrongCall := errors.AsType[UsageError](err); wrongCall {
		call.Warn(fmt.Sprintf("%v (see %s help %s)", err, p.Name, name))
		return 2
	} else if err != nil {
		fmt.Fprintln(call.Stderr, p.Name+":", display.CleanLines(err.Error()))
		return 1
	}
	return 0
}

func (c *Command) run(ctx context.Context, args []string, call *Call) error {
	flags := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	if c.Setup == nil {
		c.printHelp(call.Stdout, call.program, flags)
		return nil
	}
	action := c.Setup(flags)
	call.Typed = args
	if end := c.endOfFlags(args); end >= 0 {
		args, call.Passed = args[:end], args[end+1:]
	}
	// Flags may follow arguments.
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			c.printHelp(call.Stdout, call.program, flags)
			return nil
		} else if err != nil {
			return UsageError(err.Error() + c.suggestFlag(flags, err))
		}
		if flags.NArg() == 0 {
			return action(ctx, call)
		}
		call.Args, args = append(call.Args, flags.Arg(0)), flags.Args()[1:]
	}
}

func (c *Command) endOfFlags(args []string) int {
	return slices.IndexFunc(args, func(arg string) bool { return arg == "--" || arg != "" && arg == c.Separator })
}

func (c *Command) suggestFlag(flags *flag.FlagSet, err error) string {
	unknown, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
	if !ok {
		return ""
	}
	if instead, known := c.Instead[unknown]; known {
		return "; " + instead
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
	return display.DidYouMean(unknown, names)
}

func (p Program) printOverview(w io.Writer) {
	fmt.Fprintf(w, "%s\n\nCommands and topics:\n", strings.TrimSpace(p.Intro))
	width := 0
	for _, c := range p.Commands {
		width = max(width, len(c.Name))
	}
	for _, c := range p.Commands {
		fmt.Fprintf(w, "  %-*s  %s\n", width, c.Name, c.Summary)
	}
	fmt.Fprintf(w, "\n%s help NAME has flags and examples.\n", p.Name)
}

func (c *Command) printHelp(w io.Writer, program string, flags *flag.FlagSet) {
	if c.Setup != nil {
		fmt.Fprintf(w, "usage: %s\n\n", strings.TrimSpace(program+" "+c.Name+" "+c.Usage))
	}
	fmt.Fprintf(w, "%s%s.\n", strings.ToUpper(c.Summary[:1]), c.Summary[1:])
	if c.Details != "" {
		fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(c.Details))
	}
	heading := "\nFlags:\n"
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		if usage == "" {
			return // passed on to the go command
		}
		if !slices.Contains([]string{"", "0", "0s", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(w, "%s  -%s\n      %s\n", heading, strings.TrimSpace(f.Name+" "+value), usage)
		heading = ""
	})
	fmt.Fprintf(w, "\nExamples:\n  %s\n", strings.Join(c.Examples, "\n  "))
}

// Names reports whether args start with the name of a command.
func Names(commands []Command, args []string) bool {
	return len(args) > 0 && slices.ContainsFunc(commands, func(c Command) bool { return c.Name == args[0] })
}
