package views

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/view/words"
	"latecc/cmd/suites/testbed"
)

var oldRecording = filepath.Join("..", "..", "..", "testdata", "recordings", "version2.latecc")

func TestWaitsByKindAndLine(t *testing.T) {
	rec := recorded(t, "auto")
	r := testbed.ReportOf(t, "-waits", rec)
	i := slices.IndexFunc(r.Waits, func(w model.WaitSite) bool { return w.Kind == "lock" && w.Function == "main.(*store).lookup" })
	if i < 0 {
		t.Fatalf("no wait for the lock in %+v", r.Waits)
	}
	lock := r.Waits[i]
	if lock.Line != lineOf(t, "the wait") || *lock.Count != 1 || lock.WallNS < 49e6 || lock.WallNS != *r.Function("main.handle").BlockedNS || lock.ErrorNS != 0 {
		t.Errorf("the wait is %+v", lock)
	}
	text := latecc(t, "report", "-waits", rec)
	wantText(t, text, "lock  main.go:"+strconv.Itoa(lock.Line), display.Duration(float64(lock.WallNS)))
	lostItsCore := slices.ContainsFunc(r.Functions, func(f model.Function) bool { return *f.OffCPUNS > 0 })
	if strings.Contains(text, "off the CPU") != lostItsCore {
		t.Errorf("a run with %d ns off the CPU says:\n%s", *r.OffCPUNS, text)
	}
	wantText(t, latecc(t, "report", "-waits", "-json", rec), `"woken_by": null`)

	for _, flag := range []string{"-filter=lookup", "-focus=handle", "-tagfocus=/locked"} {
		if waits := testbed.ReportOf(t, "-waits", flag, rec).Waits; waits[0].WallNS != lock.WallNS || slices.ContainsFunc(waits, func(w model.WaitSite) bool { return w.Kind == "sleep" }) {
			t.Errorf("%s leaves %+v", flag, waits)
		}
	}
	if waits := testbed.ReportOf(t, "-waits", "-pkg=main", "-n=2", rec).Waits; len(waits) != 2 || waits[0].WallNS < waits[1].WallNS || !strings.HasPrefix(waits[1].Function, "main.") {
		t.Errorf("-pkg and -n leave %+v", waits)
	}

	var blocked int64
	r = testbed.ReportOf(t, "-waits", "-focus=^main.main$", rec)
	for _, w := range r.Waits {
		if w.Kind != "runnable" && w.Kind != "syscall" && w.Kind != "gc" {
			blocked += w.WallNS
		}
	}
	if want := *r.Function("main.main").BlockedNS; !near(blocked, want) {
		t.Errorf("the waits below main hold %d ns, and the table %d", blocked, want)
	}
	refused(t, 1, "only counted", "report", "-waits", recorded(t, "count"))
	refused(t, 1, "older latecc", "report", "-waits", oldRecording)
	refused(t, 2, "different views", "report", "-waits", "-tree", rec)
	refused(t, 2, "different views", "report", "-wall", "-alloc", rec)
}

// treeWall sums the wall time of each function's outermost nodes, and checks their order.
func treeWall(t *testing.T, nodes []*model.TreeNode, above []string, sums map[string]int64) {
	if !slices.IsSortedFunc(nodes, func(a, b *model.TreeNode) int { return cmp.Compare(*b.WallNS, *a.WallNS) }) {
		t.Errorf("the callees of %v are not in order of wall time", above)
	}
	for _, n := range nodes {
		if !slices.Contains(above, n.Name) {
			sums[n.Name] += *n.WallNS
		}
		treeWall(t, n.Callees, append(above, n.Name), sums)
	}
}

func foldedWall(t *testing.T, args []string) map[string]int64 {
	sums := map[string]int64{}
	for line := range strings.Lines(latecc(t, append([]string{"export", "-format=folded", "-value=wall", "-o", "-"}, args...)...)) {
		end := strings.LastIndexByte(line, ' ')
		names := strings.Split(strings.ReplaceAll(line[:end], "_[i]", ""), ";")
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			sums[name] += testbed.Decode[int64](t, line[end:])
		}
	}
	return sums
}

