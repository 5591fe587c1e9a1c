package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

func programCPU(r *testbed.Report) int64 { return r.CPUNS - r.Overhead.TotalNS }

func TestFlameGraph(t *testing.T) {
	rec := views(t, "full")
	r, b := testbed.ReportOf(t, rec), open(t, exported(t, rec))
	heavy := "main.heavy: " + duration(r.Function("main.heavy").TotalNS)
	wantText(t, b.frames(), "all: "+duration(new(programCPU(r))), heavy, "main.mix (inlined)", "main.light: ")

	b.click(".frame", "main.heavy")
	if frames := b.frames(); strings.Contains(frames, "main.light") || !strings.Contains(frames, heavy) {
		t.Errorf("zoomed to heavy, the frames are:\n%s", frames)
	}
	wantText(t, b.text("#panel h2"), "main.heavy")
	b.click("#reset", "")
	wantText(t, b.frames(), "main.light")

	b.metric("wall")
	wantText(t, b.frames(), "[waiting: lock]", "main.(*store).lookup", "main.handle: "+duration(r.Function("main.handle").WallNS))
	b.metric("calls")
	b.click("#inverted", "")
	wantText(t, b.frames(), "main.leaf: 337 (", "main.heavy: 307 (", "main.light: 20 (")

	wantText(t, open(t, exported(t, views(t, "count"))).frames(), "main.leaf: 337 (")
}

func TestOneFunction(t *testing.T) {
	b := open(t, exported(t, views(t, "full"))+"#view=functions")
	b.search("^main")
	b.click("#functions th button", "calls")
	b.table("functions")[0].want(t, row{"name": "main.leaf", "calls": "337"})
	b.click("#functions a", "main.leaf")
	b.table("callers")[0].want(t, row{"name": "main.heavy", "calls": "307"})
	wantText(t, b.text("#callees"), "main.mix (inlined call)")
	wantText(t, b.text("#panel .plot title"), " calls")
	b.click("#panel a", "Source")
	wantText(t, b.text("#source"), "func leaf(rounds int) {", "</script><img")
	b.wantNoMarkup()

	b.show("view=latency&func=main.handle")
	wantText(t, b.text("#slow-call"), "in sync.(*Mutex).Lock", "called by main.(*store).lookup", "route=/locked")
	wantText(t, b.text("#view"), "-time=FUNCS")
	for view, want := range map[string]string{"Labels": "route=/heavy", "Run": "timing calls", "Waits": "main.(*store).lookup main.go:"} {
		b.click("#tabs a", view)
		wantText(t, b.text("#view"), want)
	}
}

// A metric has the fields of report -json that its graph adds up, and the cells of its table.
type metric struct {
	spell       func(*int64) string
	self, total func(*model.Function) *int64
	cells       func(*model.Function) row
}

var metrics = map[string]metric{
	"cpu": {duration, func(f *model.Function) *int64 { return f.SelfNS }, func(f *model.Function) *int64 { return f.TotalNS }, func(f *model.Function) row {
		return row{"calls": count(f.Calls), "self": duration(f.SelfNS), "total": duration(f.TotalNS)}
	}},
	"wall": {duration, nil, func(f *model.Function) *int64 { return f.WallNS }, func(f *model.Function) row {
		return row{"wall": duration(f.WallNS), "running": duration(f.RunningNS), "runnable": duration(f.RunnableNS), "blocked": duration(f.BlockedNS), "GC": duration(f.GCNS)}
	}},
	"bytes": {size, func(f *model.Function) *int64 { return f.AllocBytes }, func(f *model.Function) *int64 { return f.TotalAllocBytes }, func(f *model.Function) row {
		return row{"bytes": size(f.AllocBytes), "total bytes": size(f.TotalAllocBytes), "objects": count(f.AllocObjects)}
	}},
}

func TestTablesAgreeWithTheReport(t *testing.T) {
	rec := orders(t, "lock")
	for _, filter := range []string{"-all=false", "-focus=checkout"} {
		r, b := testbed.ReportOf(t, filter, rec), open(t, exported(t, filter, rec))
		for name, m := range metrics {
			b.show("view=functions&rows.functions=10000&metric=" + name)
			rows := b.table("functions")
			if len(rows) != len(r.Functions) {
				t.Errorf("%s %s: %d rows, and the report has %d", filter, name, len(rows), len(r.Functions))
			}
			for _, got := range rows {
				f := r.Function(got["name"])
				if got.want(t, m.cells(f)); name == "cpu" {
					got.want(t, row{"self%": percent(*f.SelfNS, programCPU(r)), "total%": percent(*f.TotalNS, programCPU(r))})
				}
				if name == "cpu" && filter != "-focus=checkout" {
					got.want(t, row{"mean": duration(f.MeanNS), "p50": duration(f.P50NS), "p99": duration(f.P99NS)})
				}
			}
		}
	}
}

func TestFocusAgreesWithTheTerminal(t *testing.T) {
	rec := views(t, "full")
	r, b := testbed.ReportOf(t, "-focus=light", rec), open(t, exported(t, "-focus=light", rec))
	total := r.Function("main.light").TotalNS
	share := percent(*total, programCPU(r))
	wantText(t, latecc(t, "report", "-focus=light", "-sort=total", rec), duration(total), share)
	want := fmt.Sprintf("%s (%s)", duration(total), share)
	wantText(t, b.frames(), "all that the filters keep: "+want, "main.light: "+want)
	b.click("#inverted", "")
	wantText(t, b.frames(), "all that the filters keep: "+want)
}

