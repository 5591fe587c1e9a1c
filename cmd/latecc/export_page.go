package main

import (
	"context"
	"flag"
	"fmt"
	"io"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/page"
)

// A pageExport is the flags of the html format, and the profiles that it needs besides the one it shows.
type pageExport struct {
	source  bool
	base    string
	options page.Options
}

func (e *pageExport) register(flags *flag.FlagSet) {
	flags.BoolVar(&e.source, "source", true, "put source lines in the html page")
	flags.StringVar(&e.base, "diff_base", "", "have the html page show what changed since this `recording`, or a folder's latest run")
}

// prepare takes the profile before its filters. The base is named and cut as that one is.
func (e *pageExport) prepare(call *cli.Call, whole *profile.Profile, from *source, cut *filter.Stacks) error {
	if e.options.Whole = whole; e.base == "" {
		return nil
	}
	recordings, err := store.Finder{All: from.all, Warn: call.Warn}.Load([]string{e.base})
	if err == nil {
		recordings, err = from.timer.apply(recordings)
	}
	if err == nil {
		e.options.Base, err = cut.Apply(merge.BuildWith(from.options, recordings...))
	}
	if err != nil {
		return fmt.Errorf("-diff_base: %w", err)
	}
	return nil
}

func (e *pageExport) write(ctx context.Context, w io.Writer, p *profile.Profile) error {
	e.options.NoSource, e.options.Compiles = !e.source, true
	_, e.options.MoreFacts = measuredOverhead(p)
	return page.Profile(ctx, w, p, e.options)
}
