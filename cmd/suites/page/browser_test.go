package page

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"
)

// A window is one of a headless browser. Anything in its console fails the test, such as an exception or a request that the page's policy blocked.
type window interface {
	navigate(url string) error
	reload() error
	// evaluate returns the string that a script's promise gives.
	evaluate(script string) (string, error)
	// click presses the mouse for the nth time in a row.
	click(x, y float64, nth int) error
	drag(fromX, toX, y float64) error
	// press takes characters, and the keys of chromedp's package kb.
	press(keys string) error
	resize(width, height int64) error
	prefer(scheme string) error
	screenshot() (png []byte, err error)
}

// One browser serves all tests.
var (
	browser     = flag.String("browser", "chromium", "chromium or firefox")
	newWindow   func(*testing.T) window
	stopBrowser = func() {}
)

// A tab shows one page.
type tab struct {
	t      *testing.T
	window window
	scheme string
}

func open(t *testing.T, url string) *tab {
	t.Helper()
	if newWindow == nil {
		newWindow = map[string]func(*testing.T) func(*testing.T) window{"chromium": startChromium, "firefox": startFirefox}[*browser](t)
	}
	b := &tab{t: t, window: newWindow(t), scheme: "light"}
	check(t, b.window.resize(1280, 900))
	b.load(url)
	return b
}

func (b *tab) load(url string) {
	b.t.Helper()
	check(b.t, b.window.navigate(url))
}

// evaluate runs a script, in which each %s is an argument as a string, and all(selector) lists elements.
func evaluate[Value any](b *tab, script string, args ...string) Value {
	b.t.Helper()
	for _, arg := range args {
		quoted, _ := json.Marshal(arg) // a string always encodes
		script = strings.Replace(script, "%s", string(quoted), 1)
	}
	const all = "(selector, within = document) => [...within.querySelectorAll(selector)]"
	var value Value
	encoded, err := b.window.evaluate(fmt.Sprintf("(async (all) => %s)(%s).then(JSON.stringify)", script, all))
	if err = cmp.Or(err, json.Unmarshal([]byte(encoded), &value)); err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return value
}

// eval returns a script's value as a string.
func (b *tab) eval(script string, args ...string) string {
	b.t.Helper()
	return evaluate[string](b, "String(await ("+script+"))", args...)
}

// settle waits until the page has drawn the state in its URL.
func (b *tab) settle() {
	b.t.Helper()
	b.await(`(document.body?.dataset.drawn ?? "") === String(new URLSearchParams(location.hash.slice(1)))`)
}

// await waits until a condition holds, also across a page that replaces this one.
func (b *tab) await(condition string, args ...string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); b.eval("Boolean("+condition+")", args...) != "true"; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never %s %q; the page has:\n%.2000s", condition, args, b.text("body"))
		}
	}
}

func (b *tab) awaitText(selector, text string) {
	b.t.Helper()
	b.await(`all(%s).some((e) => e.textContent.includes(%s))`, selector, text)
}

// show goes to a state, as if it were typed after the #.
func (b *tab) show(state string) {
	b.t.Helper()
	b.eval(`location.hash = %s`, state)
	b.settle()
}

// travel goes back or forward within the page.
func (b *tab) travel(steps int) {
	b.t.Helper()
	b.eval(`new Promise((done) => { addEventListener("hashchange", done, {once: true}); history.go(Number(%s)) })`, fmt.Sprint(steps))
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return b.eval(`all(%s).map((e) => e.innerText ?? e.textContent).join("\n")`, selector)
}

// frames has a line for each box of the flame graph, without the marks of estimates.
func (b *tab) frames() string {
	b.t.Helper()
	return b.eval(`all("#flame .frame").map((e) => e.ariaLabel.replaceAll("~", "")).join("\n")`)
}

// A row has a table's cells by the title of their column, without the marks of estimates,
// and under "name" the whole name of the first function that it links to.
type row map[string]string

func (b *tab) table(id string) []row {
	b.t.Helper()
	return evaluate[[]row](b, `((table) => all("tbody tr", table).map((tr) => Object.fromEntries([
		["name", tr.querySelector("a")?.title ?? ""],
		...all("th", table).map((th, i) => [th.textContent, tr.cells[i].textContent.replace(/^~/, "")]),
	])))(document.getElementById(%s))`, id)
}

func (r row) want(t *testing.T, cells row) {
	t.Helper()
	for title, want := range cells {
		if r[title] != want {
			t.Errorf("%s is %q, want %q, in %q", title, r[title], want, r)
		}
	}
}

// find brings the first element that matches selector and contains text into view, and returns a point of it.
func (b *tab) find(selector, text string) (x, y float64) {
	b.t.Helper()
	at := evaluate[[2]float64](b, `{
		const among = all(%s), wanted = %s, text = (e) => e.ariaLabel ?? e.textContent, found = among.filter((e) => text(e).includes(wanted));
		const e = found.find((e) => wanted !== "" && text(e) === wanted) ?? found[0];
		e.scrollIntoView({block: "center"});
		const r = e.getClientRects()[0];
		return [r.x + Math.min(r.width / 2, 8), r.y + r.height / 2];
	}`, selector, text)
	return at[0], at[1]
}

// click presses the mouse on what find finds.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	x, y := b.find(selector, text)
	check(b.t, b.window.click(x, y, 1))
	b.drawn() // Firefox follows a link only after the click has returned
	b.settle()
}

func (b *tab) press(keys string) {
	b.t.Helper()
	check(b.t, b.window.press(keys))
	b.drawn()
	b.settle()
}

// search types over what the search box has.
func (b *tab) search(term string) {
	b.t.Helper()
	b.click("#search", "")
	b.eval(`document.activeElement.select()`)
	b.press("\b" + term)
}

// metric chooses from the list, whose pop-up a headless browser does not draw.
func (b *tab) metric(name string) {
	b.t.Helper()
	if got := b.eval(`((e) => (e.focus(), e.value = %s, e.dispatchEvent(new Event("change")), e.value))(document.getElementById("metric"))`, name); got != name {
		b.t.Fatalf("the page has no metric %s", name)
	}
}

// look sets the window's width, and the scheme that the system prefers.
func (b *tab) look(width int64, scheme string) {
	b.t.Helper()
	b.scheme = scheme
	check(b.t, errors.Join(b.window.resize(width, 900), b.window.prefer(scheme)))
	b.drawn()
}

func (b *tab) drawn() {
	// A page that is being replaced draws no more frames.
	b.eval(`new Promise((done) => (requestAnimationFrame(() => setTimeout(done)), setTimeout(done, 1000)))`)
}
