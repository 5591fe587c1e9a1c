package page

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

func (b *tab) typeSeconds(seconds string) {
	b.click("#seconds", "")
	b.eval(`document.activeElement.select()`)
	b.press(seconds)
}

func serve(t *testing.T, folder string) (address string, server *exec.Cmd) {
	server = exec.Command(testbed.Latecc, "serve", "-addr=127.0.0.1:0", folder)
	return testbed.StartForLine(t, server), server
}

func TestAWindowFromALiveProcess(t *testing.T) {
	binary := testbed.Build(t, testbed.ServicePackage, testbed.Instrumented, "-ldflags=-w")
	service := testbed.StartService(t, binary, "auto")
	for range 25 {
		service.Get("/browse")
	}
	address, server := serve(t, service.Folder)
	b := open(t, address+"#view=functions&search=^main.(handle|nap)$")
	wantOnly := func(b *tab, name string) row {
		t.Helper()
		rows := b.table("functions")
		if len(rows) != 1 || rows[0]["name"] != name {
			t.Fatalf("the page has %q, want only %s", rows, name)
		}
		return rows[0]
	}
	wantOnly(b, "main.handle").want(t, row{"calls": "25"})
	wantText(t, b.text("#live"), "whole run so far")
	b.look(800, "dark")
	b.wantSoundLayout("live")
	b.look(1280, "light")

	b.typeSeconds("60")
	b.click("#record", "")
	b.awaitText("#countdown", "59 s left")
	b.click("#cancel", "")
	b.awaitText("#live", "whole run so far")

	// The window has what goes on in it, and keeps the view.
	stop := service.Load(1, "/nap/5")
	b.typeSeconds("1")
	b.click("#record", "")
	b.awaitText("#live", "window of 1.")
	stop()
	naps, window := wantOnly(b, "main.nap"), b.eval("location.href")
	check(t, b.window.reload())
	wantOnly(b, "main.nap").want(t, naps)
	b.click("#whole", "")
	b.awaitText("#live", "whole run so far")
	if rows := b.table("functions"); len(rows) != 2 {
		t.Errorf("the whole run has %q", rows)
	}
	b.eval("history.back()")
	b.awaitText("#live", "window of 1.")
	wantOnly(b, "main.nap").want(t, naps)
	b.show("view=latency&func=main.nap")
	if starts := b.text(".timeline a.label"); !regexp.MustCompile(`^(\S+ at \d\d:\d\d:\d\d\.\d+\n?)+$`).MatchString(starts) {
		t.Errorf("the window's calls are %q", starts)
	}

	check(t, service.Cmd.Process.Kill())
	b.awaitText("#fate", "The process has ended.")
	if text := b.text("body"); strings.Contains(text, "still running") || strings.Contains(text, "Record") {
		t.Errorf("after the end the page says:\n%s", text)
	}
	// As if Record was pressed just before the page heard of it.
	b.eval(`all("#record")[0].click()`)
	b.awaitText("#failure", "running")
	wantText(t, b.text("#view"), "main.nap")

	successor := exec.Command(binary)
	successor.Env = service.Cmd.Env
	testbed.StartServiceAs(t, successor, service.Folder)
	b.awaitText("#fate", fmt.Sprintf("PID %d has replaced it", successor.Process.Pid))
	b.wantSoundLayout("replaced")
	check(t, server.Process.Kill())
	b.awaitText("#fate", "does not answer")
	b.click("#whole", "")
	b.awaitText("#failure", "does not answer")
	wantText(t, b.text("#view"), "main.nap")

	// Another server has only the history of the process that has ended.
	again, _ := serve(t, service.Folder)
	b = open(t, strings.Replace(window, address, again, 1))
	wantText(t, b.text("#live"), "part of the run")
	want, _ := strconv.Atoi(naps["calls"])
	if got, _ := strconv.Atoi(wantOnly(b, "main.nap")["calls"]); got < want*3/4 || got > want*5/4 {
		t.Errorf("the window had %d calls, and its range has %d", want, got)
	}
}

// quotes leaks memory in main.render, beside a table that is loaded once.
func TestARunningLeak(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./examples/quotes", testbed.Instrumented, "-ldflags=-w"), "auto")
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	address, _ := serve(t, folder)
	for deadline := time.Now().Add(time.Minute); exec.Command(testbed.Latecc, "report", "-func=main.(*service).page", folder).Run() != nil && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	b := open(t, address+"#view=heap")
	b.click("#collect", "")
	b.awaitText("#facts", "as of garbage collection")
	b.typeSeconds("2")
	b.click("#gc", "")
	b.click("#record", "")
	b.awaitText("#live", "window of 2.")
	b.wantSoundLayout("leak")
	if first := b.table("heap")[0]; first["name"] != "main.render" || !strings.HasPrefix(first["change"], "+") {
		t.Errorf("the heap leads with %q", first)
	}
}
