package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/report"
)

// A view is the flags that say how to show a profile.
type view struct {
	filter          filter.Stacks
	selection       filter.Selection
	frames          filter.Frames
	json, wall, top bool
	rank            uint
	// values has what each flag of the views table was given. A switch that is on has an empty one.
	values map[string]string
	flags  *flag.FlagSet
	// chosen is known once the flags are checked.
	chosen *viewKind
}

func (v *view) register(flags *flag.FlagSet) {
	v.flags, v.values = flags, map[string]string{}
	registerFilter(flags, &v.filter)
	registerSelection(flags, &v.selection, 25)
	flags.BoolVar(&v.json, "json", false, "print JSON, with every function unless -n is given")
	flags.StringVar(&v.selection.Sort, "sort", "", "order the table by this `column`: "+strings.Join(filter.SortKeys(), ", "))
	flags.BoolVar(&v.wall, "wall", false, "show wall time, split into running and each kind of waiting; also in -tree, -list, -func, -packages and -labels")
	for _, kind := range views {
		kind.register(flags, v.values)
	}
	registerRank(flags, &v.rank)
	v.registerPprof(flags)
}

func (v *view) has(flag string) bool {
	_, has := v.values[flag]
	return has
}

func (v *view) check() error {
	limited := false
	v.flags.Visit(func(f *flag.Flag) { limited = limited || f.Name == "n" || f.Name == "nodecount" })
	if v.json && !limited {
		v.selection.Limit = 0
	}
	if err := v.choose(); err != nil {
		return err
	}
	switch sort := v.selection.Sort; {
	case v.json && v.has("benchfmt"):
		return cli.UsageError("-json and -benchfmt are different formats; -json -benchmarks has the same figures")
	case v.rank > 0 && (!v.has("slowest") || !v.has("critical")):
		return cli.UsageError("-rank chooses the call for -critical -slowest=FUNC")
	case v.selection.Limit < 0:
		return errNegativeRows
	case sort != "" && !slices.Contains(filter.SortKeys(), sort):
		return cli.UsageError(fmt.Sprintf("cannot sort by %q; choose from %s", sort, strings.Join(filter.SortKeys(), ", ")))
	case v.chosen.lacks&filters != 0 && v.filter.IsSet():
		return cli.UsageError("-" + v.chosen.flag + " is of the whole process; choose its functions with -filter, or use -since and -until with another view")
	}
	return v.checkPprof()
}

// checkWith is check, for a view of a range.
func (v *view) checkWith(past *rangeFlags) error {
	if err := v.check(); err != nil {
		return err
	}
	if past.isSet() && v.chosen.lacks&ranges != 0 {
		return cli.UsageError("-" + v.chosen.flag + " has no past for -since and -until to choose from; -history has the totals of memory and goroutines by period")
	}
	return nil
}

func (v *view) choose() error {
	var names []string
	v.chosen = &tableView
	for _, kind := range views {
		if v.has(kind.flag) && !slices.ContainsFunc(views, func(other *viewKind) bool { return other.takes == kind.flag && v.has(other.flag) }) {
			v.chosen, names = kind, append(names, "-"+kind.flag)
		}
	}
	if slices.Sort(names); v.wall && v.chosen.lacks&wallTime != 0 {
		names = append(names, "-wall")
	}
	if len(names) > 1 {
		return cli.UsageError(strings.Join(names, " and ") + " are different views; choose one")
	}
	return nil
}

// query returns what the view needs of a recording, beyond sums.
func (v *view) query() recording.Query {
	return recording.Query{Request: v.values["request"], History: v.has("history")}
}

func (v *view) isByProcess() bool {
	return v.values["by"] == profile.ProcessKey || v.values["labels"] == profile.ProcessKey
}

const errNegativeRows = cli.UsageError("-n cannot be negative; -n=0 shows all rows")

// A rendering is one view of one profile, in both forms.
type rendering struct {
	ctx       context.Context
	value     string           // of the view's flag
	selection filter.Selection // the functions that the JSON lists
	by        model.Clock
	// recordings are the arguments that name the profile's.
	recordings []string
	addJSON    func(*report.Document)
	text       func(*display.Screen)
	// warnings are the view's own.
	warnings []string
}

// summarised reports whether the user has asked for nothing in particular.
func (v *view) summarised(p *profile.Profile) bool {
	sel := v.selection
	sel.Limit = 0
	return p.Timed && !p.Filtered && v.chosen == &tableView && !v.top && !v.wall && sel == filter.Selection{} && v.frames == filter.Frames{}
}

// show takes the arguments with which latecc report gets the same profile, and those of them that name its recordings.
func (v *view) show(ctx context.Context, call *cli.Call, whole *profile.Profile, again, recordings []string) error {
	part, err := v.filter.Apply(whole)
	if err != nil {
		return err
	}
	p, err := v.frames.Apply(part)
	if err != nil {
		return err
	}
	r, err := v.render(ctx, p, recordings)
	if err != nil {
		return err
	}
	for _, warning := range r.warnings {
		call.Warn(warning)
	}
	measured, facts := measuredOverhead(p)
	if v.json {
		doc := report.NewDocument(p, r.selection)
		doc.Overhead.Measured, doc.Warnings = measured, append(doc.Warnings, r.warnings...)
		r.addJSON(doc)
		return display.JSON(call.Stdout, doc)
	}
	screen := display.NewScreen(call.Stdout)
	if v.frames.Hides() {
		facts = append(facts, report.HidingFact(part, p))
	}
	if !v.has("benchfmt") {
		report.Header(screen, part, facts...)
	}
	if v.summarised(p) {
		report.Summary(screen, p, again)
	}
	r.text(screen)
	return screen.Err()
}

func (v *view) render(ctx context.Context, p *profile.Profile, recordings []string) (*rendering, error) {
	r := &rendering{ctx: ctx, value: v.values[v.chosen.flag], selection: v.selection, recordings: recordings, addJSON: func(*report.Document) {}}
	if v.wall && p.Timed {
		r.selection.Sort, r.by = cmp.Or(r.selection.Sort, "wall"), model.Wall
	}
	sel := r.selection
	if sel.Sort == "instructions" && !model.HasWork(p) {
		return nil, errors.New("instructions are counted only in a build with -blocks, and no filter can cut them")
	}
	r.text = func(s *display.Screen) { report.Functions(s, p, sel) }
	if err := v.chosen.render(v, p, r); err != nil {
		return nil, err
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
