package comparison

import (
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

func TestAServicesLatencyAllowsForCacheMisses(t *testing.T) {
	get := Subject{Function: "main.get"}
	side := func(ns float64) *Side {
		reading := change.Reading{Value: ns, Margin: ns / 16, Known: true}
		return &Side{Runs: []Repeat{{requests: 1e4, costs: costs{latencies: map[Subject]*latency{get: {calls: 1e4, p50: reading, p99: reading, mean: reading}}}}}}
	}
	for _, c := range []struct {
		before, after float64
		service, real bool
	}{
		{851, 291, true, false},
		{851, 291, false, true},
		{851, 4000, true, true},
	} {
		if row := compareLatency(get, side(c.before), side(c.after), c.service); row.Real() != c.real {
			t.Errorf("from %v to %v ns, in a service %v: the median's verdict is %s", c.before, c.after, c.service, row.P50.Verdict)
		}
	}
}

func TestAServicesStartAllowsForOneSlowMoment(t *testing.T) {
	const ms = 1e6
	load := Cause{Subject: Subject{Function: "main.load"}, Kind: model.KindOf(layout.NoWait)}
	side := func(cpu, aside float64) *Side {
		o := new(observed)
		o.measures[Total] = change.Reading{Value: cpu, Aside: aside, Known: true}
		return &Side{Runs: []Repeat{{
			requests: 1e4, Scale: 1, functions: map[string]*observed{load.Function: o},
			costs: costs{spent: map[Cause]*spent{load: {Values: profile.Values{CPU: cpu}, aside: aside}}, calls: map[Route]float64{{}: 1e4}},
		}}}
	}
	for name, c := range map[string]struct {
		before, after *Side
		real          bool
	}{
		"a start that trebles":         {side(29*ms, 29*ms), side(87*ms, 87*ms), false},
		"the same within requests":     {side(29*ms, 0), side(87*ms, 0), true},
		"a start of ten times as much": {side(29*ms, 29*ms), side(290*ms, 290*ms), true},
		"seconds in the background":    {side(2000*ms, 2000*ms), side(3000*ms, 3000*ms), true},
	} {
		total := readingOf(load.Function, Total)
		function := change.New(change.Speed, c.before.readings(Total, true, total), c.after.readings(Total, true, total))
		if cause := compareCause(load, c.before, c.after, true).Change; function.Real() != c.real || cause.Real() != c.real {
			t.Errorf("%s: the function's verdict is %s, and the cause's %s", name, function.Verdict, cause.Verdict)
		}
	}
}

func TestWhatNoSampleHitMayHaveTakenAFew(t *testing.T) {
	const ms = 1e6
	scan := Cause{Subject: Subject{Function: "main.scan"}, Kind: model.KindOf(layout.NoWait)}
	for _, c := range []struct {
		cpu, interval float64
		real          bool
	}{
		{30 * ms, 10 * ms, false},
		{30 * ms, 1 * ms, true},
		{300 * ms, 10 * ms, true},
	} {
		run := func() Repeat { return measure(&profile.Profile{Timed: true, Interval: c.interval}) }
		before, after, o := &Side{Runs: []Repeat{run()}}, &Side{Runs: []Repeat{run()}}, new(observed)
		o.measures[Total] = change.Time(c.cpu, 0)
		after.Runs[0].functions[scan.Function], after.Runs[0].costs.spent[scan] = o, &spent{Values: profile.Values{CPU: c.cpu}}
		total := readingOf(scan.Function, Total)
		function := change.New(change.Speed, before.readings(Total, false, total), after.readings(Total, false, total))
		if cause := compareCause(scan, before, after, false).Change; function.Real() != c.real || cause.Real() != c.real {
			t.Errorf("from nothing to %v ns, with a sample each %v ns: the function's verdict is %s, and the cause's %s", c.cpu, c.interval, function.Verdict, cause.Verdict)
		}
	}
}
