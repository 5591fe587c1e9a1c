package page

import (
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"

	"latecc/cmd/suites/testbed"
)

func TestAWindowFromALiveProcess(t *testing.T) {
	service := testbed.StartService(t, testbed.Build(t, testbed.ServicePackage, testbed.Instrumented, "-ldflags=-w"), "auto")
	for range 25 {
		service.Get("/browse")
	}
	address := testbed.StartForLine(t, exec.Command(testbed.Latecc, "serve", "-addr=127.0.0.1:0", service.Folder))
	b := open(t, address+"#view=functions&search=^main.(handle|nap)$")
	wantOnly := func(name string) row {
		t.Helper()
		rows := b.table("functions")
		if len(rows) != 1 || rows[0]["name"] != name {
			t.Fatalf("the page has %q, want only %s", rows, name)
		}
		return rows[0]
	}
	wantOnly("main.handle").want(t, row{"calls": "25"})
	wantText(t, b.text("#live"), "whole run so far")
	b.look(800, "dark")
	b.wantSoundLayout("live")
	loading := func(action chromedp.Action[chromedp.Void]) {
		t.Helper()
		_, err := chromedp.RunResponse(b.ctx, action)
		check(t, err)
	}

	// The window has what goes on in it, and keeps the view.
	stop := service.Load(1, "/nap/5")
	b.click("#seconds", "")
	b.eval(`document.activeElement.select()`)
	b.press("1")
	loading(chromedp.Click(chromedp.CSS("#record")))
	stop()
	wantOnly("main.nap")
	wantText(t, b.text("#live"), "window of 1 s")

	loading(chromedp.Click(chromedp.CSS("#whole")))
	if rows := b.table("functions"); len(rows) != 2 {
		t.Errorf("the whole run has %q", rows)
	}
}
