package main

import (
	"context"
	"flag"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/filter"
)

var reportCommand = cli.Command{
	Name:    "report",
	Usage:   "[flags] [REC…]",
	Summary: "show where the time went, and what measuring it cost",
	Details: recordingsHelp + replicasHelp,
	Examples: []string{
		"latecc report", "latecc report -sort=calls -n=10 -pkg=main,example.org/app/...", "latecc report -func=main.parse",
		"latecc report -explain", "latecc report -list='parse$'", "latecc report -disasm='parse$'",
		"latecc report -slowest=ServeHTTP -tagfocus=route=/search", "latecc report -json ./...",
		"latecc report -wall -tree -focus=ServeHTTP", "latecc report -waits -pkg=main", "latecc report -for=30s -time='main.handle*'",
		"latecc report -by=route", "latecc report -request=4bf92f3577b34da6a3ce929d0e0e4736", "latecc report -history", "latecc report -since=14:05 -until=14:06 -waits",
		"latecc report -top -cum -nodecount=10 -hide=^runtime", "latecc report -peek='main\\.parse'",
	},
	Choices: map[string][]string{"sort": filter.SortKeys()},
	Instead: insteadOfPprof(),
	Setup: func(flags *flag.FlagSet) cli.Action {
		var from source
		var view view
		from.register(flags)
		registerProfile(flags, &from.options)
		view.register(flags)
		return func(ctx context.Context, call *cli.Call) error {
			if err := view.checkWith(&from.past); err != nil {
				return err
			}
			from.query, from.options.ByProcess = view.query(), view.isByProcess()
			p, err := from.load(ctx, call)
			if err != nil {
				return err
			}
			return view.show(ctx, call, p, call.Typed, from.arguments(call))
		}
	},
}
