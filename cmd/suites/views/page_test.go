package views

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/page"
	"latecc/cmd/suites/testbed"
)

const markup = `</script></title><img src=x onerror="window.ranMarkup=true"><!--`

func written(t *testing.T, write func(io.Writer) error) string {
	var content bytes.Buffer
	check(t, write(&content))
	file := filepath.Join(t.TempDir(), "page.html")
	check(t, os.WriteFile(file, content.Bytes(), 0o666))
	return file
}

func (b *browser) frames() string { return b.text("#flame .frame title") }

func (b *browser) wantNoMarkup() {
	b.t.Helper()
	if got := b.eval(`[window.ranMarkup, document.images.length, document.scripts.length]`); got != ",0,2" {
		b.t.Errorf("markup took effect: %s", got)
	}
}

func TestPagesInABrowser(t *testing.T) {
	b, rec := startBrowser(t), recorded(t, "full")
	run := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			test(t)
		})
	}

	run("flame graph", func(t *testing.T) {
		r := testbed.ReportOf(t, rec)
		b.open(exported(t, "profile.html", rec))
		heavy := "main.heavy: " + display.Duration(float64(*r.Function("main.heavy").TotalNS))
		wantText(t, b.frames(), "all: "+display.Duration(float64(r.CPUNS-r.Overhead.TotalNS)), heavy, "main.mix (inlined)", "main.light: ")
		b.screenshot("flame")

		b.click("#flame .frame", "main.heavy")
		if frames := b.frames(); strings.Contains(frames, "main.light") || !strings.Contains(frames, heavy) {
			t.Errorf("zoomed to heavy, the frames are:\n%s", frames)
		}
		wantText(t, b.text("#function h2"), "main.heavy")
		b.click("#reset", "")
		wantText(t, b.frames(), "main.light")

		b.set("search", "main.(leaf|mix)")
		wantText(t, b.text("#matched"), display.Duration(float64(*r.Function("main.leaf").TotalNS)))
		if rows := b.text("#functions a"); len(strings.Fields(rows)) != 2 {
			t.Errorf("the search leaves the rows:\n%s", rows)
		}
		b.set("search", "")

		b.set("metric", "wall")
		wantText(t, b.frames(), "[waiting]", "main.(*store).lookup")
		wantText(t, b.frames(), "main.handle: "+display.Duration(float64(*r.Function("main.handle").WallNS)))
		b.screenshot("wall")
		b.set("metric", "calls")
		b.click("#inverted", "")
		wantText(t, b.frames(), "main.leaf: 337 calls", "main.heavy: 307 calls", "main.light: 20 calls")
	})

	run("functions", func(t *testing.T) {
		b.open(exported(t, "profile.html", rec))
		b.set("search", "^main")
		b.click("#functions th button", "calls")
		if top := b.text("#functions tbody tr:first-child"); !strings.HasPrefix(top, "337") {
			t.Errorf("sorted by calls, the first row is %q", top)
		}
		b.click("#functions a", "main.leaf")
		wantText(t, b.text("#callers"), "307", "main.heavy")
		wantText(t, b.text("#callees"), "main.mix (inlined call)")
		wantText(t, b.text("#source"), "func leaf(rounds int) {", "</script><img")
		wantText(t, b.text("#function .plot title"), " calls")
		b.wantNoMarkup()

		b.click("#functions a", "main.handle")
		b.click(".slow summary", "goroutine")
		wantText(t, b.text(".slow"), "in sync.(*Mutex).Lock", "called by main.(*store).lookup", "route=/locked")
		wantText(t, b.text("#summary"), "route=/heavy", "timing calls", "lock\tmain.go:", "-time=FUNCS")
		b.screenshot("slowest")
	})

	run("counts only, and no source", func(t *testing.T) {
		b.open(exported(t, "profile.html", recorded(t, "count")))
		wantText(t, b.frames(), "main.leaf: 337 calls")
		if text, _ := os.ReadFile(exported(t, "profile.html", "-source=false", rec)); bytes.Contains(text, []byte("func leaf")) {
			t.Error("-source=false leaves source in the page")
		}
	})

	run("markup stays text", func(t *testing.T) {
		p := load(t, rec)
		p.Processes[0].Arguments, p.Warnings = []string{"x", markup[:50]}, []string{markup}
		leaf := p.Function("main.leaf")
		leaf.Name, leaf.File = markup+"\xff", markup
		leaf.Slowest[0].Labels = []recording.Label{{Key: markup, Value: markup}}
		p.Entries[0].Labels = &recording.LabelSet{Labels: leaf.Slowest[0].Labels}
		b.open(written(t, func(w io.Writer) error { return page.Profile(w, p, page.Options{}) }))
		b.click("#flame .frame", markup)
		for _, place := range []string{"#flame", "#hovered", "#functions", "#function h2", "#summary", ".warning"} {
			wantText(t, b.text(place), markup)
		}
		wantText(t, b.eval("document.title"), markup[:50])
		b.wantNoMarkup()
	})

	run("results", func(t *testing.T) {
		b.open(written(t, func(w io.Writer) error {
			return page.Results(w, &page.Document{Title: markup, Sections: []page.Section{{}, {
				Heading: markup,
				Ratios:  []page.Ratio{{Label: markup, Value: 1.05, Lo: 1.02, Hi: 1.08}, {Value: 1, Hi: math.Inf(1)}},
				Runs:    []page.Series{{Label: "plain", NS: []float64{1e6, 3e6, 2e6}}, {Label: "empty"}},
				Pairs:   &page.Pairs{Points: []page.Point{{Label: markup, X: 1e3, Y: 1e6}, {}}},
				Table:   &display.Table{Columns: []display.Column{{Title: "name", Text: true}}, Rows: []display.Row{{Cells: []string{markup}}}},
			}}})
		}))
		wantText(t, b.text(".plot"), "1.050× (1.020 to 1.080)", "median 2.00ms, 3 runs", "1.00µs and 1.00ms")
		wantText(t, b.text("td"), markup)
		if marks := b.eval(`document.querySelectorAll(".mark").length`); marks != "5" {
			t.Errorf("%s marks, want a ratio, three runs and a pair", marks)
		}
		b.wantNoMarkup()
	})
}

// TestLargePage times the page that $LATECC_PAGE names; see make page-speed.
func TestLargePage(t *testing.T) {
	file := os.Getenv("LATECC_PAGE")
	if file == "" {
		testbed.LeaveTo(t, "page-speed")
	}
	b := startBrowser(t)
	timed := func(name string, action func()) {
		start := time.Now()
		action()
		b.settle()
		t.Logf("%-8s %4d ms, %s frames drawn", name, time.Since(start).Milliseconds(), b.eval(`document.querySelectorAll(".frame").length`))
	}
	timed("open", func() { b.open(file) })
	t.Log(b.eval(`data.functions.length + " functions, " + data.tree.parent.length + " nodes"`))
	b.screenshot("page")
	timed("zoom", func() { b.eval(`flame.zoom(flame.root.below[0].below[0])`) })
	timed("invert", func() { b.click("#inverted", "") })
	timed("search", func() { b.set("search", "parse") })
	timed("calls", func() { b.set("metric", "calls") })
}
