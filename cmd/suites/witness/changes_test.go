//go:build linux

package witness

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/suites/testbed"
)

type marketDiff struct {
	comparison.Costs
	Totals    map[string]*change.Change
	Functions []struct {
		Name    string
		Changes map[string]*change.Change
	}
}

func TestWhatChanged(t *testing.T) {
	binary, requests, unchanged := buildMarket(t), 10_000, 2
	if *long {
		requests, unchanged = 60_000, 5
	}
	record := func(requests int, flags ...string) string {
		m := serveMarket(t, binary, nil, flags...)
		m.load(t, requests)
		m.stop(t)
		return m.folder
	}
	var bases []string
	for i := range unchanged {
		bases = append(bases, record(requests+i*requests/4))
	}
	for i, before := range bases {
		for _, after := range bases[i+1:] {
			wantNoChange(t, testbed.Decode[marketDiff](t, latecc(t, "diff", "-json", before, after)))
		}
	}
	for _, c := range []struct {
		flag, function, kind, in string
		tenths                   int
	}{
		{"-rounds=12", "score", "running", "", 7},
		{"-pool=1", "(*Market).query", "select", "database/sql.(*DB).QueryRowContext", 7},
		// The cache takes some 10,000 requests to fill.
		{"-scan=200000", "(*cache).oldest", "running", "", 20},
		{"-latency=1500us", "database.QueryContext", "sleep", "", 7},
	} {
		folder := record(requests*c.tenths/10, c.flag)
		lead := testbed.Decode[marketDiff](t, latecc(t, "diff", "-json", bases[0], folder)).Leading
		heading := strings.Split(latecc(t, "diff", bases[0], folder), "\n")[3]
		t.Log(c.flag, heading)
		// A longer critical section shows as its own CPU, and as the wait for its lock.
		held := lead != nil && lead.Kind == "lock" && strings.HasSuffix(lead.HeldBy, "(*cache).put") && strings.HasPrefix(c.flag, "-scan")
		named := lead != nil && lead.Function == "example.com/market/handlers."+c.function && string(lead.Kind) == c.kind && lead.In == c.in
		if !named && !held || lead.Change.Verdict != change.Grew || !strings.HasPrefix(heading, "Largest change: ") {
			t.Errorf("with %s the diff leads with %+v", c.flag, lead)
		}
	}
}

func wantNoChange(t *testing.T, d marketDiff) {
	t.Helper()
	if d.Leading != nil || len(d.Causes) < 10 || len(d.Latencies) < 5 || d.Latencies[0].Real() {
		t.Errorf("of %d causes and %d latencies of unchanged runs, these lead: %+v, %+v", len(d.Causes), len(d.Latencies), d.Leading, d.Latencies[:min(len(d.Latencies), 1)])
	}
	for _, f := range d.Functions {
		for metric, c := range f.Changes {
			if c != nil && c.Real() {
				t.Errorf("in unchanged runs %s of %s went from %v to %v", metric, f.Name, c.Judged().Before, c.Judged().After)
			}
		}
	}
}

func TestTwoSnapshotsShowWhatChangedBetweenThem(t *testing.T) {
	m := serveMarket(t, buildMarket(t), nil)
	before, after, window := filepath.Join(t.TempDir(), "before"), filepath.Join(t.TempDir(), "after"), filepath.Join(t.TempDir(), "window")
	m.load(t, 5000)
	latecc(t, "snapshot", "-o", before, m.folder)
	watching := testbed.OpenWindow(t, exec.CommandContext(t.Context(), testbed.Latecc, "snapshot", "-for=10m", "-o", window, m.folder))
	m.spike(t, time.Second)
	m.load(t, 2000)
	watching.Interrupt()
	watching.Output()
	latecc(t, "snapshot", "-o", after, m.folder)
	check(t, m.cmd.Process.Kill())
	for _, later := range []string{after, window} {
		if text := latecc(t, "diff", before, later); !regexp.MustCompile(`Largest change: .*lock, held by handlers.\(\*cache\).rebuild`).MatchString(text) {
			t.Errorf("the diff with %s does not name the lock's holder:\n%s", later, text)
		}
	}
	const search = "example.com/market/handlers.(*Market).search"
	if calls := testbed.ReportOf(t, window).Calls(search); calls != 400 {
		t.Errorf("the window had 400 searches, and its snapshot has %d", calls)
	}
	_ = m.cmd.Wait() // it was killed
	periods := testbed.ReportOf(t, "-history", `-filter=Market\)\.search$`, m.folder).History
	if last := periods[len(periods)-1].Functions; len(last) == 0 || last[0].Calls != 400 || last[0].P50NS == nil {
		t.Errorf("after SIGKILL, the last period has %+v", last)
	}
}
