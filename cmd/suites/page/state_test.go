package page

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// seen is all that tells one view from another.
func (b *tab) seen() string {
	b.t.Helper()
	return b.eval(`[document.title, ...all("#controls input, #controls select").map((e) => e.type === "checkbox" ? e.checked : e.value),
		...all("#matched, [aria-current], .selected, #view, #panel").map((e) => e.textContent)].join("\n")`)
}

func TestTheURLHoldsTheView(t *testing.T) {
	b := open(t, exported(t, views(t, "full")))
	seen := []string{b.seen()}
	want := func(b *tab, when string, step int) {
		t.Helper()
		if got := b.seen(); got != seen[step] {
			t.Fatalf("%s, step %d shows:\n%s\n\nand at first it showed:\n%s", when, step, got, seen[step])
		}
	}
	for i, step := range []func(){
		func() { b.click("#heaviest a", "main.mix") },
		func() { b.metric("wall") },
		func() { b.click("#inverted", "") },
		func() { b.click(".frame", "main.heavy") },
		func() { b.search("l(ea|i)") },
		func() { b.click("#tabs a", "Functions") },
		func() { b.click("#functions th button", "calls") },
		func() { b.click("#functions a", "main.leaf") },
		func() { b.click("#tabs a", "Slow calls") },
		func() { b.click(".timeline a.label:not([aria-current]) + .track", "") },
		func() { b.click("#slow-call .stack a", "main.go:") },
	} {
		if step(); slices.Contains(seen, b.seen()) {
			t.Fatalf("step %d shows nothing new", i+1)
		}
		seen = append(seen, b.seen())
		check(t, b.window.reload())
		want(b, "after a reload", i+1)
		if i == 4 {
			want(open(t, b.eval("location.href")), "in a new tab", i+1)
		}
	}
	for i := len(seen) - 2; i >= 0; i-- {
		b.travel(-1)
		want(b, "after Back", i)
	}
	b.travel(1)
	want(b, "after Forward", 1)
}

// everyView has a state for each view of the orders program.
var everyView = map[string]string{
	"flame":      "",
	"wall":       "metric=wall&func=main.(*store).reserve&search=Mutex",
	"inverted":   "metric=bytes&inverted=1",
	"path-flame": "metric=critical",
	"functions":  "view=functions&func=main.(*shop).checkout",
	"wall-table": "view=functions&metric=wall",
	"source":     "view=source&func=main.(*shop).checkout",
	"timed":      "view=latency",
	"slow-call":  "view=latency&func=main.(*shop).checkout",
	"waits":      "view=waits",
	"critical":   "view=critical",
	"heap":       "view=heap",
	"goroutines": "view=goroutines",
	"packages":   "view=groups",
	"remarks":    "view=remarks",
	"labels":     "view=labels",
	"request":    "view=request",
	"history":    "view=history",
	"run":        "view=run",
}

func TestLinksLeadWhereTheySay(t *testing.T) {
	b := open(t, exported(t, orders(t, "lock")))
	// Of each kind of thing in each part of a view, it clicks the first and the last.
	const clickAround = `{
		const start = %s, clicks = [], most = 2;
		const drawn = () => new Promise((done) => addEventListener("hashchange", done, {once: true}));
		const kinds = {
			"a[title][data-key]:not(.faint)": (e) => e.textContent,
			"a.span": (e) => ((wait) => (wait ? wait[1] + (e.hash.includes("line=") ? " line " + wait[2] : "") : e.textContent))(e.title.match(/\nin (\S+)(?: at .*:(\d+))?/)),
			"tr:has(a.lead[title]) td:first-child": (e) => e.parentElement.querySelector(".name a").textContent,
			".frame": (e) => e.ariaLabel.replace(/( \(inlined\))?: .*/, ""),
			"a.faint": (e) => e.previousElementSibling.textContent + " line " + e.textContent.split(":")[1],
		};
		for (const pane of ["#view ", "#panel "]) for (const [kind, says] of Object.entries(kinds)) {
			const targets = () => all(pane + kind).filter((e) => e.checkVisibility() && !/^(all$|\[)/.test(says(e)) && (e.matches("td") ? e.parentElement.querySelector("a.lead") : e).hash !== location.hash);
			for (let i = 0, n = targets().length; i < Math.min(most, n); i++) {
				const e = targets()[Math.round(i * (n - 1) / (most - 1))], said = says(e), before = location.hash, isFrame = kind === ".frame";
				e.click();
				if (!isFrame) await drawn();
				const line = all("#source .selected td.faint").map((td) => " line " + td.textContent.split(":").at(-1));
				clicks.push([said, all("#panel h2")[0]?.firstChild.textContent + line]);
				if (kind === "a.span") clicks.push(["Source", all("#tabs [aria-current]")[0].textContent]);
				if (location.hash !== before) await (location.hash = start, drawn());
			}
		}
		return clicks;
	}`
	clicks := 0
	for name, state := range everyView {
		b.show(state)
		for _, click := range evaluate[[][2]string](b, clickAround, state) {
			// A link leaves out the folders of an import path.
			if clicks++; !strings.HasSuffix("/"+click[1], "/"+click[0]) {
				t.Errorf("in %s, %s leads to %s", name, click[0], click[1])
			}
		}
	}
	if clicks < 100 {
		t.Errorf("only %d links were found", clicks)
	}

	b.show("view=groups")
	b.click("#packages a", "net/http")
	rows := b.table("functions")
	if i := slices.IndexFunc(rows, func(r row) bool { return !strings.HasPrefix(r["name"], "net/http.") }); i >= 0 || len(rows) == 0 {
		t.Errorf("net/http leads to %d functions, of which number %d is another package's", len(rows), i)
	}
}

// The first click zooms, which can move the graph under the pointer, or put the side panel there.
func TestADoubleClickOpensTheBoxThatWasClicked(t *testing.T) {
	b := open(t, exported(t, views(t, "full")))
	check(t, b.window.resize(800, 560))
	// The page draws itself again at the next frame, which would move the box.
	b.eval(`new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(""))))`)
	b.show("metric=wall")
	x, y := b.find(".frame", "runtime.semacquire1")
	check(t, errors.Join(b.window.click(x, y, 1), b.window.click(x, y, 2)))
	b.settle()
	wantText(t, b.text("#tabs [aria-current]"), "Source")
	wantText(t, b.text("#view h2"), "runtime.semacquire1")
	b.click("#callers a", "SemacquireMutex")
	wantText(t, b.text("#view h2"), "SemacquireMutex")
}

func TestBackReturnsToTheSameRows(t *testing.T) {
	b := open(t, exported(t, orders(t, "lock"))+"#view=latency")
	b.find("#timed tr:last-child a", "")
	const scrolled = `all("#view")[0].scrollTop`
	before := b.eval(scrolled)
	if b.click("#timed tr:last-child a", ""); before == "0" || b.eval(scrolled) != "0" {
		t.Errorf("the table was scrolled to %s, and the function's histogram is at %s", before, b.eval(scrolled))
	}
	if b.travel(-1); b.eval(scrolled) != before {
		t.Errorf("after Back the table is scrolled to %s, not %s", b.eval(scrolled), before)
	}

	// A link starts at the top, wherever the same state was left.
	b.click("#timed tr:last-child a", "")
	b.click("#timed tr:first-child a", "")
	if b.click("#timed tr:last-child a", ""); b.eval(scrolled) != "0" {
		t.Errorf("chosen again, the function's histogram is scrolled to %s", b.eval(scrolled))
	}
}
