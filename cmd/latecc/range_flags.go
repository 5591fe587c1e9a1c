package main

import (
	"errors"
	"flag"
	"fmt"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// rangeFlags choose a part of the past.
type rangeFlags struct{ since, until recording.Moment }

const momentHelp = "a time before the recording's end, such as 5m; a time of day, such as 14:05; or RFC 3339"

// register takes what the flags' names start with, and what they cover.
func (r *rangeFlags) register(flags *flag.FlagSet, prefix, what string) {
	flags.Func(prefix+"since", what+" only the periods from this `time` on: "+momentHelp, momentInto(&r.since))
	flags.Func(prefix+"until", what+" only the periods up to this `time`", momentInto(&r.until))
}

func momentInto(m *recording.Moment) func(string) error {
	return func(text string) error {
		var ok bool
		if ago, err := cli.ParseDuration(text); err == nil && ago >= 0 {
			*m = recording.Ago(ago)
		} else if *m, ok = recording.ParseMoment(text); !ok {
			return errors.New("give " + momentHelp + ", such as 2006-01-02T15:04:05Z")
		}
		return nil
	}
}

func (r *rangeFlags) isSet() bool { return *r != rangeFlags{} }

// in returns the range that the flags mean for some processes.
func (r *rangeFlags) in(run store.Run) (recording.Range, error) {
	within := recording.Range{Since: r.since.In(run.Span()), Until: r.until.In(run.Span())}
	if !within.Until.IsZero() && !within.Since.Before(within.Until) {
		return within, cli.UsageError(fmt.Sprintf("the range would be %s; its start must come before its end, as in -since=10m -until=5m", within))
	}
	return within, nil
}
