//go:build linux

package cases

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

const wornPackage = "./testdata/programs/worn"

// A wear is a past that could leave a profiler's tables full.
type wear struct {
	kind string
	n    int
	// limit is LATECC_LIMIT in bytes, or 0 for the default.
	limit int64
}

func (w wear) String() string { return fmt.Sprint(w.n, " ", w.kind) }

// settings time each early request, so that all of their labels reach the recording.
func (w wear) settings() []string {
	list := []string{"LATECC_TIME=main.handle"}
	if w.limit > 0 {
		list = append(list, fmt.Sprintf("LATECC_LIMIT=%dMiB", w.limit>>20))
	}
	return list
}

// lateFunctions are by route.
var lateFunctions = map[string]string{"short": "main.lateShort", "long": "main.lateLong"}

func TestLateWorkIsInTheWholeRun(t *testing.T) {
	binary := testbed.Build(t, wornPackage, testbed.Instrumented)
	record := func(t *testing.T, w wear) (told map[string]float64, folder string) {
		cmd, folder := testbed.Recorder(t, binary, "", w.kind, strconv.Itoa(w.n))
		cmd.Env = append(cmd.Env, w.settings()...)
		return testbed.Told(t, testbed.Succeed(t, cmd).Stdout), folder
	}
	t.Run("after a label for each request", func(t *testing.T) {
		told, folder := record(t, wear{kind: "labels", n: 200_000})
		for route, name := range lateFunctions {
			wantCPU(t, testbed.ReportOf(t, "-tagfocus=route="+route, folder), name, told["cpu:"+route])
		}
		if wide := testbed.ReportOf(t, "-labels", folder).WideLabels; !slices.Equal(wide, []string{"span_id"}) {
			t.Errorf("the keys without sums are %q", wide)
		}
		ignoring := testbed.Run(t, exec.Command(testbed.Latecc, "report", "-tagignore=span_id=7", folder))
		if ignoring.Status != 1 || !strings.Contains(ignoring.Stderr, "not summed by span_id") {
			t.Errorf("a filter on a key without sums gave %+v", ignoring)
		}
	})
	t.Run("after a burst", func(t *testing.T) {
		told, folder := record(t, wear{"burst", 100_000, 16 << 20})
		for route, name := range lateFunctions {
			wantCPU(t, testbed.ReportOf(t, folder), name, told["cpu:"+route])
		}
	})
}

// A lateWindow covers just the work that follows some wear.
type lateWindow struct {
	told    map[string]float64
	whole   *testbed.Report
	byRoute map[string]*testbed.Report
	// bytes is the size of the recording as the window opened.
	bytes int64
}

func windowAfter(t *testing.T, binary string, w wear) lateWindow {
	cmd, folder := testbed.Recorder(t, binary, "", w.kind, strconv.Itoa(w.n))
	cmd.Env = append(cmd.Env, w.settings()...)
	stdin, err := cmd.StdinPipe()
	check(t, err)
	_, stdout := testbed.StartAndReadLine(t, cmd)
	late := lateWindow{byRoute: map[string]*testbed.Report{}, bytes: testbed.RecordedBytes(t, folder)}
	whole, byRoute := testbed.OpenReport(t, folder), map[string]*testbed.Window{}
	for route := range lateFunctions {
		byRoute[route] = testbed.OpenReport(t, "-tagfocus=route="+route, folder)
	}
	check(t, stdin.Close())
	output, err := io.ReadAll(stdout)
	check(t, err)
	check(t, cmd.Wait())
	late.told, late.whole = testbed.Told(t, string(output)), whole.Report()
	for route, window := range byRoute {
		late.byRoute[route] = window.Report()
	}
	return late
}

// holdsTheTruth is what a fresh process's window passes too.
func (w lateWindow) holdsTheTruth(t *testing.T) {
	for route, name := range lateFunctions {
		if got, want := w.whole.Calls(name), uint64(w.told["calls:"+route]); got != want {
			t.Errorf("%s has %d calls, want %d", name, got, want)
		}
		wantCPU(t, w.whole, name, w.told["cpu:"+route])
		wantCPU(t, w.byRoute[route], name, w.told["cpu:"+route])
	}
	for what, figure := range map[string]*int64{"p50:long": w.whole.Function("main.lateLong").P50NS, "nap": w.whole.Function("main.lateNap").WallNS} {
		if figure == nil {
			t.Errorf("%s is unknown", what)
		} else if math.Abs(float64(*figure)/w.told[what]-1) > 0.05 {
			t.Errorf("%s is %d ns, and truly %.0f", what, *figure, w.told[what])
		}
	}
	if w.whole.Dropped > 0 {
		t.Errorf("the window dropped %d events: %q", w.whole.Dropped, w.whole.Warnings)
	}
}

// relativeError is how sharp the samples are.
func (w lateWindow) relativeError() float64 {
	return float64(*w.whole.Function("main.lateShort").TotalErrorNS) / w.told["cpu:short"]
}

func TestAWindowAfterWearIsAsGoodAsAFreshOne(t *testing.T) {
	binary := testbed.Build(t, wornPackage, testbed.Instrumented)
	fresh := windowAfter(t, binary, wear{kind: "fresh"})
	fresh.holdsTheTruth(t)
	full := wear{"stacks", 100_000, 8 << 20}
	if needed := windowAfter(t, binary, wear{kind: full.kind, n: full.n}).bytes; needed <= full.limit {
		t.Errorf("%v take %d bytes, which do not fill the limit", full, needed)
	}
	for _, w := range []wear{{kind: "labels", n: 1_000_000}, {"burst", 100_000, 16 << 20}, full} {
		t.Run(w.String(), func(t *testing.T) {
			worn := windowAfter(t, binary, w)
			worn.holdsTheTruth(t)
			if !t.Failed() && worn.relativeError() > 2*fresh.relativeError() {
				t.Errorf("an error is %.1f%%, and %.1f%% in a fresh process", 100*worn.relativeError(), 100*fresh.relativeError())
			}
		})
	}
}

func TestMemoryInUseIsKnownAgainOnceItFits(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, wornPackage, testbed.Instrumented), "", "objects", "6000")
	cmd.Env = append(cmd.Env, "LATECC_LIMIT=1MiB")
	stdin, err := cmd.StdinPipe()
	check(t, err)
	_, stdout := testbed.StartAndReadLine(t, cmd)
	if full := testbed.Run(t, exec.Command(testbed.Latecc, "report", "-heap", folder)); full.Status != 1 || !strings.Contains(full.Stderr, "raise LATECC_LIMIT") {
		t.Errorf("with too many objects: %+v", full)
	}
	_, err = fmt.Fprintln(stdin)
	check(t, err)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	if got := testbed.ReportOf(t, "-heap", folder).Function("main.holdObjects").InUseBytes; got == nil || math.Abs(float64(*got)/(32<<20)-1) > 0.05 {
		t.Errorf("main.holdObjects has %v bytes in use, and truly 32 MiB", got)
	}
	check(t, stdin.Close())
	check(t, cmd.Wait())
}
