package blocks

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/cover"

	"latecc/cmd/suites/testbed"
)

// A subject is a run that does the same every time, and the packages whose counts are checked.
type subject struct {
	pkg      string
	args     []string
	packages []string
}

// subjects work on a file of Go source.
func subjects(source string) []subject {
	return []subject{
		{"cmd/gofmt", []string{"-l", source}, strings.Fields("go/ast go/parser go/printer go/scanner go/token go/doc/comment text/tabwriter")},
		{"latecc/testdata/programs/codecs", []string{source}, strings.Fields(`compress/flate compress/lzw encoding/base64 encoding/csv encoding/xml
			image/gif image/jpeg image/png index/suffixarray regexp regexp/syntax text/scanner text/template/parse`)},
	}
}

func (s subject) run(t *testing.T, flags ...string) (folder string) {
	cmd, folder := recorder(t, build(t, s.pkg, flags...), "count", s.args...)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	cmd.Env = slices.Concat(cmd.Env, steady, []string{"GOCOVERDIR=" + folder})
	testbed.Succeed(t, cmd)
	return folder
}

func (s subject) coverage(t *testing.T) []*cover.Profile {
	dir := s.run(t, "-covermode=atomic", "-coverpkg="+s.pkg+","+strings.Join(s.packages, ","))
	text := filepath.Join(dir, "cover.txt")
	testbed.Succeed(t, exec.Command("go", "tool", "covdata", "textfmt", "-pkg="+strings.Join(s.packages, ","), "-i", dir, "-o", text))
	profiles, err := cover.ParseProfiles(text)
	if err != nil {
		t.Fatal(err)
	}
	return profiles
}

// statementsIn returns the column of the first statement on each line that starts one.
func statementsIn(t *testing.T, name string) map[int]int {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	columns, unlike := map[int]int{}, []int{}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.FuncLit: // the line is also the closure's first
			unlike = append(unlike, positions.Position(n.Pos()).Line)
		case *ast.LabeledStmt: // coverage counts before the label of a loop, and so misses a goto
			unlike = append(unlike, positions.Position(n.Stmt.Pos()).Line)
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
		case ast.Stmt:
			if at := positions.Position(n.Pos()); columns[at.Line] == 0 {
				columns[at.Line] = at.Column
			}
		}
	}
	for _, line := range unlike {
		delete(columns, line)
	}
	return columns
}

func covered(p *cover.Profile, line, column int) (count uint64, found bool) {
	for _, b := range p.Blocks {
		if slices.Compare([]int{b.StartLine, b.StartCol}, []int{line, column}) <= 0 && slices.Compare([]int{line, column}, []int{b.EndLine, b.EndCol}) < 0 {
			count, found = uint64(b.Count), true
		}
	}
	return count, found
}

func TestLineCountsEqualThoseOfCoverage(t *testing.T) {
	leaveToMakeBlocks(t)
	for _, s := range subjects(testbed.Goroot(t, "src", "net", "http", "server.go")) {
		lines := linesOf(testbed.ReportOf(t, "-list=.", s.run(t, withBlocks)))
		var ran, equal int
		for _, p := range s.coverage(t) {
			file := testbed.Goroot(t, "src", p.FileName)
			for line, column := range statementsIn(t, file) {
				want, found := covered(p, line, column)
				got, margin, known := countOf(lines[place{file, line}])
				if found && known && (got != want || margin != 0) {
					t.Errorf("%s:%d ran %d±%d times, and coverage counts %d", file, line, got, margin, want)
				} else if want > 0 && known {
					equal++
				}
				if want > 0 {
					ran++
				}
			}
		}
		t.Logf("%s: %d of the %d lines that start a statement and ran have a count, equal to that of coverage", s.pkg, equal, ran)
		if ran < 1000 || equal < ran*85/100 {
			t.Errorf("%s: too few lines have a count", s.pkg)
		}
	}
}

// closureOfInlined matches the names that closures get when their maker is inlined.
var closureOfInlined = regexp.MustCompile(`\.func\d|-range\d|\.(go|defer)wrap\d`)

// keysCollided reports whether its seed made a sync.Map grow a level, which loads and stores more pointers.
func keysCollided(r *testbed.Report) bool {
	expand := r.Find("internal/sync.(*HashTrieMap[...]).expand")
	return expand != nil && expand.Calls != nil && *expand.Calls > 0
}

func TestInlinedCallsEqualThoseOfABuildWithoutInlining(t *testing.T) {
	leaveToMakeBlocks(t)
	for _, s := range subjects(testbed.Goroot(t, "src", "net", "http", "server.go")) {
		// With inlining the compiler also makes some calls itself, to initialise variables.
		usual := testbed.ReportOf(t, s.run(t, withBlocks, "-gcflags=all=-d=inlstaticinit=0"))
		// gofmt parses its own -toolexec as it starts, so this one is as long as the other.
		uninlined := testbed.ReportOf(t, s.run(t, testbed.Instrumented+" -own=xy", "-gcflags=all=-l"))
		var inlined, equal int
		for _, f := range uninlined.Functions {
			// A sync.Map has a random seed. As it starts, gofmt has package strings parse its build flags.
			varies := strings.HasPrefix(f.Name, "internal/sync.") || s.pkg == "cmd/gofmt" && strings.HasPrefix(f.Name, "strings.")
			varies = varies || strings.HasPrefix(f.Name, "sync/atomic.(*Pointer[") && (keysCollided(usual) || keysCollided(uninlined))
			// gofmt may exit before its last task has released their semaphore.
			varies = varies || s.pkg == "cmd/gofmt" && (strings.Contains(f.Name, "/semaphore.") || strings.HasPrefix(f.Name, "container/list."))
			if f.Calls == nil || closureOfInlined.MatchString(f.Name) || varies {
				continue
			}
			twin, calls := usual.Find(f.Name), uint64(0)
			if twin != nil && twin.Calls != nil {
				calls = *twin.Calls
			}
			switch {
			case twin == nil:
				t.Errorf("%s has %d calls without inlining, and is not listed with it", f.Name, *f.Calls)
			case twin.InlinedCalls == nil:
				inlined += min(int(*f.Calls-calls), 1)
				t.Logf("no count for %s", f.Name)
			case calls+*twin.InlinedCalls != *f.Calls:
				t.Errorf("%s has %d calls and %d inlined ones, but %d without inlining", f.Name, calls, *twin.InlinedCalls, *f.Calls)
			case *twin.InlinedCalls > 0:
				inlined, equal = inlined+1, equal+1
			}
		}
		t.Logf("%s: %d of the %d functions that ran inlined have a count, equal to that without inlining", s.pkg, equal, inlined)
		if inlined < 100 || equal < inlined*90/100 {
			t.Errorf("%s: too few inlined functions have a count", s.pkg)
		}
	}
}
