// Package bench_test builds the benchmark's programs, and checks what they
// compute. It asserts nothing about speed.
package bench_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestEveryKernelIsCorrectAndInTheBenchmark(t *testing.T) {
	binary := testbed.Build(t, "./testdata/bench/kernels")
	usage := testbed.Run(t, exec.Command(binary, "unknown"))
	_, list, _ := strings.Cut(usage.Stderr, "names:")
	names := strings.Fields(list)
	if usage.Status != 2 || len(names) == 0 {
		t.Fatalf("an unknown kernel gave %+v, want status 2 and the names", usage)
	}
	for _, name := range names {
		if got, want := testbed.Succeed(t, exec.Command(binary, name, "2")).Stdout, name+": 2 correct\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	// The benchmark refuses a name that it does not know.
	testbed.Succeed(t, testbed.Dev(t, "bench", "-build", "-only=control,"+strings.Join(names, ","), "time"))
}

func TestEarlyInstrumentationCountsEveryCall(t *testing.T) {
	binary := testbed.BuildVariant(t, "early", "./testdata/bench/tiny")
	own, totals, _ := strings.Cut(testbed.Succeed(t, exec.Command(binary)).Stderr, "earlyprobe:\n")
	if own != "55 10\n" {
		t.Errorf("the program printed %q", own)
	}

	source, err := os.ReadFile(filepath.Join(testbed.Root, "testdata/bench/tiny/main.go"))
	if err != nil {
		t.Fatal(err)
	}
	want, got := map[string]string{}, map[string]string{}
	for i, line := range strings.Split(string(source), "\n") {
		if _, calls, found := strings.Cut(line, "// calls: "); found {
			want[fmt.Sprint("latecc/testdata/bench/tiny/main.go:", i+1)] = calls
		}
	}
	for line := range strings.Lines(totals) {
		fields := strings.Fields(line)
		got[fields[0]] = fields[1]
	}
	if len(want) == 0 || !maps.Equal(got, want) {
		t.Errorf("counted %v, want %v", got, want)
	}
}

func TestEveryMicroLoopDoesItsWork(t *testing.T) {
	binary := testbed.Build(t, "./testdata/bench/micro")
	for _, loop := range []string{"cgo", "pull", "pingpong", "spawn"} {
		if got := testbed.Succeed(t, exec.Command(binary, loop, "100")).Stdout; got != "5050\n" {
			t.Errorf("%s printed %q", loop, got)
		}
	}
}

// pprof writes its file only if the service ends by returning from main.
func TestAKernelAndAServiceAreMeasured(t *testing.T) {
	result := testbed.Run(t, testbed.Dev(t, "bench", "-only=towers,server,auto,pprof,flight", "-budget=1ms", "time"))
	tables := result.Stdout
	// So short a run may miss a target or meet it.
	if missed := strings.Count(tables, "**missed**"); result.Status != min(missed, 1) || strings.Count(result.Stderr, "missed a target") != missed {
		t.Errorf("%d targets were missed, and the status is %d:\n%s", missed, result.Status, result.Stderr)
	}
	for what, pattern := range map[string]string{
		"the kernel's estimate and its parts":  `\| towers +\| \S+ +(\| [\d.]+ +){5}`,
		"the service's estimate and its parts": `\| server +\| \S+ +(\| [\d.]+ +){5}`,
		"the service's CPU for each request":   `\| server +\| [\d.]+ µs +(\| [\d.]+±[\d.]+ +){3}`,
		"the service's p99":                    `\| server +\| [\d.]+ ms +(\| [\d.]+±[\d.]+ +){3}`,
	} {
		if !regexp.MustCompile(pattern).MatchString(tables) {
			t.Errorf("%s is not in:\n%s", what, tables)
		}
	}
}
