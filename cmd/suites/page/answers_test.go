package page

import (
	"bufio"
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/internal/data/model/history"
	"latecc/cmd/suites/testbed"
)

func TestYourFunctions(t *testing.T) {
	rec := orders(t, "lock")
	r, b := testbed.ReportOf(t, rec), open(t, exported(t, rec))
	for metric, own := range map[string][]model.OwnRow{"cpu": r.Own.CPU, "bytes": r.Own.Bytes} {
		for id, state := range map[string]string{"own-first": "", "own": "&view=functions"} {
			b.show("metric=" + metric + state)
			rows := b.table(id)
			if len(rows) != min(len(own), 5) || len(rows) == 0 {
				t.Fatalf("the page has %q, and the report %+v", rows, own)
			}
			for i, got := range rows {
				if got.want(t, row{"name": own[i].Name}); metric == "cpu" {
					got.want(t, row{"CPU": duration(&own[i].Amount), "±": percent(own[i].Error, programCPU(r))})
				}
			}
		}
	}
	_, first, _ := strings.Cut(latecc(t, "report", rec), "largest part")
	wantText(t, strings.Split(first, "\n")[1], duration(&r.Own.CPU[0].Amount))
}

func wantGroups(t *testing.T, rows []row, key string, groups []bylabel.Group) {
	t.Helper()
	if len(rows) != len(groups) || len(rows) == 0 {
		t.Fatalf("the page has %q, and the report %+v", rows, groups)
	}
	for i, g := range groups {
		rows[i].want(t, row{"name": g.Function, key: g.Value, "calls": count(&g.Calls), "p50": duration(g.P50NS), "p99": duration(g.P99NS), "CPU": duration(&g.TotalNS)})
	}
}

func TestLatencyByLabel(t *testing.T) {
	rec := views(t, "full")
	b := open(t, exported(t, rec)+"#view=labels&rows.by-label=1000")
	b.wantSoundLayout("by-label")
	wantGroups(t, b.table("by-label"), "route", testbed.ReportOf(t, "-by=route", rec).Groups)
}

func TestReplicas(t *testing.T) {
	one, _ := serve(t, orders(t, "none"))
	other, _ := serve(t, orders(t, "lock"))
	b := open(t, exported(t, one, other)+"#rows.by-label=1000")
	b.click("#tabs a", "replicas")
	wantGroups(t, b.table("by-label"), "process", testbed.ReportOf(t, "-by=process", one, other).Groups)
	b.wantSoundLayout("replicas")
	b.click("#tabs a", "Run")
	wantText(t, b.text("#processes"), strings.Trim(strings.TrimPrefix(other, "http:"), "/"))
}

func TestARequestByItsLabel(t *testing.T) {
	const id = "/locked"
	rec := views(t, "full")
	r := testbed.ReportOf(t, "-request="+id, rec)
	address, _ := serve(t, rec)
	for _, url := range []string{address, exported(t, "-request="+id, rec)} {
		b := open(t, url+"#view=request")
		b.click("#request-id", "")
		b.eval(`document.activeElement.select()`)
		b.press("nowhere" + kb.Enter)
		b.awaitText("#view .empty", "has a label with")
		b.click("#request-id", "")
		b.eval(`document.activeElement.select()`)
		b.press(" " + id + kb.Enter)
		b.awaitText("#slow-call", *r.Slowest[0].Cause)
		wantText(t, b.text("#slow-call h2"), r.Slowest[0].Heading()[1:])
		wantPath(t, b.table("call-path"), r)
		b.wantSoundLayout("one-request")
	}
}

