package views

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

func exported(t *testing.T, name string, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	latecc(t, append([]string{"export", "-o", file}, args...)...)
	return file
}

func goCommand(t *testing.T, args ...string) testbed.Result {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = testbed.Root
	return testbed.Succeed(t, cmd)
}

// pprofTop returns each function's flat and cumulative value, as go tool pprof sees them.
func pprofTop(t *testing.T, args ...string) map[string][2]int64 {
	t.Helper()
	output := goCommand(t, append([]string{"tool", "pprof", "-top", "-nodefraction=0"}, args...)...).Stdout
	_, rows, _ := strings.Cut(output, "cum%\n")
	top := map[string][2]int64{}
	for row := range strings.Lines(rows) {
		fields := strings.Fields(row)
		flat, err1 := strconv.ParseInt(strings.TrimSuffix(fields[0], "ns"), 10, 64)
		cum, err2 := strconv.ParseInt(strings.TrimSuffix(fields[3], "ns"), 10, 64)
		if err1 != nil || err2 != nil {
			t.Fatalf("cannot read %q", row)
		}
		name, _, _ := strings.Cut(strings.Join(fields[5:], " "), " (") // pprof marks inlined functions
		top[name] = [2]int64{flat, cum}
	}
	return top
}

func TestPprofTotalsEqualTheReports(t *testing.T) {
	rec := recorded(t, "auto")
	file := exported(t, "cpu.pprof", rec)
	cpu, calls := pprofTop(t, "-unit=ns", file), pprofTop(t, "-sample_index=calls", file)
	r := testbed.ReportOf(t, rec)
	for _, f := range r.Functions {
		if got := cpu[f.Name]; max(got[0]-*f.SelfNS, *f.SelfNS-got[0]) > 1 || !near(got[1], *f.TotalNS) {
			t.Errorf("%s: pprof has %v, the report %d and %d", f.Name, got, *f.SelfNS, *f.TotalNS)
		}
		if want := int64(*cmp.Or(f.Calls, new(uint64))); calls[f.Name][0] != want {
			t.Errorf("%s: pprof has %d calls, the report %d", f.Name, calls[f.Name][0], want)
		}
	}
	if got := calls["main.leaf"][0]; got != 337 {
		t.Errorf("leaf has %d calls", got)
	}
	if waited := pprofTop(t, "-sample_index=wall", "-unit=ns", "-tagfocus=route=/locked", file)["main.handle"][1]; waited < 49e6 {
		t.Errorf("under its label, handle has a wall time of %d ns", waited)
	}
	wantText(t, goCommand(t, "tool", "pprof", "-top", file).Stdout, "main.mix (inline)")
}

func TestFoldedStacks(t *testing.T) {
	rec := recorded(t, "full")
	var sum int64
	cpu := latecc(t, "export", "-format=folded", "-o", "-", rec)
	for line := range strings.Lines(cpu) {
		value, err := strconv.ParseInt(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		sum += value
	}
	if r := testbed.ReportOf(t, rec); !near(sum, r.CPUNS-r.Overhead.TotalNS) {
		t.Errorf("the stacks hold %d of %d", sum, r.CPUNS-r.Overhead.TotalNS)
	}
	wantText(t, cpu, ";main.heavy;main.leaf;main.mix_[i] ")
	wantText(t, latecc(t, "export", "-format=folded", "-value=calls", "-o", "-", rec), ";main.heavy;main.leaf 307\n", ";main.light;main.leaf 20\n")
}

// go build -pgo would compile the runtime afresh for each profile, so this
// takes its two steps for package main alone.
func TestPGOInlinesHotCalls(t *testing.T) {
	const program = "./testdata/programs/hotcall"
	rec := t.TempDir()
	recordTo(t, rec, testbed.Build(t, program, testbed.Instrumented), "auto")
	prepared := filepath.Join(t.TempDir(), "prepared")
	goCommand(t, "tool", "preprofile", "-i", exported(t, "default.pgo", rec), "-o", prepared)

	plain := goCommand(t, "build", "-o", os.DevNull, "-gcflags=-m", program).Stderr
	guided := goCommand(t, "build", "-o", os.DevNull, "-gcflags=-m '-pgoprofile="+prepared+"'", program).Stderr
	if !strings.Contains(guided, "inlining call to inner") || !strings.Contains(guided, "inlining call to small") {
		t.Errorf("want inner inlined into small, and small still inlined:\n%s", guided)
	}
	for call, hot := range map[string]bool{"x = hot": true, "x = generic": true, "x := cold": false} {
		// Only main's own lines count: an instance's wrapper has a call of its own.
		inlined := func(output string) bool {
			for line := range strings.Lines(output) {
				if strings.Contains(line, "main.go:3") && strings.Contains(line, "inlining call to "+strings.Fields(call)[2]) {
					return true
				}
			}
			return false
		}
		if inlined(plain) || inlined(guided) != hot {
			t.Errorf("%s: inlined is %v in the plain build and %v with PGO:\n%s", call, inlined(plain), inlined(guided), guided)
		}
	}
}

func TestSuffixChoosesTheFormat(t *testing.T) {
	rec := recorded(t, "full")
	const gzipped = "\x1f\x8b"
	for name, want := range map[string]string{
		"x.json": `"traceEvents"`, "x.trace": `"traceEvents"`, "x.HTM": "<script", "x.collapsed": "main.main;", "x.pb.gz": gzipped, "cpu.1": gzipped, "cpu": gzipped,
	} {
		if text, _ := os.ReadFile(exported(t, name, rec)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %.40q", name, want, text)
		}
	}
	if text, _ := os.ReadFile(exported(t, "x.txt", "-format=pprof", rec)); !strings.HasPrefix(string(text), gzipped) {
		t.Errorf("-format did not win over the suffix: %.40q", text)
	}
	for _, suffix := range []string{".svg", ".txt", ".json.gz"} {
		refused(t, 2, "writes no "+suffix+" file", "export", "-o", filepath.Join(t.TempDir(), "x"+suffix), rec)
	}
	refused(t, 1, "latecc snapshot", "export", "-o", filepath.Join(t.TempDir(), "x.latecc"), rec)
}

func TestExportRefusesAndLosesNothing(t *testing.T) {
	rec, counted := recorded(t, "full"), recorded(t, "count")
	file := exported(t, "kept.folded", rec)
	refused(t, 1, "only counted", "export", "-format=pgo", "-o", file, counted)
	refused(t, 1, "only counted", "export", "-value=cpu", "-o", file, counted)
	if text, _ := os.ReadFile(file); !strings.Contains(string(text), "main.leaf") {
		t.Errorf("a failed export left %q", text)
	}
	refused(t, 1, "is a recording", "export", "-o", load(t, rec).Processes[0].Path, rec)
	refused(t, 1, "is a recording", "export", "-format=pprof", "-o", load(t, rec).Processes[0].Path, rec)
	refused(t, 2, "unknown format", "export", "-format=svg", "-o", file, rec)
	refused(t, 2, "with -o", "export", rec)
	refused(t, 2, "-value is for", "export", "-value=wall", "-o", file+".html", rec)
}
