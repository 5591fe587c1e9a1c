package main

import (
	"flag"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/recording"
)

// A timer is the flags that cut recordings down to their benchmarks' timed parts.
type timer struct {
	on      bool
	pattern filter.BenchmarkPattern
}

func (t *timer) register(flags *flag.FlagSet) {
	flags.BoolVar(&t.on, "timer", false, "cover only what ran while a benchmark's timer was on, and so no set-up")
	// A command that runs benchmarks has a -bench already.
	if flags.Lookup("bench") == nil {
		flags.Func("bench", "cover only the benchmarks that match this `regexp`; implies -timer", func(text string) (err error) {
			t.on = true
			t.pattern, err = filter.ParseBenchmarkPattern(text)
			return err
		})
	}
}

func (t *timer) apply(recordings []*recording.Recording) ([]*recording.Recording, error) {
	if !t.on {
		return recordings, nil
	}
	return t.pattern.TimedParts(recordings)
}
