package page

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/page"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/suites/testbed"
)

func (b *tab) wantInView(selector string) {
	b.t.Helper()
	if b.eval(`((r, pane) => r.top >= pane.top && r.bottom <= pane.bottom + 1)(...[%s, "#view"].map((s) => all(s)[0].getBoundingClientRect()))`, selector) != "true" {
		b.t.Errorf("%s is out of view at %s", selector, b.eval("location.hash"))
	}
}

func TestWhatIsChosenIsInView(t *testing.T) {
	rec := orders(t, "lock")
	r, b := testbed.ReportOf(t, rec), open(t, exported(t, rec))
	check(t, b.window.resize(1280, 560))
	b.drawn()
	b.show("view=functions&func=" + url.QueryEscape(r.Functions[len(r.Functions)-1].Name))
	b.wantInView("#functions .selected")
	b.show("view=source&func=net/http.(*conn).serve")
	b.wantInView("#source .hottest")
	lines := slices.DeleteFunc(testbed.ReportOf(t, "-list=net/http.(*conn).serve$", rec).Listings[0].Lines, func(l report.Line) bool { return l.Line == 0 })
	hottest := slices.MaxFunc(lines, func(a, b report.Line) int { return cmp.Compare(a.TotalNS, b.TotalNS) })
	wantText(t, b.text("#source .hottest td.faint"), fmt.Sprint(hottest.Line))
}

func TestFocusInTables(t *testing.T) {
	b := open(t, exported(t, orders(t, "lock"))+"#view=functions")
	const focusedRow = `document.activeElement.closest("tr")?.sectionRowIndex`
	b.click("#functions .more", "")
	if got := b.eval(focusedRow); got != "200" {
		t.Errorf("after Show more, row %s has the focus", got)
	}
	// Which packages have no link depends on the samples, so one is made so.
	b.show("view=groups")
	linked := evaluate[int](b, `all("#packages tbody tr").findIndex((tr) => tr.querySelector("a"))`)
	b.eval(`(([first, second]) => (second.querySelector("a")?.remove(), first.querySelector("a").focus()))(all("#packages tbody tr").slice(Number(%s)))`, fmt.Sprint(linked))
	if b.press(kb.ArrowDown + kb.ArrowDown); b.eval(focusedRow) != fmt.Sprint(linked+2) {
		t.Errorf("two steps down lead to row %s", b.eval(focusedRow))
	}
}

func TestSearchesThatAreNoPatterns(t *testing.T) {
	rec := orders(t, "lock")
	b := open(t, exported(t, rec)+"#metric=wall")
	b.search(" " + reserve + " ")
	wantText(t, strings.ReplaceAll(b.text("#matched"), "~", ""), "with callees "+duration(testbed.ReportOf(t, rec).Function(reserve).WallNS))

	var locked int64
	for _, site := range testbed.ReportOf(t, "-waits", rec).Waits {
		if site.Kind == "lock" {
			locked += site.WallNS
		}
	}
	b.search("[waiting: lock]")
	wantText(t, b.text("#matched"), "[waiting: lock]: ~"+duration(&locked))
	b.search("[waiting: nothing]")
	wantText(t, b.text("#matched"), "No function matches")
}

func TestBarsAndCallersFollowTheMetric(t *testing.T) {
	rec := views(t, "full")
	light, b := testbed.ReportOf(t, rec).Function("main.light"), open(t, exported(t, rec)+"#view=source&func=main.light")
	for metric, column := range map[string]string{"cpu": "total", "wall": "wall", "bytes": "allocated", "inuse": "in use"} {
		b.metric(metric)
		if got := b.eval(`[...new Set(all("#source td.bar").map((td) => all("#source th")[td.cellIndex].textContent))]`); got != column {
			t.Errorf("under %s the bars are of %q", metric, got)
		}
	}
	b.metric("bytes")
	b.table("callers")[0].want(t, row{"total bytes": size(light.TotalAllocBytes)})
}

func TestLongTextCanBeRead(t *testing.T) {
	p, long := load(t, views(t, "full")), strings.Repeat("long/", 80)
	p.Processes[0].Arguments = []string{"x", "y", long}
	for i := range p.Entries {
		p.Entries[i].Labels = &recording.LabelSet{Labels: []recording.Label{{Key: "route", Value: long}}}
	}
	address, _ := written(t, func(w io.Writer) error { return page.Profile(t.Context(), w, p, page.Options{}) })
	b := open(t, address)
	b.look(800, "light")
	for _, view := range []string{"labels", "run"} {
		b.show("view=" + view)
		wantText(t, b.text("#view"), long)
		b.wantSoundLayout("long-" + view)
	}
}
