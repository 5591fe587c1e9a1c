package compare

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/lab/gate"
	"latecc/cmd/suites/testbed"
)

func described(result *gate.Result) (lines []string) {
	for _, e := range result.Exceeded {
		place := ""
		if e.File != nil {
			place = fmt.Sprintf("%s:%d", *e.File, *e.Line)
		}
		lines = append(lines, fmt.Sprintf("%v %s %s %v (%.0f to %.0f)", e.Check, place, e.Name, e.Cause, e.Change.Before, e.Change.After))
	}
	return lines
}

// ledger returns a repository whose tag base has testdata/programs/ledger, and that program's source.
func ledger(t *testing.T) (repository, string) {
	r := newRepository(t)
	if err := os.CopyFS(filepath.Join(r.dir, "books"), os.DirFS(filepath.Join(testbed.Root, "testdata", "programs", "ledger"))); err != nil {
		t.Fatal(err)
	}
	r.write("go.mod", "module example.org/ledger\n\ngo 1.26\n")
	r.commit("base")
	source, err := os.ReadFile(filepath.Join(r.dir, "books", "ledger.go"))
	if err != nil {
		t.Fatal(err)
	}
	return r, string(source)
}

func TestTheGateOnRealBuilds(t *testing.T) {
	r, source := ledger(t)
	record := func(t *testing.T, mode string, args ...string) string {
		folder := filepath.Join(t.TempDir(), "out")
		cmd := exec.Command("go", slices.Concat([]string{"test", "-count=1", "-vet=off", "-toolexec=latecc -blocks", "./books"}, args)...)
		cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "LATECC_MODE="+mode, "LATECC_OUT="+folder)
		testbed.Succeed(t, cmd)
		return folder
	}
	change := func(t *testing.T, old, new string) (line int) {
		before, _, found := strings.Cut(source, old)
		if !found {
			t.Fatalf("the source has no %q", old)
		}
		r.write("books/ledger.go", strings.Replace(source, old, new, 1))
		t.Cleanup(func() { r.write("books/ledger.go", source) })
		return 1 + strings.Count(before, "\n")
	}
	verdict := func(t *testing.T, args ...string) *gate.Result {
		got := testbed.Run(t, exec.Command(testbed.Latecc, append([]string{"diff", "-json", "-threshold=10%"}, args...)...))
		return testbed.Decode[struct{ Gate *gate.Result }](t, got.Stdout).Gate
	}
	base := record(t, "count")

	t.Run("reruns pass", func(t *testing.T) {
		for _, mode := range []string{"count", "auto"} {
			if result := verdict(t, base, record(t, mode)); !result.Passed || result.Unseen != nil {
				t.Errorf("%s: %q", mode, described(result))
			}
		}
	})

	for name, c := range map[string]struct {
		old, new string
		// want has the line as a number from that of the change.
		want  string
		below int
	}{
		"a quadratic loop": {"sum += amounts[i]", "sum = 0; for _, amount := range amounts[:i+1] { sum += amount }",
			"instructions books/ledger.go:%d example.org/ledger/books.balances runs more instructions", 0},
		"a new allocation": {"last = entry", "held = new(entry)",
			"allocations books/ledger.go:%d example.org/ledger/books.post calls runtime.", 0},
		"a map in place of a slice": {"rates[currency]", "rateOf[currency]",
			"runtime books/ledger.go:%d example.org/ledger/books.convert calls runtime.mapaccess", 0},
		"lost inlining": {"func cents(", "//go:noinline\nfunc cents(",
			"inlining books/ledger.go:%d example.org/ledger/books.rounded no longer inlines example.org/ledger/books.cents", 6},
	} {
		t.Run(name, func(t *testing.T) {
			want := fmt.Sprintf(c.want, change(t, c.old, c.new)+c.below)
			if got := described(verdict(t, base, record(t, "count"))); len(got) == 0 || !slices.ContainsFunc(got, func(line string) bool { return strings.HasPrefix(line, want) }) {
				t.Errorf("want %q in:\n%s", want, strings.Join(got, "\n"))
			}
		})
	}

	t.Run("benchmarks are compared for equal work, without their set-up", func(t *testing.T) {
		before := record(t, "count", "-bench=.", "-benchtime=30x")
		change(t, "const setUp = 1", "const setUp = 50")
		after := record(t, "count", "-bench=.", "-benchtime=70x")
		got := testbed.Succeed(t, exec.Command(testbed.Latecc, "diff", "-json", "-timer", "-threshold=1%", before, after))
		if results := testbed.Decode[struct{ Benchmarks []struct{ Operations int } }](t, got.Stdout).Benchmarks; len(results) != 2 || results[0].Operations != 30 {
			t.Errorf("%+v", results)
		}
		if got := testbed.Run(t, exec.Command(testbed.Latecc, "diff", "-threshold=10%", before, after)); got.Status != 1 || !strings.Contains(got.Stderr, "-timer compares") {
			t.Errorf("whole runs: %+v", got)
		}
	})

	t.Run("compare gates a revision", func(t *testing.T) {
		r.write("books/more_test.go", "package books\n\nimport \"testing\"\n\nfunc TestAgain(t *testing.T) { TestClose(t) }\n")
		r.write("new/new_test.go", "package new\n")
		args := []string{"-rev-a=base", "-threshold=10%", "-rounds=2", "-markdown"}
		got := r.compare(".", append(args, "-test", "./...")...)
		if got.Status != 0 || !strings.HasPrefix(got.Stdout, "### The gate passed") || !strings.Contains(got.Stdout, "left out: TestAgain") || !strings.Contains(got.Stdout, "ledger/new is left out") {
			t.Errorf("with new tests: %+v", got)
		}
		row := fmt.Sprintf("| `example.org/ledger/books.convert` | `books/ledger.go:%d` | calls `runtime.mapaccess", change(t, "rates[currency]", "rateOf[currency]"))
		got = r.compare(".", append(args, "-bench=.", "-benchtime=20x", "./books")...)
		if got.Status != 1 || strings.Count(got.Stdout, "### The gate failed") != 1 || strings.Count(got.Stdout, "### The gate passed") != 1 || !strings.Contains(got.Stdout, row) {
			t.Errorf("want %s for one benchmark of two: %+v", row, got)
		}
	})
}
