package bench

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestABadRunEndsTheBenchmark(t *testing.T) {
	const good = "echo 4; echo a >product"
	for _, c := range []struct{ name, script, want string }{
		{"a good run", good + "; echo samples >$OBSERVER_PPROF", ""},
		{"an empty profile", good + "; : >$OBSERVER_PPROF", "sum, pprof: nothing was written"},
		{"other output", "echo 5; echo a >product", "sum, pprof: the output differs"},
		{"more on stderr", good + "; echo warning >&2", "sum, pprof: the output differs"},
		{"another product", "echo 4; echo b >product", "sum, pprof: the output differs"},
		{"no profile", good, "sum, pprof: nothing was written to OBSERVER_PPROF"},
		{"a failure", good + "; exit 3", "sum: the pprof run failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b, err := newBench(Options{Work: t.TempDir()}, t.Output())
			if err != nil {
				t.Fatal(err)
			}
			scripted := func(v variant, script string) entry {
				if err := os.WriteFile(b.path(v.name), []byte("#!/bin/sh\n"+script+"\n"), 0o777); err != nil {
					t.Fatal(err)
				}
				return entry{variant: v, path: b.path(v.name)}
			}
			sum := comparison{workload: workload{name: "sum", product: "product"}, entries: []entry{scripted(plain, good), scripted(pprof, c.script)}}
			rows, err := b.measure(t.Context(), []comparison{sum}, 0)
			if c.want == "" && (err != nil || len(rows[0].Runs[plain.name]) != 2) {
				t.Errorf("got %+v, %v; want 2 rounds", rows, err)
			} else if c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestASlowBaselineSitsRoundsOut(t *testing.T) {
	entries := []entry{{variant: plain}, {variant: auto}, {variant: early}}
	for plainTime, want := range map[time.Duration]int{time.Second: 2, time.Minute: 3} {
		r := row{Runs: map[string][]measurement{plain.name: {{Wall: plainTime}}, auto.name: {{Wall: time.Hour}}, early.name: {{Wall: 20 * time.Second}}}}
		if due := r.due(entries); len(due) != want || due[1].variant != auto {
			t.Errorf("after %v of plain runs, got %+v; want the first %d", plainTime, due, want)
		}
	}
}

func TestTheRoundsLeaveOutABaselineThatHasHadItsShare(t *testing.T) {
	b, err := newBench(Options{Work: t.TempDir()}, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	program := b.path("program")
	if err := os.WriteFile(program, []byte("#!/bin/sh\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	slow := early
	slow.share = 1e-9
	rows, err := b.measure(t.Context(), []comparison{{entries: []entry{{variant: plain, path: program}, {variant: slow, path: program}}}}, 0)
	if err != nil || len(rows[0].Runs[plain.name]) != 2 || len(rows[0].Runs[slow.name]) != 1 {
		t.Errorf("got %+v, %v; want two plain runs and one of the baseline", rows, err)
	}
}

func TestTheKernelsAreThoseOfTheProgram(t *testing.T) {
	b, err := newBench(Options{Work: t.TempDir()}, t.Output())
	if err == nil {
		err = b.need(kernels, plainBuild)
	}
	if err != nil {
		t.Fatal(err)
	}
	usage, _ := b.command(b.binary(kernels, plainBuild), "unknown").CombinedOutput() // it fails, with the names
	if _, names, _ := strings.Cut(string(usage), "names:"); !slices.Equal(strings.Fields(names), kernelNames) {
		t.Errorf("the program has %s, and the benchmark %v", usage, kernelNames)
	}
}

func TestABaselineOfOneRoundStillHasARatio(t *testing.T) {
	r := row{Runs: map[string][]measurement{
		plain.name: slices.Repeat([]measurement{{CPU: time.Second}}, 3), early.name: {{CPU: 20 * time.Second}},
	}}
	if got := r.slowdown(early, cpu); got.Ratio != 20 {
		t.Errorf("got %+v, want a ratio of 20", got)
	}
}

func TestAWideIntervalGivesNoFigure(t *testing.T) {
	for second, want := range map[time.Duration]string{1071 * time.Millisecond: "met", 1300 * time.Millisecond: "unknown"} {
		r := result{Rows: []row{{Runs: map[string][]measurement{
			plain.name:   {{CPU: time.Second}, {Round: 1, CPU: time.Second}},
			wrapped.name: {{CPU: 1070 * time.Millisecond}, {Round: 1, CPU: second}},
		}}}}
		_, line, _ := strings.Cut(renderTargets(judge(map[string]result{"compile-time": r})), "added compile time")
		line, _, _ = strings.Cut(line, "\n")
		hidden := want == "unknown"
		if table := renderCompileTime(r); !strings.Contains(line, want) || strings.Contains(line, tooNoisy) != hidden || strings.Contains(table, "±") == hidden {
			t.Errorf("want %s, got %s\n%s", want, line, table)
		}
	}
}

// timedResult has one real program that auto slows by a ratio, on a machine
// that gets slower with each round.
func timedResult(ratio float64) map[string]result {
	r := row{Name: "goja", Group: realGroup, Runs: map[string][]measurement{}}
	for round := range 3 {
		took := time.Duration(round+1) * time.Second
		r.Runs[plain.name] = append(r.Runs[plain.name], measurement{Round: round, CPU: took})
		if round > 0 {
			r.Runs[auto.name] = append(r.Runs[auto.name], measurement{Round: round, CPU: time.Duration(ratio * float64(took))})
		}
	}
	return map[string]result{"time": {Rows: []row{r}}}
}

func TestAnEstimateIsNotHeldAgainstNoise(t *testing.T) {
	if got := (reading{value: 0.4, margin: 24}).errorOf(12); !got.unmeasured() {
		t.Errorf("against 0.4±24, 12 is off by %.0f%%", got.value)
	}
	if got := (reading{value: 200, margin: 24}).errorOf(100); got.value != 50 {
		t.Errorf("against 200±24, 100 is off by %.0f%%", got.value)
	}
}

func TestVerdictsFollowTheFigures(t *testing.T) {
	for ratio, want := range map[float64]string{1.01: "met, with the aim", 1.03: "met", 1.05: "**missed**"} {
		if v := judge(timedResult(ratio))[0]; v.outcome() != want || math.Abs(v.value-percentOver(ratio)) > 0.001 {
			t.Errorf("a ratio of %v gave %+v, %s", ratio, v, v.outcome())
		}
		if err := misses(judge(timedResult(ratio))); (err != nil) != (want == "**missed**") {
			t.Errorf("a ratio of %v ends the benchmark with %v", ratio, err)
		}
	}
	for _, v := range judge(nil) {
		if !v.unmeasured() {
			t.Errorf("without results, %q is %s", v.name, v.outcome())
		}
	}
}

func TestEachGroupIsJudgedByItsOwnFigure(t *testing.T) {
	rowOf := func(g group, probed measurement) row {
		base := measurement{CPU: time.Second, Wall: 10 * time.Second, P99: time.Second}
		return row{Name: string(g), Group: g, Runs: map[string][]measurement{plain.name: {base}, auto.name: {probed}, pprof.name: {base}}}
	}
	shop := rowOf(serviceGroup, measurement{CPU: 1070 * time.Millisecond, P99: 1200 * time.Millisecond, Reported: &reported{Ratio: new(1.11)}})
	shop.Runs[flight.name] = []measurement{{CPU: time.Second, P99: 1500 * time.Millisecond}}
	realistic := rowOf(serviceGroup, measurement{CPU: 1090 * time.Millisecond, P99: 2 * time.Second})
	realistic.Name = market.name()
	r := result{Rows: []row{
		shop, realistic,
		rowOf(microGroup, measurement{CPU: 1500 * time.Millisecond}),
		rowOf(blockedGroup, measurement{CPU: 1400 * time.Millisecond, Wall: 10 * time.Second}),
	}}
	want := map[string]string{
		"shop and server: CPU for each request, worst":                   "7.0 met",
		"shop and server: p99, worst":                                    "20.0 **missed**",
		"shop and server: CPU over the flight recorder's, worst":         "7.0 **missed**",
		"shop and server: p99 over the flight recorder's, worst":         "-20.0 met",
		"market, with a label for each request: CPU for each request":    "9.0 **missed**",
		"cgo, pull, pingpong and spawn: worst":                           "50.0 **missed**",
		"5,000 blocked threads: added share of a core":                   "4.0 **missed**",
		"error in the header's estimate: real programs, services, worst": "4.0 **missed**",
	}
	got := map[string]string{}
	for _, v := range slices.DeleteFunc(judge(map[string]result{"time": r}), verdict.unmeasured) {
		got[v.name] = fmt.Sprintf("%.1f %s", v.value, v.outcome())
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The programs differ by far more than the noise, which must not widen the interval.
func TestTheMeansIntervalHoldsTheTruth(t *testing.T) {
	const trials, noise, truth = 2000, 0.015, 0.1
	random := rand.New(rand.NewPCG(1, 2))
	var held, margins float64
	for range trials {
		programs := make([][]float64, 5)
		for i := range programs {
			for range 3 {
				programs[i] = append(programs[i], truth+0.05*float64(i-2)+noise*random.NormFloat64())
			}
		}
		mean, margin := meanOfMeans(programs)
		if margins += margin; math.Abs(mean-truth) <= margin {
			held++
		}
	}
	if share, margin := held/trials, margins/trials; share < 0.93 || share > 0.97 || margin > 0.01 {
		t.Errorf("%.3f of the intervals hold the truth, with a mean margin of %.4f", share, margin)
	}
}

func TestAServerThatEndsEarlyEndsTheBenchmark(t *testing.T) {
	b, err := newBench(Options{Work: t.TempDir()}, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	c := comparison{workload: workload{name: "shop", group: serviceGroup, load: serviceLoad}, entries: []entry{{variant: plain, path: "false"}}}
	if _, err := b.measure(t.Context(), []comparison{c}, 0); err == nil || !strings.Contains(err.Error(), "shop: the plain server failed: exit status 1") {
		t.Errorf("got %v", err)
	}
}

func TestThePageHasExactlyTheGeneratedParts(t *testing.T) {
	old, err := os.ReadFile("../../../../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	parts := 1 // the targets
	for _, s := range sections {
		if s.forPage != nil {
			parts++
		}
	}
	if got := strings.Count(string(old), "<!-- bench:"); got != parts {
		t.Errorf("the page has %d generated parts, and the benchmark writes %d", got, parts)
	}
	results := timedResult(1.07)
	for _, s := range sections[1:] {
		results[s.name] = result{}
	}
	page, err := fillPage(string(old), results)
	if err != nil || !strings.Contains(page, "1.070") {
		t.Fatalf("%v, in:\n%s", err, page)
	}
	if again, err := fillPage(page, results); err != nil || again != page {
		t.Errorf("a second writing changed the page (%v)", err)
	}
}
