package views

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/lab/overhead"
	"latecc/cmd/suites/testbed"
)

// The views program calls leaf this often from each caller.
var leafCalls = map[string]int64{"main.heavy": 307, "main.light": 20, "main.descend": 10}

func TestTableHasCountsAndMarksInlining(t *testing.T) {
	text := latecc(t, "report", "-n=0", recorded(t, "full"))
	for name, calls := range map[string]string{"main.leaf": "337", "main.descend": "10", "main.mix (inlined)": "-"} {
		if got := cells(t, text, name)[0]; got != calls {
			t.Errorf("%s has calls %s, want %s", name, got, calls)
		}
	}
	wantText(t, latecc(t, "report", "-n=2", recorded(t, "full")), "full mode", "Probes cost", "more; -n=0 shows all")
	wantText(t, latecc(t, "report", recorded(t, "count")), "Calls were only counted", "337  main.leaf")
}

func TestEveryViewFitsTheScreen(t *testing.T) {
	for _, view := range []string{"-n=0", "-tree", "-wall", "-alloc", "-packages", "-labels", "-func=leaf", "-slowest=handle", "-list=main",
		"-waits", "-wall -tree", "-wall -list=main", "-wall -func=leaf", "-wall -packages"} {
		cmd := exec.Command(testbed.Latecc, strings.Fields("report "+view+" "+recorded(t, "full"))...)
		cmd.Env = append(os.Environ(), "COLUMNS=72")
		for line := range strings.Lines(testbed.Succeed(t, cmd).Stdout) {
			// A command is never broken, so that it can be pasted.
			if utf8.RuneCountInString(line) > 73 && !strings.HasPrefix(line, "      latecc report ") || strings.Contains(line, "\x1b") {
				t.Errorf("%s writes %q", view, line)
			}
		}
	}
}

func TestAnEmptyColumnGivesWayFirst(t *testing.T) {
	cmd := exec.Command(testbed.Latecc, "report", "-filter=main.mix", recorded(t, "full"))
	cmd.Env = append(os.Environ(), "COLUMNS=64")
	if text := testbed.Succeed(t, cmd).Stdout; !regexp.MustCompile(`self% +± +total +total% +function\n`).MatchString(text) {
		t.Errorf("an inlined function has no latency, and the table is:\n%s", text)
	}
}

func TestJSONAddsUpAndHasNullForUnknown(t *testing.T) {
	full := testbed.ReportOf(t, recorded(t, "full"))
	sum := full.Overhead.TotalNS
	for _, f := range full.Functions {
		if sum += *f.SelfNS; *f.SelfNS > *f.TotalNS {
			t.Errorf("%s has more self than total", f.Name)
		}
	}
	if !near(sum, full.CPUNS) {
		t.Errorf("functions and overhead add up to %d, of %d", sum, full.CPUNS)
	}
	if mix := full.Function("main.mix"); mix.Calls != nil || mix.P50NS != nil || mix.Inlined != "always" {
		t.Errorf("an inlined function is %+v", mix)
	}
	// Only samples can split leaf's time between its own code and mix.
	if margin := *full.Function("main.leaf").SelfErrorNS; margin <= 0 {
		t.Errorf("an estimate has an error of %d ns", margin)
	}
	if leaf := testbed.ReportOf(t, recorded(t, "count")).Function("main.leaf"); *leaf.Calls != 337 || leaf.SelfNS != nil || leaf.WallNS != nil {
		t.Errorf("in count mode leaf is %+v", leaf)
	}
}

func TestSorting(t *testing.T) {
	or0 := func(ns *int64) int64 { return *cmp.Or(ns, new(int64)) }
	for key, value := range map[string]func(model.Function) int64{
		"self":    func(f model.Function) int64 { return *f.SelfNS },
		"total":   func(f model.Function) int64 { return *f.TotalNS },
		"calls":   func(f model.Function) int64 { return int64(*cmp.Or(f.Calls, new(uint64))) },
		"wall":    func(f model.Function) int64 { return or0(f.WallNS) },
		"blocked": func(f model.Function) int64 { return or0(f.BlockedNS) },
		"p99":     func(f model.Function) int64 { return or0(f.P99NS) },
		"max":     func(f model.Function) int64 { return or0(f.MaxNS) },
		"bytes":   func(f model.Function) int64 { return *f.AllocBytes },
	} {
		rows := testbed.ReportOf(t, "-sort="+key, "-n=10", recorded(t, "full")).Functions
		if len(rows) != 10 || value(rows[0]) == 0 || !slices.IsSortedFunc(rows, func(a, b model.Function) int { return cmp.Compare(value(b), value(a)) }) {
			t.Errorf("-sort=%s gives %d rows, or another order", key, len(rows))
		}
	}
}

