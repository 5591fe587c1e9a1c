package waits

import (
	"bufio"
	"cmp"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

var traceReader = flag.String("trace-reader", "", "a `command` that prints each name in a trace with its count of spans")

type event struct {
	Name, Cat, Ph string
	TS, Dur       float64
	PID, TID, ID  uint64
	Args          map[string]string
}

func (e *event) end() float64 { return e.TS + e.Dur }

// traceOf exports a trace, and checks that its spans nest and its arrows have two ends.
func traceOf(t *testing.T, args ...string) []event {
	t.Helper()
	result := latecc(t, append([]string{"export", "-format=trace", "-o", "-"}, args...)...)
	if result.Status != 0 || strings.Contains(result.Stdout, "\x1b") {
		t.Fatalf("export: status %d, or a control character; %s", result.Status, result.Stderr)
	}
	events := testbed.Decode[struct{ TraceEvents []event }](t, result.Stdout).TraceEvents
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.TS, b.TS) })
	open, arrows := map[uint64][]*event{}, map[uint64]string{}
	const rounding = 1e-4
	for i := range events {
		switch e := &events[i]; e.Ph {
		case "s", "f":
			arrows[e.ID] += e.Ph
		case "X":
			outer := slices.DeleteFunc(open[e.TID], func(o *event) bool { return o.end() <= e.TS+rounding })
			if n := len(outer); e.Dur < 0 || n > 0 && outer[n-1].end() < e.end()-rounding {
				t.Fatalf("%+v is not within %+v", e, outer)
			}
			open[e.TID] = append(outer, e)
		}
	}
	for id, ends := range arrows {
		if ends != "sf" {
			t.Fatalf("arrow %d has the ends %q", id, ends)
		}
	}
	return events
}

func count(events []event, is func(*event) bool) (n float64) {
	for i := range events {
		if is(&events[i]) {
			n++
		}
	}
	return n
}

func callsOf(name string) func(*event) bool {
	return func(e *event) bool { return e.Cat == "call" && e.Name == name }
}

func TestTraceHasEveryCall(t *testing.T) {
	told, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "requests")
	events := traceOf(t, folder)
	for _, name := range []string{"main.handle", "main.decode"} {
		if got, want := count(events, callsOf(name)), told["calls:"+name]; got != want || want == 0 {
			t.Errorf("the trace has %v calls of %s, and the program counted %v", got, name, want)
		}
	}
	for what, is := range map[string]func(*event) bool{
		"arrow": func(e *event) bool { return e.Ph == "s" && e.Name == "wake" },
		"sleep": func(e *event) bool {
			return e.Name == "sleep" && strings.HasPrefix(e.Args["at line"], "main.handle at ")
		},
		"sample":        func(e *event) bool { return e.Cat == "sample" },
		"GC phase":      func(e *event) bool { return e.Name == "GC mark" },
		"stopped world": func(e *event) bool { return e.Name == "world stopped: GC mark termination" },
	} {
		if count(events, is) == 0 {
			t.Errorf("the trace has no %s", what)
		}
	}

	tagged := traceOf(t, "-tagfocus=route=^a$", folder)
	labelled := count(events, func(e *event) bool { return callsOf("main.handle")(e) && e.Args["route"] == "a" })
	if got := count(tagged, callsOf("main.handle")); got != told["calls:a"] || labelled != got {
		t.Errorf("-tagfocus keeps %v calls, %v have the label, and the program counted %v", got, labelled, told["calls:a"])
	}
	focused := traceOf(t, "-focus=main.decode", folder)
	if count(focused, callsOf("main.decode")) != told["calls:main.decode"] || count(focused, callsOf("main.handle")) != 0 {
		t.Errorf("-focus keeps %v calls of decode and %v of handle", count(focused, callsOf("main.decode")), count(focused, callsOf("main.handle")))
	}
}

