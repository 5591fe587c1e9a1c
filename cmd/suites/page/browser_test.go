package page

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"latecc/cmd/suites/testbed"
)

// One headless Chromium serves all tests.
var (
	chromium    context.Context
	stopBrowser = func() {}
)

func startBrowser(t *testing.T) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(testbed.Shared, "chromium")),
		chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // it does not start as root otherwise
	for _, flag := range []string{"gpu", "quic", "background-networking", "component-update", "sync", "lcd-text"} {
		options = append(options, chromedp.Flag("disable-"+flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	first, closeFirst := chromedp.NewContext(allocator)
	stopBrowser = func() {
		closeFirst()
		stop()
	}
	check(t, chromedp.Do(first))
	chromium = first
}

// A tab shows one page.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open fails the test on anything in the console, such as an exception or a request that the page's policy blocked.
func open(t *testing.T, url string) *tab {
	t.Helper()
	if chromium == nil {
		startBrowser(t)
	}
	limited, cancel := context.WithTimeout(chromium, 5*time.Minute)
	// In a window of its own, since a tab in the background draws no frames.
	ctx, closeTab := chromedp.NewContext(limited, chromedp.WithNewWindow(true))
	var listening sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		cancel()
		listening.Wait()
	})
	b := &tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900))
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err != nil {
				return // the tab has closed
			}
			t.Errorf("the page complains: %.1000s", message)
		}
	})
	b.load(url)
	return b
}

func (b *tab) load(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

func (b *tab) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, action))
}

// evaluate runs a script, in which each %s is an argument as a string, and all(selector) lists elements.
func evaluate[Value any](b *tab, script string, args ...string) Value {
	b.t.Helper()
	for _, arg := range args {
		quoted, _ := json.Marshal(arg) // a string always encodes
		script = strings.Replace(script, "%s", string(quoted), 1)
	}
	const all = "(selector, within = document) => [...within.querySelectorAll(selector)]"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[Value](fmt.Sprintf("(async (all) => %s)(%s)", script, all), chromedp.EvalAwaitPromise))
	if err != nil {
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
	b.eval(`new Promise(function poll(done) { String(state) === String(new URLSearchParams(location.hash.slice(1))) ? done() : setTimeout(poll, 1, done) })`)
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
	b.do(chromedp.MouseClickXY(b.find(selector, text)))
	b.settle()
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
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
	b.do(chromedp.EmulateViewport(width, 900))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	check(b.t, err)
	b.drawn()
}

func (b *tab) drawn() {
	b.eval(`new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`)
}
