package caveats

import (
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// checkNames warns of each name for timing that could time nothing.
func checkNames(p *profile.Profile, recordings []*recording.Recording) {
	for i, r := range recordings {
		switch {
		case r.Names == "" || i > 0 && r.Names == recordings[0].Names:
		case !r.Timed:
			p.Warn("LATECC_TIME does nothing in count mode; run with LATECC_MODE=auto")
		default:
			for name := range strings.SplitSeq(r.Names, ",") {
				if name = strings.TrimSpace(name); name != "" {
					checkName(p, name, recordings)
				}
			}
		}
	}
}

func checkName(p *profile.Profile, name string, recordings []*recording.Recording) {
	var called, inlined, unprobed []string
	for _, r := range recordings {
		for _, tally := range r.Tallies {
			if layout.NamesInclude(name, tally.Symbol.Name) {
				return
			}
			called = append(called, profile.TracebackName(tally.Symbol.Name))
		}
		for _, symbol := range r.Symbols {
			switch {
			case symbol == nil || symbol.Wrapper || !layout.NamesInclude(name, symbol.Name):
			case symbol.Inlined:
				inlined = append(inlined, symbol.Name)
			default:
				unprobed = append(unprobed, symbol.Name)
			}
		}
	}
	slices.Sort(called)
	switch {
	case len(inlined) > 0:
		p.Warn(fmt.Sprintf("cannot time %s: it ran only inlined, so it has no calls; time its caller, or mark it //go:noinline", name))
	case len(unprobed) > 0:
		p.Warn(fmt.Sprintf("cannot time %s: it has no probes; latecc plan says why", name))
	default:
		p.Warn(fmt.Sprintf("cannot time %s: it matches no function that ran%s", name, display.DidYouMean(name, called)))
	}
}