func TestCallersAndCallees(t *testing.T) {
	text := latecc(t, "report", "-func=leaf", recorded(t, "full"))
	edges := testbed.ReportOf(t, "-func=leaf", recorded(t, "full")).Edges
	for caller, calls := range leafCalls {
		if got := cells(t, text, caller)[0]; got != strconv.FormatInt(calls, 10) {
			t.Errorf("%s made %s calls, want %d", caller, got, calls)
		}
		if !slices.ContainsFunc(edges, func(e model.Edge) bool { return e.Caller == caller && e.Calls == calls && e.Exact }) {
			t.Errorf("no exact edge from %s in %+v", caller, edges)
		}
	}
	wantText(t, text, "main.mix (inlined call)")
	var fromCallers int64
	for _, e := range edges {
		if e.Callee == "main.leaf" {
			fromCallers += e.TotalNS
		}
	}
	if total := *testbed.ReportOf(t, recorded(t, "full")).Function("main.leaf").TotalNS; !near(fromCallers, total) {
		t.Errorf("the edges to leaf hold %d of its %d ns", fromCallers, total)
	}
}

func TestTreeAddsUp(t *testing.T) {
	r := testbed.ReportOf(t, "-tree", recorded(t, "full"))
	found := map[string]int64{}
	var sum func(parent string, nodes []*model.TreeNode) int64
	sum = func(parent string, nodes []*model.TreeNode) (total int64) {
		for _, n := range nodes {
			if below := sum(n.Name, n.Callees); !near(n.SelfNS+below, n.TotalNS) {
				t.Errorf("%s: self %d and callees %d, but total %d", n.Name, n.SelfNS, below, n.TotalNS)
			}
			if total += n.TotalNS; n.Name == "main.leaf" && n.Calls != nil {
				found[parent] += *n.Calls
			}
		}
		return total
	}
	if total := sum("", r.Tree); !near(total, r.CPUNS-r.Overhead.TotalNS) {
		t.Errorf("the tree holds %d of %d", total, r.CPUNS-r.Overhead.TotalNS)
	}
	for caller, calls := range leafCalls {
		if found[caller] != calls {
			t.Errorf("under %s leaf has %d calls, want %d", caller, found[caller], calls)
		}
	}
	wantText(t, latecc(t, "report", "-tree", "-filter=heavy", recorded(t, "full")), "%  main.heavy\n", "%   main.leaf\n", "%    main.mix (inlined)\n")
}

func TestFilters(t *testing.T) {
	rec := recorded(t, "full")
	for flags, calls := range map[string]uint64{
		"-focus=heavy": 307, "-ignore=heavy": 30, "-focus=serve -ignore=heavy": 20, "-tagfocus=route=/light": 20,
		"-tagfocus=heavy|light": 327, "-tagignore=route=.": 10, "-tagfocus=route=^/ -tagfocus=route:/l": 20,
	} {
		if got := testbed.ReportOf(t, append(strings.Fields(flags), rec)...).Calls("main.leaf"); got != calls {
			t.Errorf("%s leaves leaf %d calls, want %d", flags, got, calls)
		}
	}
	self := func(args ...string) int64 {
		return *testbed.ReportOf(t, append(args, rec)...).Function("main.leaf").TotalNS
	}
	if in, out, all := self("-focus=light"), self("-ignore=light"), self(); !near(in+out, all) {
		t.Errorf("focus %d and ignore %d do not make %d", in, out, all)
	}
	if testbed.ReportOf(t, "-focus=main.(*store).lookup", rec).Calls("main.(*store).lookup") != 1 {
		t.Error("a pasted method name does not work as a pattern")
	}
	chosen := testbed.ReportOf(t, "-pkg=runtime/pprof,syn...", rec)
	if chosen.Find("runtime/pprof.Do") == nil || chosen.Find("sync.(*Mutex).Lock") == nil {
		t.Error("-pkg leaves out a package that it names")
	}
	for _, f := range chosen.Functions {
		if !strings.HasPrefix(f.Name, "runtime/pprof.") && !strings.HasPrefix(f.Name, "sync") {
			t.Errorf("-pkg lists %s", f.Name)
		}
	}
}

func TestGroupsAddUp(t *testing.T) {
	rec := recorded(t, "full")
	r := testbed.ReportOf(t, "-packages", rec)
	var byPackage, byLabel, mainCalls int64
	for _, f := range testbed.ReportOf(t, "-pkg=main", rec).Functions {
		mainCalls += int64(*cmp.Or(f.Calls, new(uint64)))
	}
	for _, g := range r.Packages {
		if byPackage += *g.SelfNS; g.Name == "main" && *g.Calls != mainCalls {
			t.Errorf("package main has %d calls, and its functions %d", *g.Calls, mainCalls)
		}
	}
	labels := testbed.ReportOf(t, "-labels", rec).Labels
	for _, g := range labels {
		byLabel += *g.TotalNS
	}
	if want := r.CPUNS - r.Overhead.TotalNS; !near(byPackage, want) || !near(byLabel, want) || len(labels) != 4 {
		t.Errorf("packages hold %d and %d labels %d, of %d", byPackage, len(labels), byLabel, want)
	}
}

