//go:build linux

package leaks

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/serve"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
)

func startServe(t *testing.T, args ...string) *testbed.Client {
	t.Helper()
	return testbed.NewClient(t, testbed.StartForLine(t, exec.Command(testbed.Latecc, append([]string{"serve", "-addr=127.0.0.1:0"}, args...)...)))
}

func wantStatus(t *testing.T, c *testbed.Client, status int, says, path string) {
	t.Helper()
	if got, body, err := c.Try(t.Context(), serve.PprofIndex+path); err != nil || got != status || !strings.Contains(body, says) {
		t.Errorf("%s: status %d, %v, %.300q; want %d and %q", path, got, err, body, status, says)
	}
}

// standards gives a function that each profile of the service must show.
var standards = map[string]string{"heap": "main.remember", "allocs": "main.render", "goroutine": "main.lookUp", "block": "main.acquire", "mutex": "main.hold"}

// scrape asks for all of them at once, as a collector may.
func scrape(t *testing.T, c *testbed.Client) map[string]*pprof.Profile {
	t.Helper()
	var bodies sync.Map
	var scraping sync.WaitGroup
	for name := range standards {
		scraping.Go(func() { bodies.Store(name, c.Get(serve.PprofIndex+name)) })
	}
	scraping.Wait()
	profiles := map[string]*pprof.Profile{}
	for name, body := range bodies.Range {
		profiles[name.(string)] = parse(t, body.(string))
	}
	return profiles
}

func shape(p *pprof.Profile) string {
	text := fmt.Sprintf("every %d %s/%s, for %d ns:", p.Period, p.PeriodType.Type, p.PeriodType.Unit, p.DurationNanos)
	for _, t := range p.SampleType {
		text += " " + t.Type + "/" + t.Unit
	}
	index, _ := p.SampleIndexByName("")
	return fmt.Sprint(text, "; default ", index)
}

// byAddress tells stacks apart as a collector that subtracts scrapes does.
func byAddress(p *pprof.Profile, index int) map[string]int64 {
	values := map[string]int64{}
	for _, s := range p.Sample {
		key := fmt.Sprint(s.Label, s.NumLabel)
		for _, location := range s.Location {
			key += fmt.Sprint(" ", location.Address)
		}
		values[key] += s.Value[index]
	}
	return values
}

func TestServeAnswersAsNetHTTPPprof(t *testing.T) {
	t.Parallel()
	s := startLeaky(t, "auto")
	server := startServe(t, "-max-windows=1", s.Folder)
	leak(s, 500)
	s.Get("/contend?n=10")
	server.Get(serve.PprofIndex + "heap?gc=1")
	own, first := scrape(t, s.Client), scrape(t, server)
	for name, p := range first {
		if shape(p) != shape(own[name]) || time.Since(time.Unix(0, p.TimeNanos)).Abs() > time.Minute || p.TimeNanos < own[name].TimeNanos-1e9 {
			t.Errorf("%s is %s at %d; Go's is %s at %d", name, shape(p), p.TimeNanos, shape(own[name]), own[name].TimeNanos)
		}
	}
	both := func(name, sampleType string) (got, gos int64) {
		got, gos = sums(t, first[name], sampleType)[standards[name]], sums(t, own[name], sampleType)[standards[name]]
		t.Logf("%s of %s in %s: %d; Go has %d", sampleType, standards[name], name, got, gos)
		return got, gos
	}
	for name, sampleType := range map[string]string{"heap": "inuse_space", "allocs": "alloc_space"} {
		got, gos := both(name, sampleType)
		wantGosSamples(t, name, got, gos)
	}
	for _, c := range []struct {
		name, sampleType string
		tolerance        float64
	}{{"goroutine", "goroutine", 0}, {"block", "delay", 0.1}, {"mutex", "delay", 0.1}, {"mutex", "contentions", 0}} {
		if got, gos := both(c.name, c.sampleType); gos == 0 || float64(max(got-gos, gos-got)) > c.tolerance*float64(gos) {
			t.Errorf("%s of %s in %s is %d, and Go has %d", c.sampleType, standards[c.name], c.name, got, gos)
		}
	}

	leak(s, 100)
	second := scrape(t, server)
	for _, name := range []string{"allocs", "block", "mutex"} {
		before, after := byAddress(first[name], 0), byAddress(second[name], 0)
		for key, value := range before {
			if after[key] < value {
				t.Errorf("in %s, the stack %s fell from %d to %d", name, key, value, after[key])
			}
		}
		if len(after) != len(second[name].Sample) {
			t.Errorf("the %d stacks of %s have %d different addresses", len(second[name].Sample), name, len(after))
		}
	}

	for name, function := range standards {
		cmd := exec.Command("go", "tool", "pprof", "-top", "-nodefraction=0", server.URL+serve.PprofIndex+name)
		cmd.Env = append(os.Environ(), "PPROF_TMPDIR="+t.TempDir())
		wantText(t, testbed.Succeed(t, cmd).Stdout, " "+function+"\n")
		wantStatus(t, server, http.StatusOK, "\t"+function+"+0x", name+"?debug=1")
		wantStatus(t, server, http.StatusOK, `href="`+name+`?`, "")
	}
	cmd := exec.Command("go", "tool", "pprof", "-raw", "-seconds=1", server.URL+serve.PprofPath)
	cmd.Env = append(os.Environ(), "PPROF_TMPDIR="+t.TempDir())
	wantText(t, testbed.Succeed(t, cmd).Stdout, "cpu/nanoseconds[dflt]")
	if dump := server.Get(serve.PprofIndex + "goroutine?debug=2"); strings.Count(dump, " [chan send]:\n") != 600 || strings.Count(dump, "\ncreated by main.search\n") != 600 {
		t.Errorf("the tracebacks are:\n%.2000s", dump)
	}
	wantStatus(t, server, http.StatusOK, s.Get(serve.PprofIndex+"cmdline"), "cmdline")
	wantStatus(t, server, http.StatusBadRequest, "seconds and debug", "heap?seconds=1&debug=1")
	wantStatus(t, server, http.StatusNotFound, "no such profile", "threadcreate")
	check(t, s.Stdin.Close())
	check(t, s.Cmd.Wait())
	wantStatus(t, server, http.StatusServiceUnavailable, "is running", "goroutine")
}

