package comparison

import (
	"testing"

	"latecc/cmd/internal/data/model/change"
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
