package views

import (
	"cmp"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

// askPprof returns what go tool pprof says of a recording's export, with times in ns.
func askPprof(t *testing.T, rec string, flags ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cpu.pprof")
	latecc(t, "export", "-o", file, rec)
	args := slices.Concat([]string{"tool", "pprof", "-unit=ns", "-nodefraction=0", "-edgefraction=0"}, flags, []string{file})
	return testbed.Succeed(t, exec.Command("go", args...)).Stdout
}

// pprofName captures the name that ends a line of pprof's, without its note on inlining.
const pprofName = `(.*?)(?: \((?:partial-)?inline\))?$`

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the patterns match only digits
	return n
}

func TestTablesAreAsPprofs(t *testing.T) {
	rec := recorded(t, "auto")
	row := regexp.MustCompile(`(?m)^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +` + pprofName)
	for _, flags := range []string{
		"-top", "-top -cum", "-top -hide=^runtime", "-top -hide=mix|leaf -cum", "-top -show=^main", "-top -show=views/main.go -hide=heavy",
		"-top -focus=heavy -hide=heavy", "-top -lines", "-top -lines -cum -hide=mix",
	} {
		want := map[string][2]int64{}
		for _, m := range row.FindAllStringSubmatch(askPprof(t, rec, strings.Fields(flags)...), -1) {
			want[m[3]] = [2]int64{number(m[1]), number(m[2])}
		}
		rows, got := testbed.ReportOf(t, append(strings.Fields(flags), rec)...).Functions, map[string][2]int64{}
		starts := testbed.ReportOf(t, rec)
		for _, f := range rows {
			name := f.Name
			if strings.Contains(flags, "-lines") {
				// The export puts what has no line on the function's first.
				name = strings.TrimSuffix(name, fmt.Sprintf(" %s:%d", path.Base(f.File), f.Line))
				if line := cmp.Or(f.Line, starts.Function(name).Line); line > 0 {
					name = fmt.Sprintf("%s %s:%d", name, f.File, line)
				}
			}
			got[name] = [2]int64{got[name][0] + *f.SelfNS, got[name][1] + *f.TotalNS}
		}
		for _, table := range []map[string][2]int64{want, got} {
			for name := range table {
				if !near(got[name][0], want[name][0]) || !near(got[name][1], want[name][1]) {
					t.Errorf("%s: %s has a self and total of %d, and in pprof %d", flags, name, got[name], want[name])
				}
			}
		}
		key := func(f model.Function) int64 { return *f.SelfNS }
		if strings.Contains(flags, "-cum") {
			key = func(f model.Function) int64 { return *f.TotalNS }
		}
		if len(want) < 3 || !slices.IsSortedFunc(rows, func(a, b model.Function) int { return cmp.Compare(key(b), key(a)) }) {
			t.Errorf("%s: the rows are out of order, or pprof has only %d", flags, len(want))
		}
	}
}

func TestPeekIsAsPprofs(t *testing.T) {
	rec := recorded(t, "full")
	peeks := testbed.ReportOf(t, `-peek=main\.(leaf|heavy)$`, rec).Peek
	if len(peeks) != 2 {
		t.Fatalf("got %+v", peeks)
	}
	edge := regexp.MustCompile(`(?m)^ +(\d+)ns +\S+% \|   ` + pprofName)
	for _, peek := range peeks {
		above, below, _ := strings.Cut(askPprof(t, rec, "-peek=^"+peek.Function+"$"), "| "+peek.Function+"\n")
		for text, neighbours := range map[string][]model.Neighbour{above: peek.Callers, below: peek.Callees} {
			want := map[string]int64{}
			for _, m := range edge.FindAllStringSubmatch(text, -1) {
				want[m[2]] = number(m[1])
			}
			for _, n := range neighbours {
				want[n.Name] -= n.TotalNS
			}
			for name, difference := range want {
				if !near(difference, 0) {
					t.Errorf("between %s and %s pprof has %d ns more", peek.Function, name, difference)
				}
			}
			if len(want) == 0 {
				t.Errorf("%s lacks callers or callees", peek.Function)
			}
		}
	}
	wantText(t, latecc(t, "report", "-peek=leaf", rec), "main.leaf\ncalls 337, self ", "callers\n", "main.mix (inlined call)\n")
}

func TestPprofFlagsKeepWhatIsStillTrue(t *testing.T) {
	rec := recorded(t, "full")
	whole, hidden := testbed.ReportOf(t, rec).Function("main.leaf"), testbed.ReportOf(t, "-hide=mix|heavy", rec).Function("main.leaf")
	if *hidden.Calls != 337 || *hidden.P99NS != *whole.P99NS || !near(*hidden.MeanNS, *whole.MeanNS) {
		t.Errorf("hiding its neighbours changes %+v to %+v", whole, hidden)
	}
	if rows := testbed.ReportOf(t, "-nodecount=3", rec).Functions; len(rows) != 3 {
		t.Errorf("-nodecount=3 gives %d rows", len(rows))
	}
	if top := testbed.ReportOf(t, "-alloc", "-lines", rec).Functions[0]; top.Line != lineOf(t, "64 MiB") || top.Calls != nil {
		t.Errorf("the line that allocates most is %+v", top)
	}
	if top := testbed.ReportOf(t, "-alloc", "-cum", rec).Functions[0]; *top.TotalAllocBytes < *testbed.ReportOf(t, rec).Function("main.main").TotalAllocBytes {
		t.Errorf("with callees, %s allocates most", top.Name)
	}
	wantText(t, latecc(t, "report", "-show=leaf", rec), "of CPU has no frame left")
	refused(t, 1, "did you mean main.leaf?", "report", "-show=laef", rec)
	refused(t, 1, "did you mean main.leaf?", "report", "-peek=laef", rec)
	refused(t, 1, "every frame is hidden", "report", "-hide=.", rec)
	refused(t, 1, "only counted", "report", "-lines", recorded(t, "count"))
	refused(t, 2, "-http; latecc serve shows a page", "report", "-http=:0", rec)
	refused(t, 2, "-alloc_space; use -alloc", "report", "-alloc_space", rec)
	refused(t, 2, "different orders", "report", "-cum", "-sort=calls", rec)
	refused(t, 2, "-lines does not work with -list", "report", "-lines", "-list=leaf", rec)
}
