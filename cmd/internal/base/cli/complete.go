package cli

import (
	"flag"
	"slices"
	"strings"
)

// A Completion is a word that may be meant, with a line that describes it.
type Completion struct{ Word, Description string }

// Complete returns what the last of some arguments may become. Nothing means that it may be a file.
func (p Program) Complete(args []string) []Completion {
	if len(args) == 0 {
		return nil
	}
	before, typed := args[:len(args)-1], args[len(args)-1]
	var all []Completion
	if len(before) == 0 {
		all = append(all, Completion{"help", "describe a command or topic"})
	}
	for _, c := range p.Commands {
		switch {
		case len(before) == 0 || len(before) == 1 && before[0] == "help":
			all = append(all, Completion{c.Name, c.Summary})
		case before[0] == c.Name && c.Setup != nil && c.endOfFlags(before) < 0:
			all = c.completions(before[len(before)-1], typed)
		}
	}
	return slices.DeleteFunc(all, func(c Completion) bool { return !strings.HasPrefix(c.Word, typed) })
}

func (c *Command) completions(previous, typed string) (all []Completion) {
	flags := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	c.Setup(flags)
	choices := func(prefix, name string) (all []Completion) {
		for _, choice := range c.Choices[strings.TrimLeft(name, "-")] {
			all = append(all, Completion{Word: prefix + choice})
		}
		return all
	}
	name, _, hasValue := strings.Cut(typed, "=")
	switch f := flags.Lookup(strings.TrimLeft(previous, "-")); {
	case strings.HasPrefix(previous, "-") && f != nil && takesValue(f):
		return choices("", previous)
	case !strings.HasPrefix(typed, "-"):
		return choices("", "")
	case hasValue:
		return choices(name+"=", name)
	}
	dashes := "-"
	if strings.HasPrefix(typed, "--") {
		dashes = "--"
	}
	flags.VisitAll(func(f *flag.Flag) {
		word := dashes + f.Name
		if takesValue(f) {
			word += "="
		}
		// A second spelling, such as -test.v, would only crowd the list.
		if _, usage := flag.UnquoteUsage(f); !strings.Contains(f.Name, ".") || strings.Contains(typed, ".") {
			all = append(all, Completion{word, usage})
		}
	})
	return all
}

func takesValue(f *flag.Flag) bool {
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	return !ok || !value.IsBoolFlag()
}
