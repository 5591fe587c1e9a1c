package page

import (
	"io"
	"math"
	"net/url"
	"os"
	"strings"
	"testing"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/page"
)

const markup = `</script></title><img src=x onerror="window.ranMarkup=true"><!--`

func (b *tab) wantNoMarkup() {
	b.t.Helper()
	if got := b.eval(`[window.ranMarkup, document.images.length, document.scripts.length]`); got != ",0,2" {
		b.t.Errorf("markup took effect: %s", got)
	}
}

func TestMarkupStaysText(t *testing.T) {
	p := load(t, views(t, "full"))
	p.Processes[0].Arguments, p.Warnings = []string{"x", markup[:50]}, []string{markup}
	leaf := p.Function("main.leaf")
	leaf.Name, leaf.File = markup+"\xff", markup
	leaf.Slowest[0].Labels = []recording.Label{{Key: markup, Value: markup}}
	p.Entries[0].Labels = &recording.LabelSet{Labels: leaf.Slowest[0].Labels}
	address, _ := written(t, func(w io.Writer) error { return page.Profile(t.Context(), w, p, page.Options{}) })
	b := open(t, address)
	b.click("#flame .frame", markup)
	b.eval(`all(".frame.selected")[0].dispatchEvent(new MouseEvent("mousemove", {bubbles: true}))`)
	for _, place := range []string{"#flame", "#tip", "#panel h2", ".warning"} {
		wantText(t, b.text(place), markup)
	}
	for _, view := range []string{"Functions", "Source", "Slow calls", "Critical path", "Labels"} {
		b.click("#tabs a", view)
		wantText(t, b.text("#view"), markup)
		b.wantNoMarkup()
	}
	wantText(t, b.eval("document.title"), markup[:50])

	b.show(url.Values{"func": {markup}, "search": {markup}, "zoom": {markup}, "view": {markup}, "metric": {markup}}.Encode())
	wantText(t, b.text("#panel"), "no function named "+markup)
	b.wantNoMarkup()
}

func TestNoSource(t *testing.T) {
	for flag, want := range map[string]bool{"-source=true": true, "-source=false": false} {
		text, err := os.ReadFile(strings.TrimPrefix(exported(t, flag, views(t, "full")), "file://"))
		check(t, err)
		if got := strings.Contains(string(text), "func leaf"); got != want {
			t.Errorf("with %s, that the page has source is %v", flag, got)
		}
	}
}

func TestResults(t *testing.T) {
	address, _ := written(t, func(w io.Writer) error {
		return page.Results(w, &page.Document{Title: markup, Sections: []page.Section{{}, {
			Heading: markup,
			Ratios:  []page.Ratio{{Label: markup, Value: 1.05, Lo: 1.02, Hi: 1.08}, {Value: 1, Hi: math.Inf(1)}},
			Runs:    []page.Series{{Label: "plain", NS: []float64{1e6, 3e6, 2e6}}, {Label: "empty"}},
			Pairs:   &page.Pairs{Points: []page.Point{{Label: markup, X: 1e3, Y: 1e6}, {}}},
			Table:   &display.Table{Columns: []display.Column{{Title: "name", Text: true}}, Rows: []display.Row{{Cells: []string{markup}}}},
		}}})
	})
	b := open(t, address)
	wantText(t, b.text(".plot"), "1.050× (1.020 to 1.080)", "median 2.00ms, 3 runs", "1.00µs and 1.00ms")
	wantText(t, b.text("td"), markup)
	if marks := b.eval(`all(".mark").length`); marks != "5" {
		t.Errorf("%s marks, want a ratio, three runs and a pair", marks)
	}
	b.wantNoMarkup()
	b.screenshot("results")
}