func TestSlowestNamesTheWait(t *testing.T) {
	rec := recorded(t, "auto")
	calls := testbed.ReportOf(t, "-slowest=handle", rec).Slowest
	if len(calls) != 1 || calls[0].LongestWait == nil {
		t.Fatalf("got %+v", calls)
	}
	call, wait := calls[0], calls[0].LongestWait
	if wait.In != "sync.(*Mutex).Lock" || wait.Caller.Function != "main.(*store).lookup" || wait.Caller.Line != lineOf(t, "the wait") {
		t.Errorf("it waited in %s, called by %s", wait.In, wait.Caller)
	}
	if least := int64(49 * time.Millisecond); wait.WallNS < least || call.BlockedNS < least || call.WallNS < call.BlockedNS {
		t.Errorf("wall %d, blocked %d, longest wait %d", call.WallNS, call.BlockedNS, wait.WallNS)
	}
	wantText(t, latecc(t, "report", "-slowest=handle", "-tagfocus=/locked", rec),
		"route=/locked", "in sync.(*Mutex).Lock", "called by main.(*store).lookup at ", "s in main.(*store).lookup\n", "main.serve at ")

	// The closure in serve runs once for each of three routes.
	const routed = "-slowest=main.serve.func1"
	if calls := testbed.ReportOf(t, routed, "-tagfocus=/light", recorded(t, "full")).Slowest; len(calls) != 1 || calls[0].Labels["route"] != "/light" {
		t.Errorf("-tagfocus leaves %+v", calls)
	}
	if calls := testbed.ReportOf(t, routed, "-n=2", recorded(t, "full")).Slowest; len(calls) != 2 {
		t.Errorf("-n=2 leaves %d calls", len(calls))
	}
	wantText(t, latecc(t, "report", "-slowest=mix", rec), "ran only inlined")
}

func TestListAnnotatesLines(t *testing.T) {
	rec := recorded(t, "full")
	text := latecc(t, "report", "-list=main.(heavy|descend)$", rec)
	for comment, calls := range map[string]string{"// 300 calls": "300", "// 7 calls": "7", "// recursion": "9"} {
		if got := cells(t, text, comment)[0]; got != calls {
			t.Errorf("the line with %q made %s calls", comment, got)
		}
	}
	if strings.Contains(text, "func light") {
		t.Errorf("a listing runs into the next function:\n%s", text)
	}
	r := testbed.ReportOf(t, "-list=^main", rec)
	allocating := 0
	for _, listing := range r.Listings {
		f, self := r.Function(listing.Function), int64(0)
		for _, line := range listing.Lines {
			if self += line.SelfNS; line.TotalNS > *f.TotalNS+1 {
				t.Errorf("%s:%d has more than its function's total", f.Name, line.Line)
			}
			if line.Line != lineOf(t, "64 MiB") {
				continue
			}
			if allocating++; !about64MiB(*line.AllocBytes) {
				t.Errorf("the line that allocates 64 MiB has %d bytes", *line.AllocBytes)
			}
		}
		if !near(self, *f.SelfNS) {
			t.Errorf("the lines of %s hold %d of %d", f.Name, self, *f.SelfNS)
		}
	}
	if allocating != 1 {
		t.Errorf("the line that allocates is %d times in %d listings", allocating, len(r.Listings))
	}
}

// about64MiB allows for the heap's sampling.
func about64MiB(bytes int64) bool { return 50<<20 <= bytes && bytes <= 70<<20 }

func TestAllocationsHaveSelfAndTotal(t *testing.T) {
	rec := recorded(t, "full")
	r := testbed.ReportOf(t, "-alloc", rec)
	if top, caller := r.Functions[0], r.Function("main.serve"); top.Name != "main.light" || !about64MiB(*top.AllocBytes) ||
		*caller.AllocBytes > 4<<20 || *caller.TotalAllocBytes < *top.AllocBytes {
		t.Errorf("%s is first with %d bytes; serve has %d, and %d in total", top.Name, *top.AllocBytes, *caller.AllocBytes, *caller.TotalAllocBytes)
	}
	if got, want := strings.TrimPrefix(cells(t, latecc(t, "report", "-alloc", rec), "main.light")[1], "~"), display.Bytes(float64(*r.Function("main.light").AllocBytes)); got != want {
		t.Errorf("the table has %s, and the JSON %s", got, want)
	}
}

