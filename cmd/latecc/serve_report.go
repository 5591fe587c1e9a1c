package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/serve"
)

// sourceViews show the program's source.
var sourceViews = []string{"list", "explain", "disasm"}

// reportFor reads a query's parameters as the flags of latecc report.
func reportFor(query url.Values, withSource bool) (serve.Report, error) {
	var v view
	var past rangeFlags
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	v.register(flags)
	past.register(flags, "", "")
	for _, name := range slices.Sorted(maps.Keys(query)) {
		f := flags.Lookup(name)
		if f == nil || name == "json" || name == "benchfmt" {
			var known []string
			flags.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
			return serve.Report{}, fmt.Errorf("there is no parameter %q%s; they are seconds, gc, and the views, filters and ranges of latecc report", name, display.DidYouMean(name, known))
		} else if !withSource && slices.Contains(sourceViews, name) {
			return serve.Report{}, fmt.Errorf("%s shows source, and this server runs with -source=false", name)
		}
		for _, value := range query[name] {
			if isSwitch, ok := f.Value.(interface{ IsBoolFlag() bool }); ok && isSwitch.IsBoolFlag() && value == "" {
				value = "true"
			}
			if err := flags.Set(name, value); err != nil {
				return serve.Report{}, fmt.Errorf("%s=%s: %w", name, strings.ToValidUTF8(value, "?"), err)
			}
		}
	}
	v.json = true
	if err := v.checkWith(&past); err != nil {
		return serve.Report{}, err
	}
	return serve.Report{
		ByProcess: v.isByProcess(), IsOfPast: past.isSet() || v.has("history"), Filter: &v.filter,
		Query: func(processes store.Run) (q recording.Query, err error) {
			q = v.query()
			q.Range, err = past.in(processes)
			return q, err
		},
		WriteJSON: func(ctx context.Context, w io.Writer, p *profile.Profile) error {
			return v.show(ctx, &cli.Call{Stdout: w, Stderr: io.Discard}, p, nil, nil)
		},
	}, nil
}
