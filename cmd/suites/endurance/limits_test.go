//go:build linux

package endurance

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// strain runs the program to its end, and returns its figures and its folder.
func strain(t *testing.T, binary, mode, kind string, n int, env ...string) (map[string]int, string) {
	t.Helper()
	cmd, folder := testbed.Recorder(t, binary, mode, kind, strconv.Itoa(n))
	cmd.Env = append(cmd.Env, env...)
	result := testbed.Succeed(t, cmd)
	if result.Stderr != "" {
		t.Errorf("stderr: %s", result.Stderr)
	}
	return figures(t, result.Stdout), folder
}

func wantCalls(t *testing.T, r *testbed.Report, name string, want int) {
	t.Helper()
	if got := r.Calls(name); got != uint64(want) {
		t.Errorf("%s has %d calls, want %d", name, got, want)
	}
}

func warns(r *testbed.Report, text string) bool {
	return slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, text) })
}

func TestLimits(t *testing.T) {
	probed, plain := testbed.Build(t, strainPackage, testbed.Instrumented), testbed.Build(t, strainPackage)
	t.Run("contexts fold", func(t *testing.T) { contextsFold(t, probed) })
	t.Run("new Ps", func(t *testing.T) { newProcessors(t, probed) })
	for _, mode := range []string{"auto", "full"} {
		t.Run("live goroutines/"+mode, func(t *testing.T) { liveGoroutines(t, probed, plain, mode) })
		t.Run("short goroutines/"+mode, func(t *testing.T) { comeAndGo(t, probed, mode, "short", sized(500_000, 10_000_000)) })
		t.Run("threads/"+mode, func(t *testing.T) { comeAndGo(t, probed, mode, "threads", 2000) })
		t.Run("recursion/"+mode, func(t *testing.T) { recursion(t, probed, plain, mode) })
	}
}

func contextsFold(t *testing.T, binary string) {
	const leaves = 30_000
	_, folder := strain(t, binary, "full", "contexts", leaves)
	if r := testbed.ReportOf(t, folder); warns(r, "limit") {
		t.Errorf("warnings below the limit: %q", r.Warnings)
	}
	unlimited := stat(t, onlyRecording(t, folder)).Size()
	for _, limit := range []int64{1, 2, 4} {
		_, folder := strain(t, binary, "full", "contexts", leaves, "GOMAXPROCS=2", "LATECC_LIMIT="+strconv.FormatInt(limit, 10)+"MiB")
		size := stat(t, onlyRecording(t, folder)).Size()
		if size > limit<<20 || unlimited <= limit<<20 {
			t.Errorf("%d bytes with a limit of %d MiB, and %d without", size, limit, unlimited)
		}
		r := testbed.ReportOf(t, folder)
		t.Logf("%d bytes in place of %d: %q", size, unlimited, r.Warnings)
		if !warns(r, "folded") || !warns(r, "LATECC_LIMIT") || warns(r, "too low") {
			t.Errorf("the warnings are %q", r.Warnings)
		}
		wantCalls(t, r, "main.(*walker).leaf", leaves)
		wantCalls(t, r, "main.(*walker).level5", leaves)
		wantCalls(t, r, "main.latecomer", 1)
		// A folded context keeps its true caller.
		for _, edge := range r.Edges {
			if edge.Callee == "main.(*walker).leaf" && edge.Caller != "main.(*walker).level9" {
				t.Errorf("a false edge: %+v", edge)
			}
		}
	}
}

// newProcessors gives samples many chances to arrive while a P's table is being made.
func newProcessors(t *testing.T, binary string) {
	for range 10 {
		_, folder := strain(t, binary, "auto", "processors", 100)
		wantCalls(t, testbed.ReportOf(t, folder), "main.step", 100)
	}
}

