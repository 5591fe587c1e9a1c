// Package overhead tests latecc overhead on programs whose slowdown is known.
package overhead

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/lab/overhead"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const program = "./testdata/programs/disturbed"

func command(t *testing.T, args ...string) (cmd *exec.Cmd, folder string) {
	cmd, folder = testbed.Recorder(t, testbed.Latecc, "", append([]string{"overhead"}, args...)...)
	cmd.Dir = testbed.Root
	return cmd, folder
}

func TestChangedBehaviourIsFoundAndStored(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	cmd, folder := command(t, "-json", "-rounds=3", "-mode=auto,count,off", "-html", page, program, "--", "argument")
	r := testbed.Decode[overhead.Result](t, testbed.Succeed(t, cmd).Stdout)
	auto, count, off := r.Modes[0], r.Modes[1], r.Modes[2]
	if r.Time != auto.Wall.Ratio || r.Time.Ratio <= 0 || r.Code.Identical != r.Code.Functions || r.Code.Probed == 0 || r.Inlining.Sites == 0 || r.Text.Instrumented <= r.Text.Plain {
		t.Errorf("time %v, code %+v, text %+v", r.Time, r.Code, r.Text)
	}
	if !*auto.Behaviour.SameOutput || *count.Behaviour.SameOutput || !*off.Behaviour.SameOutput || off.Behaviour.Objects != nil {
		t.Error("the output must differ in count mode alone, and off mode has no allocations to tell")
	}
	for want, got := range map[float64]*overhead.Count{0: auto.Behaviour.Objects, 10_000: count.Behaviour.Objects} {
		// The runtime allocates a few objects for each thread that it happens to start.
		if math.Abs(got.Instrumented-got.Observer-want) > 200 || want > 0 && got.WithinNoise {
			t.Errorf("allocations %+v, want %v more", got, want)
		}
	}
	if top := count.Probes[0]; top.Name != "main.hot" || top.Calls != 3_000_000 || top.Flag != "-skip=main.hot" {
		t.Errorf("the costliest probe is %+v", top)
	}
	if html, err := os.ReadFile(page); err != nil || !strings.Contains(string(html), "the output differs") {
		t.Errorf("the page does not warn of the output: %v", err)
	}

	// The user's own build, elsewhere, has the same identity.
	binary := testbed.Build(t, program, testbed.Instrumented)
	for _, c := range []struct {
		mode, argument string
		found          bool
	}{{"count", "argument", true}, {"full", "argument", false}, {"count", "another", false}} {
		run, _ := testbed.Recorder(t, binary, c.mode, c.argument)
		run.Env = append(run.Env, "LATECC_OUT="+folder)
		testbed.Succeed(t, run)
		runs, err := store.Finder{}.Find([]string{folder})
		if err != nil {
			t.Fatal(err)
		}
		if stored := overhead.Lookup(runs[0][0]); (stored != nil) != c.found || c.found && stored.Time != count.Wall.Ratio {
			t.Errorf("%+v found %+v", c, stored)
		}
	}
}

func TestABenchmarkTwiceAsSlowIsReportedAsThat(t *testing.T) {
	const rounds = 3
	log := filepath.Join(t.TempDir(), "log")
	cmd, _ := command(t, "-json", fmt.Sprint("-rounds=", rounds), "-mode=count", "-bench=Pause", "-benchtime=150ms", program)
	cmd.Env = append(cmd.Env, "BENCHMARK_LOG="+log)
	r := testbed.Decode[overhead.Result](t, testbed.Succeed(t, cmd).Stdout)
	b := r.Modes[0].Benchmarks[0]
	if b.Name != "BenchmarkPause/long_(1/2)" || math.Abs(b.Ratio.Ratio/r.Time.Ratio-1) > 1e-6 || !*r.Modes[0].Behaviour.SameOutput {
		t.Errorf("%+v of %+v", b, r.Modes[0])
	}

	// The benchmark's own log bounds the ratio, however busy the machine was.
	content, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	least, most := map[bool]float64{true: math.Inf(1), false: math.Inf(1)}, map[bool]float64{}
	for _, line := range strings.Split(strings.TrimSpace(string(content)), "\n")[1:] {
		var slow bool
		var iterations int
		var elapsed float64
		if _, err := fmt.Sscan(line, &slow, &iterations, &elapsed); err != nil || iterations != b.Iterations {
			t.Fatalf("%q is not at the pinned count of %d: %v", line, b.Iterations, err)
		}
		least[slow], most[slow] = min(least[slow], elapsed), max(most[slow], elapsed)
	}
	lo, hi := least[true]/most[false], most[true]/least[false]
	t.Logf("reported %v; the log allows %.3f to %.3f", r.Time, lo, hi)
	if ratio := r.Time.Ratio; ratio < 0.999*lo || ratio > 1.001*hi || math.Abs(ratio-2) > 0.25+hi-lo {
		t.Error("that is not 2×")
	}
}

func TestAServerIsMeasuredUnderItsLoad(t *testing.T) {
	const requests = 2000
	cmd, _ := command(t, append([]string{"-json", "-rounds=2"}, testbed.EchoTarget(t, requests)...)...)
	r := testbed.Decode[overhead.Result](t, testbed.Succeed(t, cmd).Stdout)
	auto := r.Modes[0]
	counted := slices.ContainsFunc(auto.Probes, func(p overhead.Probe) bool { return p.Name == "main.answer" && p.Calls == requests })
	if !counted || r.Time.Ratio <= 0 || !*auto.Behaviour.SameOutput || r.Code.Identical != r.Code.Functions {
		t.Errorf("time %v, code %+v, %+v", r.Time, r.Code, auto)
	}
}

func TestBenchmarkFormatAndAStrippedBinary(t *testing.T) {
	cmd, _ := command(t, "-benchfmt", "-rounds=2", "-ldflags=-s -w", program)
	runs := map[string]int{}
	for reader := benchfmt.NewReader(strings.NewReader(testbed.Succeed(t, cmd).Stdout), "stdout"); reader.Scan(); {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatal(reader.Result())
		}
		if seconds, _ := result.Value("sec/op"); seconds > 0 {
			runs[result.Name.String()]++
		}
	}
	if len(runs) != 4 || runs["Run/target=disturbed/build=plain"] != 2 || runs["Run/target=disturbed/build=auto"] != 2 {
		t.Errorf("runs: %v", runs)
	}
}

func TestWrongCallsAndFailingTargets(t *testing.T) {
	for _, c := range []struct {
		flag, want string
		status     int
	}{
		{"-mode=fast", `no mode "fast"`, 2},
		{"-rounds=1", "-rounds=2", 2},
		{"-load=true", "both -ready and -load", 2},
		{"-slice=1us", "a millisecond or more", 2},
		{"-stdin=missing", "no such file", 1},
		{"-status=3", "the plain run failed with exit status 0", 1},
		{"-bench=Missing", "no benchmark", 1},
	} {
		cmd, _ := command(t, c.flag, program)
		if r := testbed.Run(t, cmd); r.Status != c.status || r.Stdout != "" || !strings.Contains(r.Stderr, c.want) {
			t.Errorf("%s: %+v", c.flag, r)
		}
	}
}
