package views

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/lab/gate"
	"latecc/cmd/suites/testbed"
)

type diffJSON struct {
	Before, After struct{ Repeats int }
	Functions     []struct {
		Name     string
		Inlining *comparison.InliningChange
		Changes  map[string]*change.Change
	}
	Gate *gate.Result
}

func TestDiffAndItsGate(t *testing.T) {
	const program = "./testdata/programs/dedupe"
	linear, quadratic := testbed.Build(t, program, testbed.Instrumented), testbed.Build(t, program, testbed.Instrumented, "-tags=quadratic")
	record := func(mode string, binaries ...string) string {
		folder := filepath.Join(t.TempDir(), "out")
		for _, binary := range binaries {
			recordTo(t, folder, binary, mode)
		}
		return folder
	}
	base := record("count", linear)

	t.Run("twenty unchanged reruns pass", func(t *testing.T) {
		for i := range 20 {
			rerun := record([]string{"count", "auto"}[i%2], linear)
			wantText(t, latecc(t, "diff", "-threshold=0", "-min-calls=0", base, rerun), "The gate passed", "sees only calls")
		}
	})

	t.Run("a quadratic loop fails", func(t *testing.T) {
		slow := record("count", quadratic)
		got := testbed.Run(t, exec.Command(testbed.Latecc, "diff", "-json", "-threshold=10%", base, slow))
		result := testbed.Decode[diffJSON](t, got.Stdout)
		if got.Status != 1 || result.Gate.Passed || len(result.Gate.Exceeded) != 2 {
			t.Fatalf("status %d, gate %+v", got.Status, result.Gate)
		}
		// Each of 4 workers sees 300 records and then 700 repeats, which it finds at place n%300.
		want := 299 * 300 / 2
		for n := 300; n < 1000; n++ {
			want += n%300 + 1
		}
		if same := result.Gate.Exceeded[0]; same.Name != "main.same" || same.Calls.Before != 4*700 || same.Calls.After != float64(4*want) {
			t.Errorf("%s went from %.0f to %.0f calls, want main.same from %d to %d", same.Name, same.Calls.Before, same.Calls.After, 4*700, 4*want)
		}
		for _, f := range result.Functions {
			if changed := f.Inlining != nil; changed != (f.Name == "main.size") || changed && f.Changes["calls"] != nil {
				t.Errorf("%s has inlining %+v and calls %+v", f.Name, f.Inlining, f.Changes["calls"])
			}
			if f.Changes["self_ns"] != nil {
				t.Errorf("%s has a time in count mode", f.Name)
			}
		}
		text := latecc(t, "diff", base, slow)
		if row := strings.Join(cells(t, text, "main.size"), " "); row != "always never main.size" {
			t.Errorf("the changed inlining is %q", row)
		}
		wantText(t, latecc(t, "diff", "-threshold=10", slow, base), "The gate passed")
		wantText(t, latecc(t, "diff", "-threshold=10", "-ignore=main.same", "-markdown", base, slow), "### The gate passed")
		wantText(t, latecc(t, "diff", "-markdown", base, slow), "| `main.same` | 2,800 |")
		refused(t, 1, "the gate failed", "diff", "-threshold=10", record("count", linear, quadratic))
	})

	t.Run("the runs of a folder's latest build are repeats", func(t *testing.T) {
		got := testbed.Succeed(t, exec.Command(testbed.Latecc, "diff", "-json", base, record("auto", quadratic, linear, linear, linear)))
		result := testbed.Decode[diffJSON](t, got.Stdout)
		if result.Before.Repeats != 1 || result.After.Repeats != 3 {
			t.Errorf("%d and %d repeats", result.Before.Repeats, result.After.Repeats)
		}
		wantText(t, got.Stderr, "are left out: 1", "different modes")
	})

	t.Run("wrong calls", func(t *testing.T) {
		refused(t, 1, "nothing to compare", "diff", "-threshold=5", "-gate=net/http", base, base)
		refused(t, 1, "only once", "diff", base)
		refused(t, 2, "give a percentage", "diff", "-threshold=NaN", base, base)
		refused(t, 1, "needs block counters", "diff", "-threshold=5", "-metric=calls,instructions", base, base)
		refused(t, 1, "nothing to compare", "diff", "-threshold=5", "-focus=misspelt", base, base)
		refused(t, 1, "no benchmark ran", "diff", "-timer", base, base)
		refused(t, 2, "choose from instructions", "diff", "-threshold=5", "-metric=time", base, base)
		refused(t, 2, "-ignore needs a -threshold", "diff", "-ignore=main", base, base)
		refused(t, 2, "different formats", "diff", "-json", "-markdown", base, base)
		refused(t, 2, "name two", "diff", base, base, base)
	})
}
