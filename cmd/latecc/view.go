package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/internal/view/words"
)

// A view is the flags that say how to show a profile.
type view struct {
	filter            filter.Stacks
	selection         filter.Selection
	frames            filter.Frames
	json, wall, top   bool
	function, slowest string
	rank              uint
	list, peek        *regexp.Regexp
	// on says which of the switchedViews were asked for, by flag.
	on    map[string]*bool
	flags *flag.FlagSet
	// chosen is the flag of the view, once checked, or empty for the table.
	chosen string
}

// A switchedView is one that a boolean flag chooses.
type switchedView struct {
	flag, usage string
	render      func(*view, *profile.Profile, *rendering) error
}

var switchedViews = slices.Concat(tableViews, waitViews, memoryViews)

func (v *view) register(flags *flag.FlagSet) {
	v.flags, v.on = flags, map[string]*bool{}
	registerFilter(flags, &v.filter)
	registerSelection(flags, &v.selection, 25)
	flags.BoolVar(&v.json, "json", false, "print JSON, with every function unless -n is given")
	flags.StringVar(&v.selection.Sort, "sort", "", "order the table by this `column`: "+strings.Join(filter.SortKeys(), ", "))
	flags.BoolVar(&v.wall, "wall", false, "show wall time, split into running and each kind of waiting; also in -tree, -list, -func, -packages and -labels")
	for _, s := range switchedViews {
		v.on[s.flag] = flags.Bool(s.flag, false, s.usage)
	}
	flags.StringVar(&v.function, "func", "", "show this `function` with its callers and callees")
	flags.StringVar(&v.slowest, "slowest", "", "show this `function`'s slowest calls, and why they were slow")
	registerRank(flags, &v.rank)
	flags.Func("list", "show the source of the functions that match this `regexp`, with time and calls", namePatternInto(&v.list))
	v.registerPprof(flags)
}

func (v *view) check() error {
	var chosen []string
	limited := false
	v.flags.Visit(func(f *flag.Flag) {
		limited = limited || f.Name == "n" || f.Name == "nodecount"
		if on := v.on[f.Name]; on != nil && *on || slices.Contains([]string{"func", "slowest", "list", "peek"}, f.Name) {
			chosen = append(chosen, "-"+f.Name)
		}
	})
	if slices.Contains(chosen, "-critical") && v.slowest != "" {
		chosen = slices.DeleteFunc(chosen, func(flag string) bool { return flag == "-slowest" })
	}
	if v.wall && slices.ContainsFunc(chosen, func(flag string) bool { return slices.Contains(viewsWithoutWall, flag) }) {
		chosen = append(chosen, "-wall")
	}
	switch sort := v.selection.Sort; {
	case len(chosen) > 1:
		return cli.UsageError(strings.Join(chosen, " and ") + " are different views; choose one")
	case v.json && *v.on["benchfmt"]:
		return cli.UsageError("-json and -benchfmt are different formats; -json -benchmarks has the same figures")
	case v.rank > 0 && (v.slowest == "" || !*v.on["critical"]):
		return cli.UsageError("-rank chooses the call for -critical -slowest=FUNC")
	case v.selection.Limit < 0:
		return errNegativeRows
	case sort != "" && !slices.Contains(filter.SortKeys(), sort):
		return cli.UsageError(fmt.Sprintf("cannot sort by %q; choose from %s", sort, strings.Join(filter.SortKeys(), ", ")))
	}
	if v.json && !limited {
		v.selection.Limit = 0
	}
	v.chosen = strings.Join(chosen, "")
	return v.checkPprof()
}

var viewsWithoutWall = []string{"-alloc", "-benchmarks", "-benchfmt", "-slowest", "-heap", "-goroutines"}

const errNegativeRows = cli.UsageError("-n cannot be negative; -n=0 shows all rows")

// A rendering is one view of one profile, in both forms.
type rendering struct {
	selection filter.Selection // the functions that the JSON lists
	by        model.Clock
	addJSON   func(*report.Document)
	text      func(*display.Screen)
}