func TestWallTimeSplitsIntoRunningAndWaiting(t *testing.T) {
	rec := recorded(t, "full")
	r := testbed.ReportOf(t, "-wall", rec)
	if heavy := r.Function("main.heavy"); *heavy.RunningNS < *heavy.TotalNS*9/10 || *heavy.RunningNS > *heavy.WallNS {
		t.Errorf("heavy ran for %d of %d ns, with %d of CPU", *heavy.RunningNS, *heavy.WallNS, *heavy.TotalNS)
	}
	blocked := *r.Function("main.handle").BlockedNS
	if got := cells(t, latecc(t, "report", "-wall", "-n=0", rec), "main.handle")[7]; blocked < 49e6 || strings.TrimPrefix(got, "~") != display.Duration(float64(blocked)) {
		t.Errorf("handle waits for 50 ms; the table has %s, and the JSON %d ns", got, blocked)
	}
}

func TestListReadsOnlyGoSource(t *testing.T) {
	p, dir := load(t, recorded(t, "full")), t.TempDir()
	t.Chdir(testbed.Root)
	notes := filepath.Join(dir, "notes.txt")
	for _, err := range []error{
		os.WriteFile(notes, []byte(strings.Repeat("private\n", 100)), 0o666),
		os.Symlink(notes, filepath.Join(dir, "link.go")), os.Mkdir(filepath.Join(dir, "folder.go"), 0o777),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	f := p.Function("main.heavy")
	for file, readable := range map[string]bool{
		notes: false, filepath.Join(dir, "link.go"): false, filepath.Join(dir, "folder.go"): false, "latecc/../../x.go": false,
		// As -trimpath spells the main module, GOROOT and a dependency.
		"latecc/testdata/programs/views/main.go": true, "sync/mutex.go": true, "github.com/agnivade/levenshtein@v1.2.2/levenshtein.go": true,
	} {
		f.File = file
		for _, s := range p.Stacks {
			if s.Function == f {
				s.File = file
			}
		}
		listing := model.NewLister(p).Listing(f)
		if read := slices.ContainsFunc(listing.Lines, func(l model.Line) bool { return l.Text != nil }); read != readable || !read && listing.Note == "" {
			t.Errorf("%s: read is %v, with the note %q", file, read, listing.Note)
		}
	}
}

func TestWrongCallsSayWhy(t *testing.T) {
	rec := recorded(t, "full")
	refused(t, 1, "did you mean main.descend?", "report", "-func=decsend", rec)
	refused(t, 1, "did you mean main.handle?", "report", "-slowest=handel", rec)
	refused(t, 1, "did you mean main.heavy?", "report", "-list=heavey", rec)
	refused(t, 1, "did you mean main.heavy?", "report", "-focus=heavey", rec)
	refused(t, 1, "functions match", "report", "-func=^main.l", rec)
	refused(t, 1, "route=/heavy, route=/light", "report", "-tagfocus=tenant=a", rec)
	refused(t, 1, "-packages lists", "report", "-pkg=net/http", rec)
	refused(t, 1, "only counted", "report", "-focus=heavy", recorded(t, "count"))
	refused(t, 2, "different views", "report", "-tree", "-list=x", rec)
	refused(t, 2, "cannot sort by", "report", "-sort=speed", rec)
	refused(t, 2, "error parsing regexp", "report", "-focus=(", rec)
	refused(t, 2, "no import path", "report", "-pkg=./...", rec)
}

func TestReportShowsTheMeasuredOverhead(t *testing.T) {
	rec := t.TempDir()
	recorded(t, "full") // for the binary
	recordTo(t, rec, filepath.Join(testbed.Shared, "views"), "auto")
	if testbed.ReportOf(t, rec).Overhead.Measured != nil {
		t.Fatal("an overhead that nobody measured is not null")
	}
	ratio := stats.Ratio{Ratio: 1.25, Lo: 1.2, Hi: 1.3}
	result := overhead.Result{
		BuildID: load(t, rec).Processes[0].BuildID,
		Modes:   []overhead.Mode{{Mode: "auto", Cost: overhead.Cost{CPU: overhead.Change{Ratio: ratio}}}},
	}
	if err := result.Save(rec); err != nil {
		t.Fatal(err)
	}
	if got := testbed.ReportOf(t, rec).Overhead.Measured; got == nil || got.CPU != ratio {
		t.Errorf("the report has %+v", got)
	}
	wantText(t, latecc(t, "report", rec), result.Summary())
	wantText(t, latecc(t, "export", "-format=html", "-o", "-", rec), result.Summary())
}