func TestIndependentReader(t *testing.T) {
	if *traceReader == "" {
		testbed.LeaveTo(t, "trace-reader")
	}
	told, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "requests")
	file := filepath.Join(t.TempDir(), "trace.json")
	testbed.Succeed(t, exec.Command(testbed.Latecc, "export", "-format=trace", "-o", file, folder))
	command := append(strings.Fields(*traceReader), file)
	found := testbed.Told(t, testbed.Succeed(t, exec.Command(command[0], command[1:]...)).Stdout)
	for _, name := range []string{"main.handle", "main.decode"} {
		if t.Logf("%s: %v spans, %v calls", name, found[name], told["calls:"+name]); found[name] != told["calls:"+name] {
			t.Fail()
		}
	}
	if want := count(traceOf(t, folder), func(e *event) bool { return e.Ph == "s" }); found["arrows"] != want {
		t.Errorf("the reader binds %v of %v arrows", found["arrows"], want)
	}
}

func TestTraceOfOneCall(t *testing.T) {
	_, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "early-stall")
	events := traceOf(t, "-slowest=main.serve", folder)
	wait := slices.IndexFunc(events, func(e event) bool { return e.Name == "lock" })
	hog := slices.IndexFunc(events, func(e event) bool { return callsOf("main.hog")(&e) })
	if wait < 0 || hog < 0 || count(events, callsOf("main.serve")) != 1 {
		t.Fatalf("want one call, its wait and the holder in %+v", events)
	}
	arrows := count(events, func(e *event) bool {
		return e.Ph == "s" && e.TID == events[hog].TID && math.Abs(e.TS-events[wait].end()) < 1e-3
	})
	if !strings.HasPrefix(events[wait].Args["held by"], "main.hog at ") || arrows != 1 {
		t.Errorf("the wait is %+v, and %v arrows lead from the holder to its end", events[wait], arrows)
	}
}

func TestKilledProcessKeepsItsLastSecond(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, wakingPackage, testbed.Instrumented), "", "endless")
	cmd.Env = append(cmd.Env, "LATECC_RING=1MiB")
	first, rest := testbed.StartAndReadLine(t, cmd)
	size := func() int64 {
		files, _ := filepath.Glob(filepath.Join(folder, "*.latecc"))
		info, err := os.Stat(files[0])
		if err != nil {
			t.Fatal(err)
		}
		return info.Size()
	}
	window := traceOf(t, "-for=300ms", folder)
	calls, _ := strconv.Atoi(strings.TrimSpace(first))
	const enough = 80_000 // more than two rings hold
	for lines := bufio.NewScanner(rest); calls < enough && lines.Scan(); {
		calls, _ = strconv.Atoi(lines.Text())
	}
	killed := time.Now()
	_ = cmd.Process.Kill()
	_ = cmd.Wait() // it was killed

	r := testbed.ReportOf(t, folder)
	decodes := slices.DeleteFunc(traceOf(t, folder), func(e event) bool { return !callsOf("main.decode")(&e) })
	rings, last := r.Timelines[0], decodes[len(decodes)-1]
	if early := killed.Sub(r.Processes[0].Started.Add(time.Duration(last.end() * 1e3))); rings.ToNS-rings.FromNS < 1e9 || early > 100*time.Millisecond {
		t.Errorf("the rings are %+v, and the last call ended %v before the kill", rings, early)
	}
	var covered float64
	for _, call := range decodes {
		if call.TS > last.end()-1e6 {
			covered += call.Dur
		}
	}
	if covered < 0.9e6 {
		t.Errorf("the calls fill %.0f µs of the last second", covered)
	}
	if most := int64(runtime.GOMAXPROCS(0)+2) << 20; size() > most {
		t.Errorf("the recording has %d bytes", size())
	}
	if n := count(window, callsOf("main.decode")); n == 0 || window[0].TS < 0 || n*50 > window[len(window)-1].end()+100 {
		t.Errorf("a window from %v to %v µs has %v calls of 50 µs", window[0].TS, window[len(window)-1].end(), n)
	}
}
