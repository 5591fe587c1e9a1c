package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/suites/testbed"
)

// diffOf is as much of diff -json as the page shows.
type diffOf struct {
	Before, After struct{ Requests float64 }
	Leading       *comparison.CauseChange
	Causes        []comparison.CauseChange
	Functions     []struct {
		Name    string
		Changes map[string]*change.Change
	}
}

// redness returns the red less the blue of each box whose label starts so.
func (b *tab) redness(label string) []int {
	return evaluate[[]int](b, `all(".frame").filter((e) => e.ariaLabel.startsWith(%s)).map((e) => {
		const paint = new OffscreenCanvas(1, 1).getContext("2d");
		paint.fillStyle = getComputedStyle(e).backgroundColor;
		paint.fillRect(0, 0, 1, 1);
		const [red, , blue] = paint.getImageData(0, 0, 1, 1).data;
		return red - blue;
	})`, label)
}

func TestDifferentialFlameGraph(t *testing.T) {
	quick, slow := orders(t, "none"), orders(t, "lock")
	var d diffOf
	check(t, json.Unmarshal([]byte(latecc(t, "diff", "-json", quick, slow)), &d))
	before, after := float64(*testbed.ReportOf(t, quick).Function(reserve).WallNS)*d.After.Requests/d.Before.Requests, float64(*testbed.ReportOf(t, slow).Function(reserve).WallNS)
	grown := display.Duration(after - before)

	b := open(t, exported(t, "-diff_base="+quick, "-focus=checkout", slow)+"#metric=wall")
	wantText(t, b.frames(), fmt.Sprintf(" → %s (+%s, ", display.Duration(after), grown))
	if got := b.redness(reserve)[0]; got < 50 {
		t.Errorf("what grew has %d more red than blue", got)
	}
	b.wantSoundLayout("differential-1280-light")
	b.look(800, "dark")
	b.wantSoundLayout("differential-800-dark")
	b.show("view=functions&metric=wall&search=" + reserve)
	b.table("functions")[0].want(t, row{"wall before": display.Duration(before), "wall after": display.Duration(after), "wall change": "+" + grown})
	wantText(t, b.text("#matched"), display.Duration(before)+" → "+display.Duration(after))
	b.click("#compare", "")
	b.table("functions")[0].want(t, row{"wall": display.Duration(after)})

	b = open(t, exported(t, "-diff_base="+slow, "-focus=checkout", quick)+"#metric=wall")
	wantText(t, b.frames(), "(−"+display.Duration((after-before)*d.Before.Requests/d.After.Requests))
	if got := b.redness(reserve)[0]; got > -50 {
		t.Errorf("what shrank has %d more red than blue", got)
	}
}

func TestThePageSaysWhatDiffSays(t *testing.T) {
	quick, slow := orders(t, "none"), orders(t, "lock")
	var d diffOf
	check(t, json.Unmarshal([]byte(latecc(t, "diff", "-json", quick, slow)), &d))
	b := open(t, exported(t, "-diff_base="+quick, slow))
	lead := b.text("#findings li:first-child a")
	wantText(t, lead, "Largest change: "+d.Leading.Function)
	wantText(t, strings.Join(strings.Fields(latecc(t, "diff", quick, slow)), " "), lead)
	wantText(t, b.eval(`all("#metric")[0].value`), "wall")

	b.click("#findings a", "Largest change")
	causes, rows := slices.DeleteFunc(d.Causes, func(c comparison.CauseChange) bool { return !c.Change.Real() }), b.table("causes")
	if len(rows) != min(len(causes), 20) {
		t.Fatalf("the page has the causes %q, and diff %+v", rows, causes)
	}
	for i, got := range rows {
		got.want(t, row{"before": display.Duration(causes[i].Change.Judged().Before), "after": display.Duration(causes[i].Change.Judged().After)})
	}
	b.wantSoundLayout("changes")

	b.show("metric=cpu&func=" + reserve)
	wantText(t, b.text("#since-base dt"), "wall", "self CPU", "total CPU")
	wantText(t, b.eval(`all("#since-base dd span")[0].className`), "worse")
	b.wantSoundLayout("differential-panel")

	// Only what diff takes for a change has a colour, in the table and in the graph.
	plain := b.redness("all: ")[0]
	verdicts, noise := map[string]change.Verdict{}, 0
	for _, f := range d.Functions {
		total, self := f.Changes["total_ns"], f.Changes["self_ns"]
		if verdicts[f.Name] = total.Verdict; !total.Real() && !self.Real() && strings.HasPrefix(f.Name, "main.") {
			for _, red := range b.redness(f.Name + ": ") {
				if noise++; red != plain {
					t.Errorf("%s is within noise, and has a colour", f.Name)
				}
			}
		}
	}
	if noise == 0 {
		t.Error("no box is within noise")
	}
	b.show("view=functions&metric=cpu&rows.functions=10000")
	classes := map[change.Verdict]string{change.Grew: "worse", change.Shrank: "better"}
	for _, got := range evaluate[[][2]string](b, `all("#functions tbody tr").map((tr) => [tr.querySelector("a").title, tr.cells[5].firstChild.className])`) {
		if want := cmp.Or(classes[verdicts[got[0]]], "faint"); got[1] != want {
			t.Errorf("the change of %s is %s, and diff says %s", got[0], got[1], verdicts[got[0]])
		}
	}
	for _, view := range []string{"Source", "Waits", "Packages", "Slow calls", "Labels"} {
		b.click("#tabs a", view)
		wantText(t, b.text("#new-only"), "new run alone")
	}
}
