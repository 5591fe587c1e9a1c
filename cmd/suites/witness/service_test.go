//go:build linux

package witness

import (
	"cmp"
	"encoding/json"
	"math"
	"testing"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

func TestMarket(t *testing.T) {
	requests := 30_000
	if *long {
		requests = 300_000
	}
	m := startMarket(t)
	m.load(t, requests)
	own := m.stop(t)
	life := time.Since(m.started)
	t.Logf("%v of CPU for each request, with all three watching", testbed.KernelCPU(m.cmd.ProcessState)/time.Duration(requests))

	var reports [len(marketViews)]*testbed.Report
	for i, flags := range marketViews {
		reports[i] = testbed.ReportOf(t, append(flags, m.folder)...)
	}
	m.compare(t, reports, life)
	whole := testbed.ReportOf(t, m.folder)
	t.Run("calls", func(t *testing.T) { checkCalls(t, whole, own, requests) })
	t.Run("stopwatches", func(t *testing.T) { checkStopwatches(t, whole, own) })
	t.Run("by route", func(t *testing.T) { checkRoutes(t, m.folder, own) })
}

func row(f *model.Function) []byte {
	text, _ := json.Marshal(f) // it came from JSON
	return text
}

func checkCalls(t *testing.T, r *testbed.Report, own map[string]ownTimes, requests int) {
	var all uint64
	for route, truth := range own {
		all += truth.Calls
		if f := r.Find(truth.Function); f == nil || f.Calls == nil || *f.Calls != truth.Calls {
			t.Errorf("%s was served %d times, and its handler's row is %s", route, truth.Calls, row(f))
		}
	}
	// Each checkout asks for a quote.
	if want := uint64(requests) + own["POST /checkout"].Calls; all != want {
		t.Errorf("the market counted %d calls, want %d", all, want)
	}
}

func checkStopwatches(t *testing.T, r *testbed.Report, own map[string]ownTimes) {
	for route, truth := range own {
		within := func(percent float64, what string, reported *int64, truth time.Duration) {
			if reported == nil {
				t.Errorf("%s of %s is not shown, and is truly %v", what, route, truth)
			} else if math.Abs(float64(*reported)/float64(truth)-1) > percent/100 {
				t.Errorf("%s of %s is %v, and truly %v", what, route, time.Duration(*reported), truth)
			}
		}
		f := r.Function(truth.Function)
		within(5, "p50", f.P50NS, truth.P50)
		within(10, "p99", f.P99NS, truth.p99Near(time.Duration(*cmp.Or(f.P99NS, new(int64)))))
		if f.WallNS == nil || math.Abs(float64(*f.WallNS)-float64(truth.Wall)) > 2*float64(*f.WallErrorNS)+0.03*float64(truth.Wall) {
			t.Errorf("the wall time of %s is truly %v, and its handler's row is %s", route, truth.Wall, row(f))
		}
	}
}