func liveGoroutines(t *testing.T, probed, plain, mode string) {
	n := sized(30_000, 100_000)
	each := func(got map[string]int) int { return (got["end-resident"] - got["start-resident"]) / n }
	without, _ := strain(t, plain, "", "live", n)
	// The flight recorder has a size of its own, whatever the number of goroutines.
	with, folder := strain(t, probed, mode, "live", n, "LATECC_RING=64KiB")
	t.Logf("%d goroutines: %d bytes each, and %d in a plain build", n, each(with), each(without))
	if more := each(with) - each(without); more >= 512 {
		t.Errorf("each goroutine takes %d bytes more", more)
	}
	wantCalls(t, testbed.ReportOf(t, folder), "main.await", n)
	liveGoroutinesWithDefaultRing(t, probed, plain, mode)
}

func liveGoroutinesWithDefaultRing(t *testing.T, probed, plain, mode string) {
	// So many fill the flight recorder of two Ps, whose size is fixed. What as many more add is their own.
	const flightRecorder = 10 << 20
	n := sized(60_000, 100_000)
	added := func(n int) int {
		without, _ := strain(t, plain, "", "live", n, "GOMAXPROCS=2")
		with, folder := strain(t, probed, mode, "live", n, "GOMAXPROCS=2")
		wantCalls(t, testbed.ReportOf(t, folder), "main.await", n)
		return with["end-resident"] - with["start-resident"] - (without["end-resident"] - without["start-resident"])
	}
	first := added(n)
	each := (added(2*n) - first) / n
	t.Logf("%d goroutines add %d bytes, and each of as many more %d", n, first, each)
	if each >= 512 || first >= 512*n+flightRecorder {
		t.Error("that is too much")
	}
}

func comeAndGo(t *testing.T, binary, mode, kind string, n int) {
	// A small heap and small rings are at their full size before the first measure.
	got, folder := strain(t, binary, mode, kind, n, "GOGC=10", "LATECC_RING=64KiB")
	t.Logf("%d %s: %v", n, kind, got)
	// Rare stacks keep turning up. A leak of a word a goroutine, or a page a thread, would be more.
	if growth := got["end-resident"] - got["start-resident"]; growth > 2<<20 {
		t.Errorf("memory grew by %d bytes", growth)
	}
	// The file grows in steps of 256 KiB, as samples find new stacks.
	if growth := got["end-file"] - got["start-file"]; growth > 512<<10 {
		t.Errorf("the recording grew by %d bytes", growth)
	}
	if got["end-timers"] > 100 {
		t.Errorf("%d kernel timers are left", got["end-timers"])
	}
	wantCalls(t, testbed.ReportOf(t, folder), "main.step", n)
}

func recursion(t *testing.T, probed, plain, mode string) {
	const depth = 1_000_000
	without, _ := strain(t, plain, "", "recursion", depth)
	got, folder := strain(t, probed, mode, "recursion", depth)
	r := testbed.ReportOf(t, folder)
	t.Logf("%v, plain %v, %d timed, warnings %q", got, without, *r.Function("main.descend").TimedCalls, r.Warnings)
	if got["depth"] != depth || r.Dropped != 0 {
		t.Errorf("depth %d, and %d dropped", got["depth"], r.Dropped)
	}
	wantCalls(t, r, "main.descend", depth+1)
	if total := *r.Function("main.descend").TotalNS; total > r.CPUNS {
		t.Errorf("recursion counts more than once: %d of %d ns", total, r.CPUNS)
	}

	// Open calls alone can fill a small recording.
	_, folder = strain(t, probed, mode, "recursion", depth, "GOMAXPROCS=2", "LATECC_LIMIT=1MiB")
	r = testbed.ReportOf(t, folder)
	wantCalls(t, r, "main.descend", depth+1)
	if mode == "full" && (r.Dropped == 0 || !warns(r, "LATECC_LIMIT")) {
		t.Errorf("at the limit, %d dropped, and the warnings are %q", r.Dropped, r.Warnings)
	}
}
