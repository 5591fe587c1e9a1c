package main

import (
	"flag"
	"io"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/export"
)

// A traceCut is the flags that cut one slow call out of a trace.
type traceCut struct {
	function string
	rank     uint
}

func (c *traceCut) register(flags *flag.FlagSet) {
	flags.StringVar(&c.function, "slowest", "", "cut a trace down to this `function`'s slowest call, and the goroutines that it waited on")
	registerRank(flags, &c.rank)
}

func (c *traceCut) write(w io.Writer, p *profile.Profile) error {
	if c.function == "" {
		stretches, err := flight.Stretches(p)
		if err != nil {
			return err
		}
		return export.Trace(w, p, stretches)
	}
	f, err := filter.FindFunction(p, c.function)
	if err != nil {
		return err
	}
	call, err := slowcalls.WithTimeline(p, f, c.rank)
	if err != nil {
		return err
	}
	return export.Trace(w, p, []flight.Stretch{flight.CallStretch(p, call)})
}