// summarised reports whether the user has asked for nothing in particular.
func (v *view) summarised(p *profile.Profile) bool {
	sel := v.selection
	sel.Limit = 0
	return p.Timed && !p.Filtered && v.chosen == "" && !v.top && !v.wall && sel == filter.Selection{} && v.frames == filter.Frames{}
}

// show takes the arguments with which latecc report gets the same profile.
func (v *view) show(call *cli.Call, whole *profile.Profile, again []string) error {
	part, err := v.filter.Apply(whole)
	if err != nil {
		return err
	}
	p, err := v.frames.Apply(part)
	if err != nil {
		return err
	}
	r, err := v.render(p)
	if err != nil {
		return err
	}
	measured, facts := measuredOverhead(p)
	if v.json {
		doc := report.NewDocument(p, r.selection)
		doc.Overhead.Measured = measured
		r.addJSON(doc)
		return display.JSON(call.Stdout, doc)
	}
	screen := display.NewScreen(call.Stdout)
	if v.frames.Hides() {
		facts = append(facts, report.HidingFact(part, p))
	}
	if !*v.on["benchfmt"] {
		report.Header(screen, part, facts...)
	}
	if v.summarised(p) {
		report.Summary(screen, p, again)
	}
	r.text(screen)
	return screen.Err()
}

func (v *view) render(p *profile.Profile) (*rendering, error) {
	sel, by := v.selection, model.CPU
	if v.wall && p.Timed {
		sel.Sort, by = cmp.Or(sel.Sort, "wall"), model.Wall
	}
	if sel.Cumulative && v.chosen == "-heap" {
		sel.Sort = "total"
	}
	r := &rendering{selection: sel, by: by, addJSON: func(*report.Document) {}, text: func(s *display.Screen) { report.Functions(s, p, sel) }}
	switched := slices.IndexFunc(switchedViews, func(s switchedView) bool { return *v.on[s.flag] })
	switch {
	case sel.Sort == "instructions" && !model.HasWork(p):
		return nil, errors.New("instructions are counted only in a build with -blocks, and no filter can cut them")
	case switched >= 0:
		if err := switchedViews[switched].render(v, p, r); err != nil {
			return nil, err
		}
	case v.function != "":
		f, err := filter.FindFunction(p, v.function)
		if err != nil {
			return nil, err
		}
		r.selection = filter.Only(f)
		r.selection.Sort = sel.Sort
		r.addJSON = func(doc *report.Document) {
			callers, callees := model.Neighbours(p, f, by)
			doc.Callers, doc.Callees = first(callers, sel.Limit), first(callees, sel.Limit)
		}
		r.text = func(s *display.Screen) { report.Neighbours(s, p, f, by, sel.Limit) }
	case v.slowest != "":
		f, err := filter.FindFunction(p, v.slowest)
		if err != nil {
			return nil, err
		}
		calls := words.SlowCalls(p)(f, sel.Limit)
		r.selection = filter.Only(f)
		r.addJSON = func(doc *report.Document) { doc.Slowest = calls }
		r.text = func(s *display.Screen) { report.Slowest(s, p, f, calls) }
	case v.list != nil:
		if !p.Timed && !model.HasWork(p) {
			return nil, errors.New("calls were only counted, so nothing is known of lines; run with LATECC_MODE=auto, or build with -blocks")
		}
		r.selection.Match = v.list
		listings, more, err := model.Listings(p, r.selection, by)
		if err != nil {
			return nil, err
		}
		r.addJSON = func(doc *report.Document) { doc.SetListings(listings) }
		r.text = func(s *display.Screen) { report.List(s, p, listings, by, more) }
	case v.peek != nil:
		return r, renderPeek(v, p, r)
	case by == model.Wall:
		r.text = func(s *display.Screen) { report.WallTimes(s, p, sel) }
	case v.frames.Lines:
		r.text = func(s *display.Screen) { report.Lines(s, p, sel) }
	}
	return r, sel.Check(p)
}

// first returns as many rows as -n allows.
func first[Row any](rows []Row, limit int) []Row {
	if limit > 0 && limit < len(rows) {
		return rows[:limit]
	}
	return rows
}
