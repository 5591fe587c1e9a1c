package blocks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/build/overlay"
	"latecc/cmd/suites/testbed"
)

const randomflow = "./testdata/programs/randomflow"

func (p *program) build(t *testing.T, flags ...string) string {
	dir, files := t.TempDir(), overlay.Files{}
	for _, name := range []string{"bare", "tallied"} {
		generated := filepath.Join(dir, name+".go")
		files[generatedFile(name)] = generated
		if err := os.WriteFile(generated, []byte(p.text(name, name == "tallied")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	list := filepath.Join(dir, "overlay.json")
	if err := files.Write(list); err != nil {
		t.Fatal(err)
	}
	return build(t, randomflow, append(flags, "-overlay="+list)...)
}

func generatedFile(name string) string { return filepath.Join(testbed.Root, randomflow, name+".go") }

// A score says how many of the figures that were due are known, and how many of those exact.
type score struct{ due, known, exact int }

// check runs the program to an ending, and compares.
func (p *program) check(t *testing.T, binary, mode, ending string) (r *testbed.Report, scores map[string]*score) {
	cmd, folder := recorder(t, binary, mode, ending)
	cmd.Env = append(cmd.Env, "GOMAXPROCS=8", "GOGC=5")
	result := testbed.Run(t, cmd)
	if want := map[string]int{"exit": 3, "crash": 2, "term": -1, "kill": -1}[ending]; result.Status != want {
		t.Fatalf("status %d, want %d\n%s", result.Status, want, result.Stderr)
	}
	t.Logf("%s mode, ending by %s", mode, ending)
	return p.compare(t, result.Stdout, folder)
}

// compare holds a run's report against the counts that the program printed.
func (p *program) compare(t *testing.T, output, folder string) (r *testbed.Report, scores map[string]*score) {
	told := testbed.Told(t, output)
	r = testbed.ReportOf(t, "-list=^main[.](bare|tallied)[0-9]+$", folder)
	lines, scores := linesOf(r), map[string]*score{}
	for _, name := range []string{"bare", "tallied"} {
		s := &score{}
		scores[name] = s
		compare := func(what string, line, tallied int, got *uint64, margin uint64) {
			want := uint64(told[strconv.Itoa(tallied)])
			if got != nil && max(*got, want)-min(*got, want) > margin {
				t.Errorf("%s.go:%d: %s is %d±%d, and the program counted %d:\n%s", name, line, what, *got, margin, want, p.lines[line-header-1])
			}
			if s.due += min(int(want), 1); got != nil && want > 0 {
				s.known, s.exact = s.known+1, s.exact+1-min(int(margin), 1)
			}
		}
		for i, text := range p.lines {
			at := header + i + 1
			listed := lines[place{generatedFile(name), at}]
			if !strings.Contains(text, "@") {
				continue
			} else if len(listed) == 0 || listed[0].Count == nil {
				compare("the count", at, at, nil, 0)
				continue
			}
			line := listed[0]
			compare("the count", at, at, line.Count, *line.CountError)
			if first := p.loops[at]; first != 0 && *line.CountError == 0 {
				compare("the number of iterations", at, first, line.Iterations, 0)
			}
			for _, branch := range line.Branches {
				if branch.Line == p.ifs[at] && branch.Line != 0 && *line.CountError == 0 {
					compare("the branch's count", at, branch.Line, branch.Count, 0)
				}
			}
		}
		for at, first := range p.functions {
			if f := r.Find("main." + strings.ReplaceAll(p.names[at], "$", name)); f != nil && f.InlinedCalls != nil {
				compare("the sum of calls and inlined calls", at, first, new(*cmp.Or(f.Calls, new(uint64))+*f.InlinedCalls), *f.InlinedCallsError)
			}
		}
		t.Logf("%s: %d of %d figures are known, and %d exact", name, s.known, s.due, s.exact)
	}
	return r, scores
}

func requireExact(t *testing.T, scores map[string]*score) {
	t.Helper()
	// Where each statement has a side effect, no branch can be merged away.
	for name, least := range map[string]int{"tallied": 99, "bare": 70} {
		if s := scores[name]; s.due < 300 || s.exact != s.known || s.known < s.due*least/100 {
			t.Errorf("%s: too few exact figures: %+v", name, *s)
		}
	}
}

func TestRandomControlFlow(t *testing.T) {
	seeds, _ := strconv.Atoi(cmp.Or(os.Getenv("LATECC_TEST_SEEDS"), "2"))
	for seed := range seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			p := generate(uint64(seed), 25)
			_, scores := p.check(t, p.build(t, withBlocks), []string{"count", "auto", "full"}[seed%3], "return")
			requireExact(t, scores)
		})
	}
}

func TestAPortableBuild(t *testing.T) {
	leaveToMakeBlocks(t)
	p := generate(0, 25)
	binary := p.build(t, withBlocks+" -portable")
	_, scores := p.check(t, binary, "auto", "return")
	requireExact(t, scores)
	requireSameCode(t, p.build(t), binary)
}

func TestCountsHoldHoweverTheProcessEnds(t *testing.T) {
	p := generate(1000, 25)
	binary := p.build(t, withBlocks)
	for _, ending := range []string{"exit", "crash"} {
		_, scores := p.check(t, binary, "full", ending)
		requireExact(t, scores)
	}
	// The signal can come while the goroutine that sent it still runs.
	if _, scores := p.check(t, binary, "auto", "term"); scores["tallied"].exact != scores["tallied"].known {
		t.Errorf("SIGTERM left blocked goroutines uncertain: %+v", *scores["tallied"])
	}
	r, scores := p.check(t, binary, "count", "kill")
	requireUncertain(t, r, scores)
}

func requireUncertain(t *testing.T, r *testbed.Report, scores map[string]*score) {
	t.Helper()
	if s := scores["bare"]; s.exact == 0 || s.exact == s.known {
		t.Errorf("the functions with open calls and only those must be uncertain: %+v", *s)
	}
	if !slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "under way at an unknown line") }) {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}

func TestOtherWaysToCompile(t *testing.T) {
	leaveToMakeBlocks(t)
	for _, flag := range []string{"-gcflags=-N -l", "-gcflags=-l=4", "-race", "-buildmode=pie"} {
		t.Run(flag, func(t *testing.T) {
			if emulated && flag == "-race" {
				return
			}
			p, flags := generate(2000, 25), []string{withBlocks, flag}
			if emulated && flag == "-buildmode=pie" {
				// From libc6-arm64-cross. qemu's -L would move the recording there too.
				flags = append(flags, "-ldflags=-I=/usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1")
			}
			_, scores := p.check(t, p.build(t, flags...), "auto", "return")
			requireExact(t, scores)
		})
	}
}
