//go:build linux

// Package leaks tests memory in use, the list of goroutines, and serve's profiles of them.
package leaks

import (
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func binary(t *testing.T, name, tags string) string {
	t.Helper()
	return testbed.Build(t, "./testdata/programs/"+name, testbed.Instrumented, "-ldflags=-w", "-tags="+tags)
}

func startLeaky(t *testing.T, mode string, args ...string) *testbed.Service {
	t.Helper()
	return testbed.StartService(t, binary(t, "leaky", ""), mode, args...)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inBothModes(t *testing.T, test func(t *testing.T, mode string)) {
	t.Parallel()
	for _, mode := range []string{"auto", "count"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			test(t, mode)
		})
	}
}

func latecc(t *testing.T, args ...string) string {
	t.Helper()
	return testbed.Succeed(t, exec.Command(testbed.Latecc, args...)).Stdout
}

func wantRefusal(t *testing.T, says string, args ...string) {
	t.Helper()
	if result := testbed.Run(t, exec.Command(testbed.Latecc, args...)); result.Status == 0 || !strings.Contains(result.Stderr, says) {
		t.Errorf("latecc %q: status %d, %q; want a failure that says %q", args, result.Status, result.Stderr, says)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func parse(t *testing.T, data string) *pprof.Profile {
	t.Helper()
	p, err := pprof.ParseData([]byte(data))
	check(t, err)
	return p
}

// sums returns a sample type's values by the innermost function of package main, and under "" the total.
func sums(t *testing.T, p *pprof.Profile, sampleType string) map[string]int64 {
	t.Helper()
	index, err := p.SampleIndexByName(sampleType)
	check(t, err)
	byName := map[string]int64{}
	for _, s := range p.Sample {
		var names []string
		for _, location := range s.Location {
			for _, line := range location.Line {
				names = append(names, line.Function.Name)
			}
		}
		if name := innermostOfMain(names); name != "" {
			byName[name] += s.Value[index]
		}
		byName[""] += s.Value[index]
	}
	return byName
}

func innermostOfMain(names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "main.") }); i >= 0 {
		return names[i]
	}
	return ""
}

// counts is sums for a report's goroutines.
func counts(groups []inuse.GoroutineGroup) map[string]int64 {
	byName := map[string]int64{}
	for _, g := range groups {
		if name := innermostOfMain(g.Stack); name != "" {
			byName[name] += int64(g.Count)
		}
		byName[""] += int64(g.Count)
	}
	return byName
}

func heapRow(h *inuse.Heap, name string) inuse.HeapFunction {
	if i := slices.IndexFunc(h.Functions, func(f inuse.HeapFunction) bool { return f.Name == name }); i >= 0 {
		return h.Functions[i]
	}
	return inuse.HeapFunction{}
}

// rate is the runtime's usual MemProfileRate.
const rate = 512 << 10

// wantGosSamples compares bytes with those in Go's profile of the same process. That has the
// same samples, and also each P's first allocation, which is no fair draw.
func wantGosSamples(t *testing.T, what string, got, gos int64) {
	t.Helper()
	const rounding, heaviestSample = 1000, rate + 256<<10
	if extra := gos - got; extra < -rounding || extra > int64(runtime.GOMAXPROCS(0))*heaviestSample {
		t.Errorf("%s is %d bytes, and %d in Go's profile", what, got, gos)
	}
}

// wantSampled allows five standard errors of the runtime's usual sampling.
func wantSampled(t *testing.T, what string, got, truth int64) {
	t.Helper()
	if math.Abs(float64(got-truth)) > 5*math.Sqrt(float64(truth)*rate) {
		t.Errorf("%s is %d bytes, want about %d", what, got, truth)
	}
}
