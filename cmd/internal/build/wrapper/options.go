package wrapper

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/pkgpattern"
)

// Options are the flags of -toolexec='latecc ...'.
type Options struct {
	Include  []string // package patterns; none means all
	Exclude  []string
	Own      []string // count as the user's own code
	Skip     []string // functions, as reports name them
	Delay    []string // functions that latecc check slows down
	Blocks   bool     // count every basic block
	Portable bool     // leave the GS register alone
}

// Register adds the flags that users choose probes with.
func (o *Options) Register(flags *flag.FlagSet) {
	flags.Func("include", "probe only packages that match these comma-separated `patterns`", patternsInto(&o.Include))
	flags.Func("exclude", "probe no package that matches these comma-separated `patterns`", patternsInto(&o.Exclude))
	flags.Func("own", "count the packages that match these comma-separated `patterns` as your own code", patternsInto(&o.Own))
	flags.Func("skip", "leave this `function` without probes; may be repeated", functionInto(&o.Skip))
	flags.BoolVar(&o.Blocks, "blocks", false, "count every basic block, for exact counts of lines and instructions")
	flags.BoolVar(&o.Portable, "portable", false, "count without the GS register, which some sandboxes cannot set")
}

func patternsInto(list *[]string) func(string) error {
	return func(value string) error {
		for pattern := range strings.SplitSeq(value, ",") {
			switch pattern = strings.TrimSpace(pattern); {
			case pattern == "":
				return errors.New("a package pattern is empty")
			case pattern == "." || pattern == ".." || strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") || strings.HasPrefix(pattern, "/"):
				return fmt.Errorf("%s is a folder; give an import path, such as example.org/app/... or net/http", pattern)
			}
			*list = append(*list, pattern)
		}
		return nil
	}
}

func functionInto(list *[]string) func(string) error {
	return func(name string) error {
		if !strings.Contains(name, ".") {
			return errors.New("name the function as the report does, such as main.(*Server).Handle")
		}
		*list = append(*list, name)
		return nil
	}
}

func (o *Options) lists() map[string][]string {
	return map[string][]string{"include": o.Include, "exclude": o.Exclude, "own": o.Own, "skip": o.Skip, "delay": o.Delay}
}

// Flags returns the options as arguments, in a fixed order.
func (o *Options) Flags() (flags []string) {
	for _, name := range []string{"include", "exclude", "own", "skip", "delay"} {
		for _, value := range o.lists()[name] {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	if o.Blocks {
		flags = append(flags, "-blocks")
	}
	if o.Portable {
		flags = append(flags, "-portable")
	}
	return flags
}

// environment hands the options to the pass, with patterns as regular expressions.
func (o *Options) environment() []string {
	expressions := func(patterns []string) (all []string) {
		for _, pattern := range patterns {
			all = append(all, pkgpattern.Regexp(pattern))
		}
		return all
	}
	setting := func(name string, values []string) string {
		return "LATECC_PASS_" + name + "=" + strings.Join(values, "\n")
	}
	when := func(on bool) []string {
		if on {
			return []string{"1"}
		}
		return nil
	}
	return []string{
		setting("BLOCKS", when(o.Blocks)), setting("PORTABLE", when(o.Portable)),
		setting("INCLUDE", expressions(o.Include)), setting("EXCLUDE", expressions(o.Exclude)), setting("SKIP", o.Skip), setting("DELAY", o.Delay),
	}
}

// Toolexec returns the go command's flag for building with the latecc at path.
func (o *Options) Toolexec(path string) (string, error) {
	words := slices.Insert(o.Flags(), 0, path)
	for i, word := range words {
		switch {
		case !strings.ContainsAny(word, " \t\n\r'\""):
		case !strings.Contains(word, "'"):
			words[i] = "'" + word + "'"
		case !strings.Contains(word, `"`):
			words[i] = `"` + word + `"`
		default:
			return "", fmt.Errorf("the go command cannot pass on %q, which has both kinds of quote", word)
		}
	}
	return "-toolexec=" + strings.Join(words, " "), nil
}
