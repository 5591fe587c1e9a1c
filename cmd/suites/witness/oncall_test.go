//go:build linux

package witness

import (
	"cmp"
	"math"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/words"
	"latecc/cmd/suites/testbed"
)

const (
	lockHolder = "example.com/market/handlers.(*cache).rebuild"
	middleware = "main.labelByRoute.func1"
)

func latecc(t *testing.T, args ...string) string {
	t.Helper()
	return testbed.Succeed(t, exec.Command(testbed.Latecc, args...)).Stdout
}

func checkRoutes(t *testing.T, folder string, own map[string]ownTimes) {
	groups := testbed.ReportOf(t, "-by=route", folder).Groups
	find := func(function, route string) bylabel.Group {
		i := slices.IndexFunc(groups, func(g bylabel.Group) bool { return g.Function == function && g.Value == route })
		if i < 0 {
			t.Fatalf("%s has no row for %s", function, route)
		}
		return groups[i]
	}
	for route, truth := range own {
		g := find(truth.Function, route)
		if g.Calls != int64(truth.Calls) || !g.Exact || !g.Handler {
			t.Errorf("%s was served %d times, and its handler's row is %+v", route, truth.Calls, g)
		}
		// The middleware sets the label inside itself.
		if !strings.HasPrefix(route, "/") && find(middleware, route).Calls != g.Calls {
			t.Errorf("%s was served %d times, and its middleware's row is %+v", route, truth.Calls, find(middleware, route))
		}
		p50, p99 := float64(*g.P50NS)/float64(truth.P50)-1, float64(*g.P99NS)/float64(truth.p99Near(time.Duration(*g.P99NS)))-1
		if t.Logf("%s: p50 %+.1f%%, p99 %+.1f%%", route, 100*p50, 100*p99); math.Abs(p50) > 0.05 || math.Abs(p99) > 0.1 {
			t.Errorf("%s has a p50 of %v and a p99 of %v, and its row %d and %d ns", route, truth.P50, truth.P99, *g.P50NS, *g.P99NS)
		}
		if f := testbed.ReportOf(t, "-tagfocus=route=^"+regexp.QuoteMeta(route)+"$", folder).Function(truth.Function); f.P99NS == nil || *f.P99NS != *g.P99NS {
			t.Errorf("-tagfocus gives %s the row %s", route, row(f))
		}
	}
}

func (m *market) spike(t *testing.T, length time.Duration) {
	response, err := http.Post(m.url+"/reindex?for="+length.String(), "", nil)
	check(t, err)
	check(t, response.Body.Close())
}

// playIncident serves requests with a spike among them, and returns when that began.
func (m *market) playIncident(t *testing.T) (spiked time.Time) {
	if *long {
		m.load(t, 150_000)
		spiked = time.Now()
		m.spike(t, 5*time.Second)
		for time.Since(spiked) < 185*time.Second {
			m.load(t, 5000)
			time.Sleep(time.Second)
		}
		return spiked
	}
	// A window ends a period, which lets a few seconds stand for a minute.
	handle, err := store.OpenHandle(testbed.ReportOf(t, m.folder).Processes[0].Recording)
	check(t, err)
	defer handle.Close()
	for period := range 6 {
		began := time.Now()
		if period == 2 {
			spiked = began
			m.spike(t, 1500*time.Millisecond)
		}
		m.load(t, 4000)
		time.Sleep(max(2100*time.Millisecond-time.Since(began), 100*time.Millisecond))
		check(t, handle.BeginPeriod())
		_, err := handle.AwaitBeat()
		check(t, err)
		time.Sleep(60 * time.Millisecond)
	}
	return spiked
}

