package check

import (
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

const length = float64(injectedLength)

func TestAMisplacedWaitIsWrong(t *testing.T) {
	handler, other, sleeper := &profile.Function{Name: "main.handle"}, &profile.Function{ID: 1, Name: "main.other"}, &profile.Function{ID: 2, Name: "main.lateccWait"}
	p := &profile.Profile{Timed: true, WaitsHaveStacks: true, Functions: []*profile.Function{handler, other, sleeper}}
	for _, caller := range []*profile.Function{handler, other} {
		p.AddStack(p.AddStack(nil, &profile.Frame{Function: caller}), &profile.Frame{Function: sleeper})
	}
	for name, c := range map[string]struct {
		stack int
		kind  layout.Wait
		share float64
		want  Verdict
	}{
		"true":                {1, layout.WaitSleep, 1, Trusted},
		"too short":           {1, layout.WaitSleep, 0.8, Wrong},
		"too long":            {1, layout.WaitSleep, 1.2, Wrong},
		"in another function": {3, layout.WaitSleep, 1, Wrong},
		"not blocked":         {1, layout.WaitRunnable, 1, Wrong},
		"running":             {1, layout.NoWait, 1, Wrong},
	} {
		p.Entries = []profile.Entry{
			{Stack: p.Stacks[c.stack], Wait: c.kind, Values: profile.Values{Wall: 10 * length * c.share}},
			{Stack: p.Stacks[0], Wait: layout.WaitLock, Values: profile.Values{Wall: 100 * length}}, // the function's own
		}
		if got := judgeWait(p, handler.Name, slices.Repeat([]float64{length}, 10)); got.Verdict != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAMissedTailIsWrong(t *testing.T) {
	truth := append([]float64{2 * length}, slices.Repeat([]float64{length}, 19)...)
	for name, c := range map[string]struct {
		fast, slow, took, longest float64
		want                      Verdict
	}{
		"true":            {1980, 20, length, 2 * length, Trusted},
		"few calls timed": {100, 20, length, 2 * length, Wrong},
		"one missing":     {1981, 19, length, 2 * length, Wrong},
		"counted twice":   {1960, 40, length, 2 * length, Wrong},
		"too long":        {1980, 20, 1.3 * length, 2 * length, Wrong},
		"a low maximum":   {1980, 20, length, length, Wrong},
	} {
		f := &profile.Function{Name: "main.handle", Probed: true, Calls: 2000, Timed: uint64(c.fast + c.slow), Latency: profile.Latency{
			Calls: c.fast + c.slow, Max: c.longest,
			Buckets: []recording.Bucket{{Low: 1000, High: 1050, Calls: c.fast}, {Low: c.took, High: 1.05 * c.took, Calls: c.slow}},
		}}
		if got := judgeTail(&profile.Profile{Functions: []*profile.Function{f}}, f.Name, truth); got.Verdict != c.want {
			t.Errorf("%s: %+v, with %+v", name, got, got.Profile)
		}
	}
}

func TestInjectionKeepsLinesAndShunsRestrictedCode(t *testing.T) {
	const source = `package p // import "example.org/p"
func plain() { func() {}() }
func (*T[K]) method() {}
//go:nosplit
func tight() {}
func generic[K any]() {} // no newline`
	for _, c := range []struct {
		name string
		line int
		ok   bool
	}{{"p.plain", 2, true}, {"p.plain.func1", 2, false}, {"p.(*T[...]).method", 3, true}, {"p.tight", 5, false}, {"p.generic[...]", 6, true}, {"p.plain", 9, false}} {
		got := injectInto([]byte(source), &profile.Function{Name: c.name, StartLine: c.line})
		if (got != nil) != c.ok {
			t.Errorf("%s at line %d gives %q", c.name, c.line, got)
		} else if _, err := parser.ParseFile(token.NewFileSet(), "", got, 0); c.ok && (err != nil || !strings.Contains(strings.Split(string(got), "\n")[c.line-1], "defer lateccEnd")) {
			t.Errorf("%s: %v in:\n%s", c.name, err, got)
		}
	}
}
