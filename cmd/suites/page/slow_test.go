package page

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/view/words"
	"latecc/cmd/suites/testbed"
)

const checkout, reserve, compact = "main.(*shop).checkout", "main.(*store).reserve", "main.(*store).compact"

func wantPath(t *testing.T, rows []row, r *testbed.Report) {
	t.Helper()
	if len(rows) == 0 || len(rows) < min(len(r.Critical), 12) {
		t.Fatalf("the page has %d of the path's %d functions", len(rows), len(r.Critical))
	}
	for i, got := range rows {
		f := r.Critical[i]
		got.want(t, row{
			"name": f.Name, "wall": duration(&f.WallNS), "self": duration(&f.SelfNS), "mostly": string(f.Kind),
			"wall%": percent(f.WallNS, r.CriticalPath.WallNS-r.CriticalPath.UncoveredNS),
		})
	}
}

func TestFromASlowFunctionToTheHolderOfItsLock(t *testing.T) {
	rec := orders(t, "lock")
	b := open(t, exported(t, rec))
	b.click("#panel a", "All histograms")
	b.click("#timed a", checkout)
	r := testbed.ReportOf(t, "-slowest="+checkout, rec)
	f := r.Function(checkout)
	wantText(t, strings.ReplaceAll(b.text("#view"), "~", ""), fmt.Sprintf("%s calls: p50 %s, p99 %s, max %s", count(f.Calls), duration(f.P50NS), duration(f.P99NS), duration(f.MaxNS)))
	inBars := evaluate[int](b, `all("#view .plot .mark title").reduce((n, e) => n + parseInt(e.textContent.split(": ")[1].replace(/[~,]/g, "")), 0)`)
	if want := int(*f.TimedCalls - *f.OpenCalls); inBars != want {
		t.Errorf("the histogram has %d calls, want %d", inBars, want)
	}

	if len(r.CommonCauses) == 0 {
		t.Errorf("the slow calls have nothing in common: %+v", r.Slowest)
	}
	for _, cause := range r.CommonCauses {
		wantText(t, b.text("#view"), cause.Text)
	}

	held := slices.IndexFunc(r.Slowest, func(c words.SlowCall) bool {
		return c.Cause != nil && strings.HasSuffix(*c.Cause, "held by "+compact) && c.Behind != nil && strings.Contains(*c.Behind, compact)
	})
	if held < 0 {
		t.Fatalf("no slow call waited for compact: %+v", r.Slowest)
	}
	call := r.Slowest[held]
	b.click(fmt.Sprintf(`.timeline a[data-key="call %d"]`, held), duration(&call.WallNS))
	wantText(t, b.text("#slow-call"), *call.Cause, *call.Behind, fmt.Sprintf("goroutine %d of process %d", call.Goroutine, call.PID))

	// The wait is as wide in the call's own track as it was long, and the holder has a track too.
	wantText(t, b.text("#call-timeline .label:first-child"), fmt.Sprintf("goroutine %d\n", call.Goroutine))
	width := evaluate[float64](b, `((track) => all(".span", track).filter((e) => e.title.startsWith("lock") && e.title.includes("held by " + %s))
		.reduce((most, e) => Math.max(most, e.offsetWidth / track.offsetWidth), 0))(all("#call-timeline .track")[0])`, compact)
	least, most := float64(call.LongestWait.WallNS-call.RunnableNS)/float64(call.WallNS), float64(call.BlockedNS)/float64(call.WallNS)
	if math.Abs(width-min(max(width, least), most)) > 0.01 {
		t.Errorf("the wait has %.3f of the track, want from %.3f to %.3f", width, least, most)
	}
	wantText(t, b.text("#call-timeline .track:has(.on-path) .span"), compact, "sleep")

	r = testbed.ReportOf(t, "-critical", "-slowest="+checkout, "-rank="+strconv.Itoa(held+1), rec)
	wantPath(t, b.table("call-path"), r)
	steps := b.table("steps")
	if len(steps) != len(r.CriticalPath.Steps) {
		t.Fatalf("the page has the steps %q, and the report %+v", steps, r.CriticalPath.Steps)
	}
	for i, step := range r.CriticalPath.Steps {
		steps[i].want(t, row{"name": step.Function, "from": duration(&step.StartNS), "for": duration(&step.WallNS), "kind": string(step.Kind)})
	}
	b.eval(`all("#call-timeline")[0].scrollIntoView()`)
	b.screenshot("timeline")
	b.click("#steps tr:has(a[title$=compact]) a.faint", "store.go")
	wantText(t, b.text("#source .selected"), "time.Sleep(")
}