func TestOnCall(t *testing.T) {
	m := serveMarket(t, buildMarket(t), nil, "-trail")
	spiked := m.playIncident(t)
	snapshot := filepath.Join(t.TempDir(), "spike.latecc")
	latecc(t, "snapshot", "-o", snapshot, "-since="+spiked.Format(time.RFC3339Nano), "-until="+spiked.Add(time.Second).Format(time.RFC3339Nano), m.folder)
	own := m.stop(t)
	t.Run("by route", func(t *testing.T) { checkRoutes(t, m.folder, own) })
	t.Run("requests", func(t *testing.T) { checkRequests(t, m.folder, own) })
	t.Run("periods", func(t *testing.T) { checkPeriods(t, m.folder, own) })
	t.Run("spike", func(t *testing.T) { checkSpike(t, m.folder, spiked) })
	t.Run("snapshot", func(t *testing.T) {
		r := testbed.ReportOf(t, "-waits", snapshot)
		if wantHolder(t, r); r.Range == nil || r.Range.FromUnixNS > spiked.Add(time.Second).UnixNano() || r.WallNS > int64(21*time.Second) {
			t.Errorf("the snapshot covers %+v, and the spike began at %d", r.Range, spiked.UnixNano())
		}
	})
	t.Run("diff", func(t *testing.T) {
		from, until := spiked.Format(time.RFC3339Nano), spiked.Add(2*time.Second).Format(time.RFC3339Nano)
		lead := testbed.Decode[comparison.Costs](t, latecc(t, "diff", "-json", "-base_until="+from, "-since="+from, "-until="+until, m.folder)).Leading
		if lead == nil || lead.Kind != "lock" || lead.HeldBy != lockHolder {
			t.Errorf("the spike's diff leads with %+v", lead)
		}
	})
}

func checkRequests(t *testing.T, folder string, own map[string]ownTimes) {
	var all []ownCall
	for _, truth := range own {
		all = append(all, truth.Trail...)
	}
	slices.SortFunc(all, func(a, b ownCall) int { return cmp.Compare(b.Took, a.Took) })
	t.Logf("%d calls", len(all))
	for rank, truth := range all[:10] {
		r := testbed.ReportOf(t, "-request="+truth.Trace, folder)
		call := r.Slowest[0]
		t.Logf("%v, with surroundings %v: %s", truth.Took, call.HasTimeline, *cmp.Or(call.Cause, new("")))
		if call.Labels["trace_id"] != truth.Trace || call.WallNS < int64(truth.Took) || call.Cause == nil || !strings.Contains(*call.Cause, "held by "+lockHolder) {
			t.Errorf("the request of %v is given as %+v", truth.Took, call)
		}
		if rank > 0 {
			continue
		}
		if r.CriticalPath == nil || r.CriticalPath.Kinds["sleep"] < call.WallNS/2 {
			t.Errorf("the slowest request's path is %+v, and its lock's holder slept", r.CriticalPath)
		}
		if trace := latecc(t, "export", "-format=trace", "-o", "-", "-request="+truth.Trace, folder); !strings.Contains(trace, "showProduct") {
			t.Errorf("its trace lacks its handler:\n%.2000s", trace)
		}
		if !strings.Contains(latecc(t, "report", "-slowest=showProduct", "-n=1", folder), truth.Trace) {
			t.Error("-slowest does not print its ID")
		}
	}

	checkouts := own["POST /checkout"].Trail
	last := testbed.ReportOf(t, "-request="+checkouts[len(checkouts)-1].Trace, folder)
	if len(last.Children) < 2 || !slices.ContainsFunc(last.Slowest, func(c words.SlowCall) bool { return strings.HasSuffix(c.Function, ".quote") }) {
		t.Errorf("the last checkout is in the log, and has started two goroutines and asked for a quote: %+v, %+v", last.Children, last.Slowest)
	}

	early := checkouts[len(checkouts)/10:][:100]
	quick := slices.MinFunc(early, func(a, b ownCall) int { return cmp.Compare(a.Took, b.Took) })
	answer := testbed.Run(t, exec.Command(testbed.Latecc, "report", "-request="+quick.Trace, folder))
	limit := regexp.MustCompile(`(\S+)  \S+\.checkout\n`).FindStringSubmatch(answer.Stderr)
	if answer.Status != 1 || limit == nil {
		t.Fatalf("a quick request is not kept, and the answer is %+v", answer)
	}
	// Whatever was slower than that is kept.
	most, err := time.ParseDuration(limit[1])
	check(t, err)
	slower := slices.DeleteFunc(slices.Clone(checkouts), func(c ownCall) bool { return c.Took <= most+most/100 })
	if quick.Took > most || len(slower) == 0 {
		t.Fatalf("a checkout of %v is said to be under %v, which %d were not", quick.Took, most, len(slower))
	}
	testbed.ReportOf(t, "-request="+slices.MinFunc(slower, func(a, b ownCall) int { return cmp.Compare(a.Took, b.Took) }).Trace, folder)
}

