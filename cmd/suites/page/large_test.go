package page

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/page"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/suites/testbed"
)

const mostBytes = 10_000_000

// grow adds functions with long names, and random stacks of them, each with a little CPU.
func grow(p *profile.Profile, functions, stacks int) {
	random := rand.New(rand.NewPCG(1, 2))
	var frames []*profile.Frame
	for i := range functions {
		f := &profile.Function{ID: len(p.Functions), Name: fmt.Sprintf("main.f%d_%s", i, strings.Repeat("x", 800))}
		p.Functions, frames = append(p.Functions, f), append(frames, &profile.Frame{Function: f})
	}
	first := len(p.Stacks)
	for i := range stacks {
		var caller *profile.Stack
		if i > 0 {
			caller = p.Stacks[first+random.IntN(i)]
		}
		e := profile.Entry{Stack: p.AddStack(caller, frames[random.IntN(functions)])}
		e.CPU = float64(1 + random.IntN(200))
		p.Entries, p.CPU = append(p.Entries, e), p.CPU+e.CPU
	}
}

func TestALargePageFoldsAndSaysSo(t *testing.T) {
	p := load(t, views(t, "full"))
	grow(p, 10_000, 40_000)
	address, bytes := written(t, func(w io.Writer) error { return page.Profile(t.Context(), w, p, page.Options{}) })
	if bytes >= mostBytes {
		t.Errorf("the page has %d bytes", bytes)
	}
	r, b := &testbed.Report{Document: *report.NewDocument(p, filter.Selection{})}, open(t, address)
	all := "all: " + duration(new(programCPU(r)))
	wantText(t, b.frames(), all, "main.heavy: "+duration(r.Find("main.heavy").TotalNS))
	wantText(t, b.text("#flame-notes"), "are folded")
	b.click("#inverted", "")
	wantText(t, b.frames(), "[folded]")
	wantText(t, b.frames(), all, "main.mix (inlined): "+duration(r.Find("main.mix").SelfNS))

	// Folded boxes may hide a match, so a sum of several is a bound, and that of one comes from the table.
	b.show("search=^main.f1")
	wantText(t, b.text("#matched"), "of those that the page has", "with callees at least")
	b.show("search=main.leaf")
	wantText(t, b.text("#matched"), "with callees ~"+duration(r.Find("main.leaf").TotalNS))

	b.click("#header button", "See what")
	wantText(t, b.text("#left-out"), `flame graph "CPU"`, fmt.Sprintf("of %s functions;", count(new(len(r.Functions)))))
}

// TestLargePage times the page that $LATECC_PAGE names; see make page-speed.
func TestLargePage(t *testing.T) {
	file := os.Getenv("LATECC_PAGE")
	if file == "" {
		testbed.LeaveTo(t, "page-speed")
	}
	info, err := os.Stat(file)
	check(t, err)
	if t.Log(info.Size(), "bytes"); info.Size() >= mostBytes {
		t.Error("the page is too large")
	}
	b := open(t, "about:blank")
	timed := func(name string, action func()) {
		start := time.Now()
		action()
		b.drawn()
		t.Logf("%-9s %4d ms, %s boxes drawn", name, time.Since(start).Milliseconds(), b.eval(`all(".frame").length`))
	}
	timed("open", func() { b.load("file://" + file + "#" + os.Getenv("LATECC_PAGE_STATE")) })
	b.screenshot("page")
	b.show("")
	timed("zoom", func() { b.click(`.frame[style^="top: 40px"]`, "") })
	timed("invert", func() { b.click("#inverted", "") })
	timed("search", func() { b.search("p") })
	timed("calls", func() { b.metric("calls") })
	timed("functions", func() { b.click("#tabs a", "Functions") })
	b.click("#tabs a", "Run")
	t.Log(b.text("#left-out"))
}
