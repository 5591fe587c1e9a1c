package commands

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/latecc/internal/cli"
	"latecc/cmd/latecc/internal/display"
	"latecc/cmd/latecc/internal/profile"
	"latecc/cmd/latecc/internal/report"
)

// Report is latecc report.
var Report = cli.Command{
	Name:     "report",
	Usage:    "[flags] [REC…]",
	Summary:  "show where the time went, and what measuring it cost",
	Details:  recordingsHelp,
	Examples: []string{"latecc report", "latecc report -sort=calls -n=10 -filter='^main\\.'", "latecc report -func=main.parse", "latecc report -json ./..."},
	Setup: func(flags *flag.FlagSet) cli.Action {
		var from source
		var view view
		from.register(flags)
		view.register(flags)
		return func(ctx context.Context, call *cli.Call) error {
			if err := view.check(); err != nil {
				return err
			}
			p, err := from.load(ctx, call)
			if err != nil {
				return err
			}
			return view.show(call, p)
		}
	},
}

// A view is the flags that say how to show a profile.
type view struct {
	selection                 report.Selection
	json, tree, waits, allocs bool
	function                  string
	flags                     *flag.FlagSet
}

func (v *view) register(flags *flag.FlagSet) {
	v.flags = flags
	flags.BoolVar(&v.json, "json", false, "print JSON, with every function unless -n is given")
	flags.IntVar(&v.selection.Limit, "n", 25, "show this many `rows`; 0 shows all")
	flags.StringVar(&v.selection.Sort, "sort", "", "order the table by this `column`: "+strings.Join(report.SortKeys(), ", "))
	flags.Func("filter", "show only functions whose name matches this `regexp`", regexpInto(&v.selection.Match))
	flags.BoolVar(&v.tree, "tree", false, "show the call tree")
	flags.BoolVar(&v.waits, "wall", false, "show wall time, split into running and each kind of waiting")
	flags.BoolVar(&v.allocs, "alloc", false, "show heap allocations")
	flags.StringVar(&v.function, "func", "", "show this `function` with its callers and callees")
}

func regexpInto(pattern **regexp.Regexp) func(string) error {
	return func(text string) (err error) {
		*pattern, err = regexp.Compile(text)
		return err
	}
}

func (v *view) check() error {
	var chosen []string
	limited := false
	v.flags.Visit(func(f *flag.Flag) {
		limited = limited || f.Name == "n"
		if slices.Contains([]string{"tree", "wall", "alloc", "func"}, f.Name) && f.Value.String() != "false" {
			chosen = append(chosen, "-"+f.Name)
		}
	})
	switch sort := v.selection.Sort; {
	case len(chosen) > 1:
		return cli.UsageError(strings.Join(chosen, " and ") + " are different views; choose one")
	case v.selection.Limit < 0:
		return cli.UsageError("-n cannot be negative; -n=0 shows all rows")
	case sort != "" && !slices.Contains(report.SortKeys(), sort):
		return cli.UsageError(fmt.Sprintf("cannot sort by %q; choose from %s", sort, strings.Join(report.SortKeys(), ", ")))
	}
	if v.json && !limited {
		v.selection.Limit = 0
	}
	return nil
}

func (v *view) show(call *cli.Call, p *profile.Profile) (err error) {
	var function *profile.Function
	selection := v.selection
	if v.function != "" {
		if function, err = report.FindFunction(p, v.function); err != nil {
			return err
		}
		selection = report.Only(function)
	}
	if v.json {
		doc := report.NewDocument(p, selection)
		if v.tree {
			doc.Tree = report.Tree(p)
		}
		return display.JSON(call.Stdout, doc)
	}

	screen := display.NewScreen(call.Stdout)
	report.Header(screen, p)
	switch {
	case function != nil:
		report.Neighbours(screen, p, function, v.selection.Limit)
	case v.allocs:
		report.Allocations(screen, p, selection)
	case v.tree && p.Timed:
		report.CallTree(screen, p, selection)
	case v.waits && p.Timed:
		report.Waiting(screen, p, selection)
	default:
		report.Functions(screen, p, selection)
	}
	return screen.Err()
}
