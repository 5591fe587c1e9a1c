package compare

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"latecc/cmd/suites/testbed"
)

type line struct {
	function string
	number   int64
}

type amount struct{ bytes, objects float64 }

// allocationsByLine reads a pprof file, for the functions of package main.
func allocationsByLine(t *testing.T, file string) map[line]amount {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	column := func(name string) int {
		return slices.IndexFunc(p.SampleType, func(v *profile.ValueType) bool { return v.Type == name })
	}
	bytes, objects := column("alloc_space"), column("alloc_objects")
	lines := map[line]amount{}
	for _, sample := range p.Sample {
		if top := sample.Location[0].Line[0]; strings.HasPrefix(top.Function.Name, "main.") && sample.Value[bytes] > 0 {
			at := line{top.Function.Name, top.Line}
			lines[at] = amount{lines[at].bytes + float64(sample.Value[bytes]), lines[at].objects + float64(sample.Value[objects])}
		}
	}
	return lines
}

// Both take the same samples, so only rounding may differ.
func TestAllocationsAgreeWithGosHeapProfile(t *testing.T) {
	own, exported := filepath.Join(t.TempDir(), "heap.pprof"), filepath.Join(t.TempDir(), "latecc.pprof")
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/allocating", testbed.Instrumented), "auto", own)
	// Go also takes each P's first allocation for a sample, and so is half a megabyte too high if main moves.
	cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
	testbed.Succeed(t, cmd)
	testbed.Succeed(t, exec.Command(testbed.Latecc, "export", "-format=pprof", "-o", exported, folder))
	want, got := allocationsByLine(t, own), allocationsByLine(t, exported)
	if len(want) < 5 {
		t.Fatalf("Go's profile has too few lines: %v", want)
	}
	agree := func(a, b amount) bool {
		return math.Abs(a.bytes-b.bytes) <= b.bytes/1000 && math.Abs(a.objects-b.objects) <= b.objects/1000+2
	}
	byFunction := map[string]amount{}
	for at, sum := range want {
		if !agree(got[at], sum) {
			t.Errorf("%v: exported %v, and Go's profile has %v", at, got[at], sum)
		}
		byFunction[at.function] = amount{byFunction[at.function].bytes + sum.bytes, byFunction[at.function].objects + sum.objects}
	}
	report := testbed.ReportOf(t, folder)
	for name, sum := range byFunction {
		if f := report.Function(name); !agree(amount{float64(*f.AllocBytes), float64(*f.AllocObjects)}, sum) {
			t.Errorf("%s: reported %d bytes in %d objects, and Go's profile has %v", name, *f.AllocBytes, *f.AllocObjects, sum)
		}
	}
}

func TestAllocationsWithoutHeapSamplesAreUnknown(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/allocating", testbed.Instrumented), "auto", filepath.Join(t.TempDir(), "heap.pprof"))
	cmd.Env = append(cmd.Env, "GODEBUG=memprofilerate=0")
	testbed.Succeed(t, cmd)
	report := testbed.ReportOf(t, folder)
	if f := report.Function("main.large"); f.AllocBytes != nil || f.TotalAllocObjects != nil || !strings.Contains(strings.Join(report.Warnings, ""), "no heap samples") {
		t.Errorf("%+v, with the warnings %q", f, report.Warnings)
	}
}
