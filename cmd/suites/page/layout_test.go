package page

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const controls = `a[href], button, input, select, [tabindex="0"]`

// faults lists what reaches out of the window or of its pane, controls that something covers, and text that is hard to read.
const faults = `{
	const found = [], name = (e) => e.tagName + "#" + e.id + " " + e.textContent.slice(0, 30);
	const page = document.documentElement;
	if (page.scrollWidth > innerWidth || page.scrollHeight > innerHeight) found.push("the window scrolls");
	for (const pane of all("#top, #view, #panel")) {
		if (pane.scrollWidth > pane.clientWidth) found.push("#" + pane.id + " scrolls sideways");
	}
	for (const e of all("#view td, #view .label").filter((e) => e.scrollWidth > e.clientWidth + 1 && !e.querySelector("[title]"))) found.push(name(e) + " is cut off");
	if (all("#view")[0].clientHeight < innerHeight / 3) found.push("the view has no room");
	for (const e of all("#tabs a, #live :is(input, button), #controls :is(input, select, #reset)").filter((e) => e.checkVisibility())) {
		const r = e.getBoundingClientRect();
		if (document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2) !== e) found.push(name(e) + " cannot be clicked");
	}

	const paint = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true}), known = new Map();
	function luminance(colour) {
		if (!known.has(colour)) {
			paint.fillStyle = colour;
			paint.fillRect(0, 0, 1, 1);
			const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((c) => (c / 255) ** 2.2);
			known.set(colour, 0.2126 * r + 0.7152 * g + 0.0722 * b);
		}
		return known.get(colour);
	}
	const behind = (e) => ((c) => (c === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : c))(getComputedStyle(e).backgroundColor);
	if (luminance(behind(document.body)) < 0.5 !== (%s === "dark")) found.push("the scheme is ignored");
	for (const e of all("body :not(script, noscript, option, tr:nth-child(n + 9) *)").filter((e) => e.firstChild instanceof Text)) {
		const [dark, light] = [getComputedStyle(e).color, behind(e)].map(luminance).sort((a, b) => a - b);
		const veiled = (e) => e && (getComputedStyle(e).opacity !== "1" || getComputedStyle(e).filter.includes("saturate") || veiled(e.parentElement));
		if ((light + 0.05) / (dark + 0.05) < 4.5 || veiled(e)) found.push(name(e) + " has too little contrast");
	}
	return found.slice(0, 5);
}`

func (b *tab) wantSoundLayout(picture string) {
	b.t.Helper()
	if found := evaluate[[]string](b, faults, b.scheme); len(found) > 0 {
		b.t.Errorf("%s: %s", picture, strings.Join(found, "; "))
	}
	b.screenshot(picture)
}

// The width does not change the colours, nor the scheme the layout. With $LATECC_SCREENSHOTS it saves all four pairs.
func TestEveryViewWideAndNarrowLightAndDark(t *testing.T) {
	b := open(t, exported(t, orders(t, "lock")))
	looks := []struct {
		width  int64
		scheme string
	}{{1280, "light"}, {800, "dark"}, {800, "light"}, {1280, "dark"}}
	if os.Getenv("LATECC_SCREENSHOTS") == "" {
		looks = looks[:2]
	}
	for _, look := range looks {
		b.look(look.width, look.scheme)
		for name, state := range everyView {
			b.show(state)
			b.wantSoundLayout(fmt.Sprint(name, "-", look.width, "-", look.scheme))
		}
		b.show("")
		b.click(".frame", checkout)
		b.wantSoundLayout(fmt.Sprint("zoomed-", look.width, "-", look.scheme))
	}
}

func TestTabReachesEveryControl(t *testing.T) {
	b := open(t, exported(t, views(t, "full")))
	b.look(800, "light")
	for _, state := range []string{"func=main.leaf", "view=functions&search=main.l", "view=latency&func=main.handle&search=handle"} {
		b.show(state)
		// Whatever invites a click must be a control, or be worked by one.
		if mute := b.eval(`all("body *").filter((e) => getComputedStyle(e).cursor === "pointer" && !e.closest(%s + ", .frame, tr:has(a.lead)")).map((e) => e.outerHTML)`, controls); mute != "" {
			t.Errorf("in %s, only the mouse can use %s", state, mute)
		}
		n := evaluate[int](b, `{
			window.unreached = new Set(all(%s).filter((e) => e.checkVisibility()));
			addEventListener("focusin", (event) => unreached.delete(event.target));
			[...unreached][0].focus();
			return unreached.size;
		}`, controls)
		b.press(strings.Repeat(kb.Tab, n))
		if left := b.eval(`[...unreached].map((e) => e.outerHTML)`); left != "" || n < 15 {
			t.Errorf("in %s, of %d controls Tab does not reach %s", state, n, left)
		}
	}
}

func TestKeys(t *testing.T) {
	b := open(t, exported(t, views(t, "full"))+"#metric=calls&inverted=1")
	focused := func() string { return b.eval(`document.activeElement.ariaLabel ?? document.activeElement.title`) }
	b.press("/" + kb.Tab + kb.Tab + kb.ArrowDown + kb.ArrowDown + kb.ArrowRight)
	wantText(t, focused(), "main.light: 20 (")
	wantText(t, b.text("#tip"), "main.light")
	b.press(kb.Enter)
	wantText(t, b.text("#panel h2"), "main.light")
	wantText(t, focused(), "main.light: 20 (")
	b.press(kb.Escape)
	wantText(t, b.frames(), "main.heavy")
	if b.press(kb.Escape); b.text("#panel h2") != "" {
		t.Error("Esc leaves the selection")
	}

	b.show("view=functions&metric=calls&search=main.(leaf|descend)$")
	b.eval(`all("#functions td a")[0].focus()`)
	b.press(kb.ArrowDown + kb.Enter)
	wantText(t, b.text("#panel h2"), "main.descend")
	wantText(t, focused(), "main.descend")
}