func TestSearchAgreesWhateverTheView(t *testing.T) {
	rec := views(t, "full")
	r, b := testbed.ReportOf(t, rec), open(t, exported(t, rec))
	matched := func() string { return strings.ReplaceAll(b.text("#matched"), "~", "") }

	// mix is always under leaf, and counts once.
	b.search("main.(leaf|mix)")
	wantText(t, matched(), "2 functions", "with callees "+duration(r.Function("main.leaf").TotalNS))
	b.click("#tabs a", "Functions")
	if rows := b.table("functions"); len(rows) != 2 {
		t.Errorf("the search leaves the rows %q", rows)
	}

	// descend recurses, and light allocates.
	for name, m := range metrics {
		for _, f := range []*model.Function{r.Function("main.descend"), r.Function("main.light")} {
			b.show("search=" + f.Name)
			b.metric(name)
			summary := matched()
			if wantText(t, summary, "1 function: ", "with callees "+m.spell(m.total(f))+" ("); m.self != nil {
				wantText(t, summary, "self "+m.spell(m.self(f))+" (")
			}
			if b.click("#inverted", ""); matched() != summary {
				t.Errorf("%s: inverted, the search says %q, and upright %q", name, matched(), summary)
			}
			if wrong := b.eval(`all(".frame").filter((e) => e.matches(".match") !== e.ariaLabel.startsWith(%s)).map((e) => e.ariaLabel)`, f.Name); wrong != "" {
				t.Errorf("%s: a search for %s colours these wrongly: %s", name, f.Name, wrong)
			}
		}
	}

	b.show("search=main.leaf")
	summary := matched()
	b.click(".frame", "main.heavy")
	under := testbed.ReportOf(t, "-focus=main.heavy", rec).Function("main.leaf")
	wantText(t, matched(), summary, "in the zoomed box "+duration(under.TotalNS))
	b.metric("calls")
	wantText(t, matched(), "self 337 (", "in the zoomed box 307 (")

	b.show("inverted=1")
	wantText(t, b.frames(), "main.mix (inlined): "+duration(r.Function("main.mix").SelfNS))
}

func TestLineCounts(t *testing.T) {
	rec := recorded(t, viewsProgram, testbed.Instrumented+" -blocks", "auto")
	r, b := testbed.ReportOf(t, "-list=main.heavy", rec), open(t, exported(t, rec)+"#view=source&func=main.heavy&metric=instructions")
	rows := b.table("source")
	if len(rows) != len(r.Listings[0].Lines) {
		t.Fatalf("%d lines, and the report has %d", len(rows), len(r.Listings[0].Lines))
	}
	for i, line := range r.Listings[0].Lines {
		if line.Count != nil {
			rows[i].want(t, row{"line": strconv.Itoa(line.Line), "count": count(line.Count)})
		}
	}
	for _, n := range []string{"300", "7"} {
		if !slices.ContainsFunc(rows, func(r row) bool { return r["count"] == n && strings.HasSuffix(r["source"], "// "+n+" calls") }) {
			t.Errorf("no line ran %s times in %q", n, rows)
		}
	}
	b.screenshot("line-counts")
	b.show("metric=instructions")
	wantText(t, b.frames(), "all: "+count(r.Instructions), "main.mix (inlined): "+count(testbed.ReportOf(t, rec).Function("main.mix").Instructions))
}

func TestHeapAndGoroutines(t *testing.T) {
	rec := views(t, "full")
	heap, b := testbed.ReportOf(t, "-heap", rec).Heap, open(t, exported(t, rec)+"#view=heap")
	rows := b.table("heap")
	if len(rows) != len(heap.Lines) || rows[0]["name"] != "main.light" {
		t.Fatalf("the page has %q, and the report %+v", rows, heap.Lines)
	}
	for i, line := range heap.Lines {
		rows[i].want(t, row{"name": line.Function, "in use": size(&line.Bytes), "±": size(&line.ErrorBytes), "objects": count(&line.Objects)})
	}
	b.click("#heap a.faint", "")
	lines := b.table("source")
	lines[slices.IndexFunc(lines, func(r row) bool { return r["line"] == strconv.Itoa(heap.Lines[0].Line) })].want(t, row{"in use": size(&heap.Lines[0].Bytes)})
	b.travel(-1)
	b.click("#view p a", "flame graph")
	wantText(t, b.frames(), "all: "+size(&heap.Bytes), "main.light: "+size(&heap.Functions[0].TotalBytes))

	rec = orders(t, "lock")
	r, b := testbed.ReportOf(t, "-goroutines", rec), open(t, exported(t, rec)+"#view=goroutines")
	if rows = b.table("goroutines"); len(rows) != len(r.Goroutines) {
		t.Fatalf("the page has %q, and the report %+v", rows, r.Goroutines)
	}
	for i, g := range r.Goroutines {
		rows[i].want(t, row{"name": g.Function, "count": count(&g.Count), "oldest": duration(g.OldestNS)})
	}
	b.click("#view p a", "flame graph")
	wantText(t, b.frames(), "all: "+count(&r.Census.Count)+" (", "main.every: 3 (")
}