func checkPeriods(t *testing.T, folder string, own map[string]ownTimes) {
	r := testbed.ReportOf(t, "-history", "-filter=.", folder)
	calls, cpu, ranges := map[string]uint64{}, int64(0), 0
	// The counts are read one after the other, so an edge is sharp only where the service was idle.
	isIdle := func(at int64) bool {
		return !slices.ContainsFunc(own["GET /products/{id}"].Trail, func(c ownCall) bool { return at > c.UnixNS-int64(c.Took)-20e6 && at < c.UnixNS+20e6 })
	}
	for i, period := range r.History {
		for _, f := range period.Functions {
			calls[f.Name] += f.Calls
		}
		if cpu += period.CPUNS; i > 0 && period.FromUnixNS != r.History[i-1].ToUnixNS {
			t.Errorf("period %d does not begin where the last ended", i)
		}
		if !period.IsStep() || !isIdle(period.FromUnixNS) || !isIdle(period.ToUnixNS) {
			continue
		}
		ranges++
		within := period.Range()
		part := testbed.ReportOf(t, "-by=route", "-since="+within.Since.Format(time.RFC3339Nano), "-until="+within.Until.Format(time.RFC3339Nano), folder)
		for route, truth := range own {
			want := len(slices.DeleteFunc(slices.Clone(truth.Trail), func(c ownCall) bool { return c.UnixNS < period.FromUnixNS || c.UnixNS > period.ToUnixNS }))
			j := slices.IndexFunc(part.Groups, func(g bylabel.Group) bool { return g.Function == truth.Function })
			if want > 0 && (part.Calls(truth.Function) != uint64(want) || j < 0 || part.Groups[j].Calls != int64(want)) {
				t.Errorf("in period %d %s was served %d times, and has the rows %s and %+v", i, route, want, row(part.Find(truth.Function)), part.Groups)
			}
		}
		if math.Abs(float64(part.CPUNS-period.CPUNS)) > 10 {
			t.Errorf("period %d has %d ns of CPU, and its range %d", i, period.CPUNS, part.CPUNS)
		}
	}
	if t.Logf("%d periods, %d with sharp edges", len(r.History), ranges); ranges < 2 || math.Abs(float64(cpu-r.CPUNS)) > 1000 {
		t.Errorf("%d ranges were checked; the periods have %d ns of CPU, and the run %d", ranges, cpu, r.CPUNS)
	}
	for _, f := range r.Functions {
		if f.Calls != nil && calls[f.Name] != *f.Calls {
			t.Errorf("the periods have %d calls of %s, and the run %d", calls[f.Name], f.Name, *f.Calls)
		}
	}
}

func wantHolder(t *testing.T, r *testbed.Report) {
	t.Helper()
	i := slices.IndexFunc(r.Waits, func(w model.WaitSite) bool { return w.Kind == "lock" })
	if i < 0 || len(r.Waits[i].WokenBy) == 0 || r.Waits[i].WokenBy[0].Function != lockHolder {
		t.Errorf("%s does not hold the first lock of %+v", lockHolder, r.Waits)
	}
}

// checkSpike follows the command that -history suggests first.
func checkSpike(t *testing.T, folder string, spiked time.Time) {
	text := latecc(t, "report", "-history", folder)
	t.Log(text)
	command := regexp.MustCompile(`latecc report (-since=\S+ -until=\S+ -waits) `).FindStringSubmatchIndex(text)
	if command == nil || strings.Index(text, "latecc report") != command[0] {
		t.Fatal("-history does not point at a lock first")
	}
	r := testbed.ReportOf(t, append(strings.Fields(text[command[2]:command[3]]), folder)...)
	if within := spiked.Add(time.Second).UnixNano(); r.Range == nil || r.Range.FromUnixNS > within+4e9 || r.Range.ToUnixNS < within || r.WallNS > int64(21*time.Second) {
		t.Errorf("it points at %+v, and the spike began at %d", r.Range, spiked.UnixNano())
	}
	wantHolder(t, r)
}