func TestWaits(t *testing.T) {
	rec := orders(t, "lock")
	r, b := testbed.ReportOf(t, "-waits", rec), open(t, exported(t, rec)+"#view=waits")
	rows := b.table("waits")
	if len(rows) != len(r.Waits) {
		t.Fatalf("%d rows, and the report has %d", len(rows), len(r.Waits))
	}
	for i, site := range r.Waits {
		rows[i].want(t, row{"name": site.Function, "kind": string(site.Kind), "count": count(site.Count), "wall": duration(&site.WallNS)})
	}
	i := slices.IndexFunc(r.Waits, func(w model.WaitSite) bool { return w.Function == reserve && w.Kind == "lock" })
	holder := r.Waits[i].WokenBy[0]
	wantText(t, rows[i]["where"], fmt.Sprintf("held by%s %s %s:%d", percent(holder.WallNS, r.Waits[i].WallNS), compact, path.Base(holder.File), holder.Line))
}

func TestCriticalPath(t *testing.T) {
	rec := views(t, "full")
	r, b := testbed.ReportOf(t, "-critical", rec), open(t, exported(t, rec)+"#view=critical")
	wantPath(t, b.table("critical"), r)
	wantText(t, b.text("#facts"), fmt.Sprintf("Known: %s of %s", duration(&r.CriticalPath.KnownNS), duration(&r.CriticalPath.WallNS)))
	b.click("#view p a", "flame graph")
	wanted := map[string]string{}
	for _, f := range r.Critical {
		if f.Name == "main.heavy" || f.Name == "main.release" {
			wanted[f.Name] = fmt.Sprintf("%s: %s (%s)", f.Name, duration(&f.WallNS), percent(f.WallNS, r.CriticalPath.WallNS))
		}
	}
	if len(wanted) != 2 {
		t.Errorf("of heavy and release, the path has %v", wanted)
	}
	wantText(t, b.frames(), slices.Collect(maps.Values(wanted))...)
}

// Each view of a recording that lacks something says so, and throws nothing.
func TestRecordingsThatLackSomething(t *testing.T) {
	for rec, want := range map[string]string{
		views(t, "count"): "only counted",
		testbed.Root + "/testdata/recordings/version1.latecc": "older latecc",
	} {
		b := open(t, exported(t, rec))
		name := b.eval(`all("#heaviest a")[0].title`)
		for view, state := range everyView {
			if b.show(strings.NewReplacer(checkout, name, reserve, name).Replace(state)); b.text("#view") == "" {
				t.Errorf("%s of %s is blank", view, rec)
			}
			if view == "waits" || view == "critical" {
				wantText(t, b.text("#view"), want)
			}
		}
	}
}

func TestFindingsLeadToTheirViews(t *testing.T) {
	b := open(t, exported(t, orders(t, "lock"))+"#search=nothing")
	findings := words.Findings(load(t, orders(t, "lock")))
	if n := evaluate[int](b, `all("#findings a").length`); n != len(findings) || n == 0 {
		t.Fatalf("the page has %d findings, and the report %+v", n, findings)
	}
	for _, f := range findings {
		b.click("#findings a", f.Text)
		if name, _, _ := strings.Cut(f.Text, " "); f.Topic == "Wait:" || f.Topic == "Tail:" {
			wantText(t, b.text("#view h2, #waits .selected a.lead"), name)
		}
		if hash := b.eval("location.hash"); strings.Contains(hash, "search") || !strings.Contains(hash, "view=") {
			t.Errorf("%s leads to %s", f.Topic, hash)
		}
	}
}
