//go:build linux

package leaks

import (
	"maps"
	"math"
	"regexp"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// The table is loaded first, so its allocations start the collector's goroutines and threads.
func TestTheCollectorOwnsWhatItAllocates(t *testing.T) {
	t.Parallel()
	cmd, folder := testbed.Recorder(t, binary(t, "leaky", ""), "count")
	cmd.Env = append(cmd.Env, "GODEBUG=memprofilerate=1")
	testbed.StartServiceAs(t, cmd, folder)
	if row := heapRow(testbed.ReportOf(t, "-heap", "-gc", folder).Heap, "main.loadTable"); row.Objects != 6000 {
		t.Errorf("the table of 6,000 objects has %+v", row)
	}
}

func TestHelpersStartGoroutinesForTheirCallers(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		cmd, folder := testbed.Recorder(t, binary(t, "starting", ""), mode, "helpers")
		told, got, through := testbed.Told(t, testbed.Succeed(t, cmd).Stdout), map[string]float64{}, map[string]string{}
		for _, g := range testbed.ReportOf(t, "-goroutines", folder).Goroutines {
			if g.CreatedBy != nil {
				got[*g.CreatedBy], through[*g.CreatedBy] = got[*g.CreatedBy]+float64(g.Count), g.CreatedThrough
			}
		}
		if !maps.Equal(got, told) {
			t.Errorf("the creators are %v, want %v", got, told)
		}
		if through["main.byGroup"] != "sync.(*WaitGroup).Go" || through["main.byTimer"] != "time.AfterFunc" || through["main.directly"] != "" {
			t.Errorf("their helpers are %v", through)
		}
	})
}

func TestStacksAreAccountedFor(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		cmd, folder := testbed.Recorder(t, binary(t, "starting", ""), mode, "deep")
		want, h := testbed.Told(t, testbed.Succeed(t, cmd).Stdout)["stacks"], testbed.ReportOf(t, "-heap", folder).Heap
		if math.Abs(float64(*h.StackBytes)/want-1) > 0.02 || h.LargestStacks != "main.serve" || *h.GoBytes < *h.StackBytes || *h.ResidentBytes <= *h.FileBytes {
			t.Errorf("stacks have %d bytes, mostly of %q, and the runtime counts %.0f", *h.StackBytes, h.LargestStacks, want)
		}
	})
}

// The example also has a table that is loaded once, and a fixed pool.
func TestALeakIsWhatGrows(t *testing.T) {
	t.Parallel()
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./examples/quotes", testbed.Instrumented), "", "-for=12s")
	// With its table, it would take half a minute to its second collection.
	cmd.Env = append(cmd.Env, "GOGC=5", "GODEBUG=memprofilerate=65536")
	testbed.Succeed(t, cmd)
	h := testbed.ReportOf(t, "-heap", folder).Heap
	if first := h.Lines[0]; first.Function != "main.render" || first.In != "bytes.Repeat" || first.Grown() < first.Bytes/4 || heapRow(h, "main.loadTariffs").Grown() > 0 {
		t.Errorf("the first line is %+v, and the table has %+v", first, heapRow(h, "main.loadTariffs"))
	}
	if g := testbed.ReportOf(t, "-goroutines", folder).Goroutines[0]; g.Function != "main.(*service).askCarrier" {
		t.Errorf("the first group is %+v", g)
	}
	leaks := strings.Join(regexp.MustCompile(`Leak\?.*`).FindAllString(latecc(t, "report", folder), -1), "\n")
	if h.Lines[0].Grown() > 8<<20 && !strings.Contains(leaks, "main.render") || strings.Contains(leaks, "loadTariffs") || strings.Contains(leaks, "writeAudit") {
		t.Errorf("the findings are %q", leaks)
	}
}