func TestServeGivesChanges(t *testing.T) {
	t.Parallel()
	s := startLeaky(t, "count")
	server := startServe(t, "-max-samples=8", s.Folder)
	leak(s, 1000)
	whole := parse(t, server.Get(serve.PprofIndex+"allocs"))
	if wantSampled(t, "all allocations", sums(t, whole, "alloc_space")["main.render"], 1000*256<<10); len(whole.Sample) > 8 {
		t.Errorf("the profile has %d samples", len(whole.Sample))
	}
	// The leaks go on until the window is over.
	window, leaks := make(chan string), int64(0)
	go func() { window <- server.Get(serve.PprofIndex + "goroutine?seconds=1") }()
	for {
		select {
		case <-time.After(20 * time.Millisecond):
			leak(s, 1)
			leaks++
		case body := <-window:
			p := parse(t, body)
			if got := sums(t, p, "goroutine"); got["main.lookUp"] < 1 || got["main.lookUp"] > leaks || got["main.worker"] != 0 || p.DurationNanos < 1e9 {
				t.Errorf("around %d leaks, a window of %d ns has %v", leaks, p.DurationNanos, got)
			}
			return
		}
	}
}

// Functions that first run in a window change how the recording's stacks are numbered.
func TestWindowMatchesTheStacksAtItsEnds(t *testing.T) {
	t.Parallel()
	s := startLeaky(t, "auto")
	server := startServe(t, s.Folder)
	leak(s, 300)
	window := make(chan string)
	go func() { window <- server.Get(serve.PprofIndex + "allocs?seconds=2") }()
	time.Sleep(time.Second)
	scrape(t, s.Client)
	s.Get("/render?n=200")
	for _, sample := range parse(t, <-window).Sample {
		if sample.Value[1] < 0 {
			t.Errorf("%s allocated %d bytes", sample.Location[0].Line[0].Function.Name, sample.Value[1])
		}
	}
}

func TestProfilesStayWithinPyroscopesLimits(t *testing.T) {
	t.Parallel()
	const stacks = 20000
	cmd, folder := holding(t, "", "count", "scattered", strconv.Itoa(stacks))
	startHolding(t, cmd)
	if all := parse(t, startServe(t, "-max-samples=0", folder).Get(serve.PprofIndex+"goroutine")); len(all.Sample) < stacks {
		t.Errorf("without a limit there are %d samples", len(all.Sample))
	}
	p := parse(t, startServe(t, folder).Get(serve.PprofIndex+"goroutine"))
	var encoded bytes.Buffer
	check(t, p.WriteUncompressed(&encoded))
	if total := sums(t, p, "goroutine")[""]; len(p.Sample) > 16000 || len(p.Sample) < 8000 || encoded.Len() > 4<<20 || total != stacks+1 {
		t.Errorf("%d goroutines are in %d samples of %d bytes", total, len(p.Sample), encoded.Len())
	}
}

func TestScrapesCannotKeepAProcessRaised(t *testing.T) {
	t.Parallel()
	s, inAuto := startLeaky(t, "count"), startLeaky(t, "auto")
	server, ofAuto := startServe(t, "-max-raised=500ms", s.Folder), startServe(t, "-max-raised=500ms", inAuto.Folder)
	if _, err := parse(t, server.Get(serve.PprofPath+"?seconds=1")).SampleIndexByName("inuse_space"); err == nil {
		t.Error("a window's CPU profile has the memory in use")
	}
	wantStatus(t, server, http.StatusTooManyRequests, "-max-raised", "profile?seconds=1")
	wantStatus(t, server, http.StatusOK, "main.worker", "goroutine?debug=1")

	// In auto mode a collector's windows cost nothing more, and a browser's stop doing so.
	ofAuto.Get("/report.json?seconds=1")
	wantText(t, ofAuto.Get("/report.json?seconds=1"), "-max-raised")
	ofAuto.Get(serve.PprofPath + "?seconds=1")

	processes, err := live.Running(store.Finder{}, []string{s.Folder})
	check(t, err)
	handle, err := store.OpenHandle(processes[0].Path)
	check(t, err)
	defer handle.Close()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		wantStatus(t, server, http.StatusTooManyRequests, "count mode", "profile?seconds=1")
		if mode, err := handle.ActiveMode(); err == nil && mode == layout.ModeCount {
			return
		} else if t.Failed() || time.Now().After(deadline) {
			t.Fatalf("the process is still in mode %d: %v", mode, err)
		}
	}
}
