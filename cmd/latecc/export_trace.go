package main

import (
	"errors"
	"flag"
	"io"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/export"
	"latecc/cmd/internal/view/words"
)

// A traceCut is the flags that cut one slow call out of a trace.
type traceCut struct {
	function, request string
	rank              uint
}

func (c *traceCut) register(flags *flag.FlagSet) {
	flags.StringVar(&c.function, "slowest", "", "cut a trace down to this `function`'s slowest call, and the goroutines that it waited on")
	flags.StringVar(&c.request, "request", "", "cut a trace down to the call that has a label with this `value`, and the goroutines that it started or waited on; or put it in the html page")
	registerRank(flags, &c.rank)
}

func (c *traceCut) isSet() bool { return c.function+c.request != "" }

func (c *traceCut) write(w io.Writer, p *profile.Profile) error {
	if !c.isSet() {
		stretches, err := flight.Stretches(p)
		if err != nil {
			return err
		}
		return export.Trace(w, p, stretches)
	}
	call, err := c.call(p)
	if err != nil {
		return err
	}
	return export.Trace(w, p, []flight.Stretch{flight.CallStretch(p, call)})
}

func (c *traceCut) call(p *profile.Profile) (*profile.SlowCall, error) {
	if c.request == "" {
		f, err := filter.FindFunction(p, c.function)
		if err != nil {
			return nil, err
		}
		return slowcalls.WithTimeline(p, f, c.rank)
	}
	calls, err := words.RequestCalls(p, c.request, 1)
	if err != nil {
		return nil, err
	} else if !calls[0].HasTimeline {
		return nil, errors.New("that call was kept, but not what went on around it; latecc report -request shows what is known")
	}
	return calls[0].Source, nil
}