func TestRemarksAndInstructionsBesideTheSource(t *testing.T) {
	rec := recorded(t, "./testdata/programs/remarked", testbed.Instrumented, "auto", "escape")
	remarks, b := testbed.ReportOf(t, "-explain", rec).Remarks, open(t, exported(t, rec))
	b.click("#findings a", " costs ")
	rows := b.table("remarks")
	if len(rows) != len(remarks) || len(rows) == 0 {
		t.Fatalf("the page has %q, and the report %+v", rows, remarks)
	}
	for i, r := range remarks {
		rows[i].want(t, row{"name": r.Function, "kind": string(r.Kind), "cost": duration(&r.CostNS), "count": count(r.Count)})
		wantText(t, rows[i]["where and why"], r.Reason, r.Remedy)
	}
	b.wantSoundLayout("explained")
	b.click("#remarks .selected a.faint", "")
	wantText(t, b.text("#source .selected"), remarks[0].Reason)

	b.click("#code", "")
	b.wantSoundLayout("instructions")
	lines, found := b.table("source"), 0
	for _, d := range testbed.ReportOf(t, "-disasm=^"+regexp.QuoteMeta(remarks[0].Function)+"$", rec).Disassembly {
		for _, in := range d.Instructions {
			if in.Function != remarks[0].Function || in.Line != remarks[0].Line {
				continue
			}
			i := slices.IndexFunc(lines, func(r row) bool { return strings.Contains(r["source"], fmt.Sprintf("+%d %s", in.Offset, in.Text)) })
			if found++; i < 0 {
				t.Errorf("the page lacks %+v", in)
			} else if *in.SelfNS > 0 {
				lines[i].want(t, row{"self": duration(in.SelfNS)})
			}
		}
	}
	if found == 0 {
		t.Error("the line has no instructions")
	}
}

func TestARangeOfTheHistory(t *testing.T) {
	service := testbed.StartService(t, testbed.Build(t, testbed.ServicePackage, testbed.Instrumented, "-ldflags=-w"), "auto")
	// A window begins a period.
	for _, requests := range []int{10, 20, 40} {
		window := exec.Command(testbed.Latecc, "report", "-for=2200ms", service.Folder)
		stderr, err := window.StderrPipe()
		check(t, cmp.Or(err, window.Start()))
		_, _ = bufio.NewReader(stderr).ReadString('\n')
		time.Sleep(500 * time.Millisecond)
		for range requests {
			service.Get("/browse")
		}
		check(t, window.Wait())
	}
	check(t, service.Stdin.Close())
	check(t, service.Cmd.Wait())
	periods := slices.DeleteFunc(testbed.ReportOf(t, "-history", service.Folder).History, func(p history.Period) bool { return !p.IsStep() })
	drag := func(b *tab, chart string, from, to int) {
		box := evaluate[[3]float64](b, `((r) => [r.x, r.width, r.y + r.height / 2])(all(%s)[0].getBoundingClientRect())`, chart)
		at := func(step int) float64 { return box[0] + box[1]*(float64(len(periods)+step)+0.5)/float64(len(periods)) }
		check(t, b.window.drag(at(from), at(to), box[2]))
	}

	address, _ := serve(t, service.Folder)
	b := open(t, address+"#view=history")
	bars := strings.Split(b.text("#strip .mark title"), "\n")
	if len(bars) != len(periods) {
		t.Fatalf("the chart has %q, and the report %+v", bars, periods)
	}
	for i, p := range periods {
		wantText(t, bars[i], p.Range().Since.Round(time.Second).Format(time.TimeOnly)+": "+percent(p.CPUNS, p.ToUnixNS-p.FromUnixNS))
	}
	b.wantSoundLayout("charts-1280-light")
	b.look(800, "dark")
	b.wantSoundLayout("charts-800-dark")
	b.show("view=functions&search=main.handle$")
	drag(b, "#strip .chart", -1, -2)
	b.awaitText("#live", "part of the run")
	b.table("functions")[0].want(t, row{"calls": "60"})
	b.click("#tabs a", "Heap")
	wantText(t, b.text("#view"), "under History")

	b = open(t, exported(t, service.Folder)+"#view=history")
	drag(b, "#charts .chart", -2, -2)
	b.awaitText("#range", "-since=")
	flags := strings.Fields(b.text("#range code"))[2:4]
	if calls := *testbed.ReportOf(t, flags[0], flags[1], service.Folder).Function("main.handle").Calls; calls != 20 {
		t.Errorf("%s has %d calls", flags, calls)
	}
}