func TestEveryViewHasTheTablesWallTime(t *testing.T) {
	for _, cut := range [][]string{nil, {"-focus=descend|handle"}, {"-tagfocus=/locked"}} {
		args := append(cut, recorded(t, "auto"))
		view := func(flag string) *testbed.Report {
			return testbed.ReportOf(t, append([]string{"-wall", flag}, args...)...)
		}
		r, tree, folded := view("-tree"), map[string]int64{}, foldedWall(t, args)
		treeWall(t, r.Tree, nil, tree)
		exportedWall := pprofTop(t, "-sample_index=wall", "-unit=ns", exported(t, "wall.pprof", args...))
		for _, f := range r.Functions {
			if want := *f.WallNS; !near(tree[f.Name], want) || !near(folded[f.Name], want) || strings.HasPrefix(f.Name, "main.") && !near(exportedWall[f.Name][1], want) {
				t.Errorf("%v: %s has %d ns, but %d in the tree, %d folded and %d in pprof", cut, f.Name, want, tree[f.Name], folded[f.Name], exportedWall[f.Name][1])
			}
		}

		lookup := *r.Function("main.(*store).lookup").WallNS
		var lines int64
		for _, line := range view("-list=lookup").Listings[0].Lines {
			if lines += *line.WallNS; filepath.Base(line.File) != "main.go" || line.Line == lineOf(t, "the wait") && *line.WallNS < 49e6 {
				t.Errorf("%v: line %d of %s has %d ns", cut, line.Line, line.File, *line.WallNS)
			}
		}
		calls := view("-func=lookup")
		if !near(lines, lookup) || !near(*calls.Callers[0].WallNS, lookup) || !near(*calls.Edges[0].WallNS, lookup) || calls.Callees[0].Name != "sync.(*Mutex).Lock" {
			t.Errorf("%v: lookup has %d ns, its lines %d, and its neighbours are %+v and %+v", cut, lookup, lines, calls.Callers, calls.Callees)
		}

		var all, labelled int64
		for _, n := range r.Tree {
			all += *n.WallNS
		}
		for _, g := range view("-labels").Labels {
			labelled += *g.WallNS
		}
		packages := view("-packages").Packages
		if !near(labelled, all) || !slices.IsSortedFunc(packages, func(a, b model.Group) int { return cmp.Compare(*b.WallNS, *a.WallNS) }) {
			t.Errorf("%v: labels hold %d of %d ns, or packages are out of order", cut, labelled, all)
		}
		for flag, last := range map[string]string{"-tree": "main.(*store).lookup", "-func=lookup": "main.handle"} {
			if got := cells(t, latecc(t, append([]string{"report", "-wall", "-n=0", flag}, args...)...), last)[1]; got != display.Duration(float64(lookup)) {
				t.Errorf("%v: %s shows %s for %d ns", cut, flag, got, lookup)
			}
		}
	}
}

func TestUnknownWallTimeIsNull(t *testing.T) {
	root := testbed.ReportOf(t, "-wall", "-tree", oldRecording).Tree[0]
	if root.Name != "runtime.main" || root.WallNS != nil || root.Callees[0].WallNS == nil {
		t.Errorf("only a function that was always timed has an old wall time: %+v", root)
	}
	for _, line := range testbed.ReportOf(t, "-wall", "-list=main.main", oldRecording).Listings[0].Lines {
		if line.WallNS != nil {
			t.Errorf("an old recording has wall time on line %d", line.Line)
		}
	}
	for _, rec := range []string{oldRecording, recorded(t, "count")} {
		if g := testbed.ReportOf(t, "-wall", "-packages", rec).Packages[0]; g.WallNS != nil {
			t.Errorf("%s has wall time for %s", rec, g.Name)
		}
	}
}

func TestMeanAndTheHintToTime(t *testing.T) {
	rec := recorded(t, "auto")
	leaf := testbed.ReportOf(t, rec).Function("main.leaf")
	if !near(*leaf.MeanNS*337, *leaf.TotalNS) {
		t.Errorf("337 calls with a mean of %d ns took %d", *leaf.MeanNS, *leaf.TotalNS)
	}
	cmd := exec.Command(testbed.Latecc, "report", "-pkg=main", rec)
	cmd.Env = append(os.Environ(), "COLUMNS=80")
	wantText(t, testbed.Succeed(t, cmd).Stdout, " mean ", " p50 ", " p99 ", display.Duration(float64(*leaf.MeanNS)), "\n"+words.TimeHint+"\n")
	if text := latecc(t, "report", "-filter=main.heavy", rec); strings.Contains(text, "-time") {
		t.Errorf("a table with all percentiles has the hint:\n%s", text)
	}
}

func TestRunTimesNamedFunctions(t *testing.T) {
	t.Setenv("LATECC_OUT", t.TempDir())
	t.Chdir(testbed.Root)
	text := latecc(t, "run", "-json", "-time=main.l*,main.mix,main.laef", viewsProgram)
	wantText(t, text, "cannot time main.mix: it ran only inlined", "did you mean main.leaf?")
	if leaf := testbed.ReportOf(t).Function("main.leaf"); *leaf.TimedCalls != 337 || leaf.P99NS == nil {
		t.Errorf("leaf is %+v", leaf)
	}
	refused(t, 2, "count mode", "run", "-mode=count", "-time=main.leaf", viewsProgram)
	refused(t, 2, "name functions", "run", "-time=", viewsProgram)
	refused(t, 2, "needs -for", "report", "-time=main.leaf")
	refused(t, 2, "needs -for", "export", "-o", "-", "-time=main.leaf")
}

func TestListingFollowsLineDirectives(t *testing.T) {
	p := load(t, recorded(t, "auto"))
	f := p.Function("main.(*store).lookup")
	for _, s := range p.Stacks {
		if s.Function == f && s.Line == lineOf(t, "the wait") {
			s.File, s.Line = "grammar.y", 7
		}
	}
	lines := model.NewLister(p).Listing(f).Lines
	if last := lines[len(lines)-1]; last.File != "grammar.y" || last.Line != 7 || last.Text != nil || *last.WallNS < 49e6 {
		t.Errorf("the last line is %+v", last)
	}
}
