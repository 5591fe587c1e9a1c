// Package stacks tests that deep stacks, and assembly that hides its frame, keep their callers.
package stacks

import (
	"math"
	"slices"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/lab/check"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestCallersAreKept(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/stacks", testbed.Instrumented)
	for _, c := range []struct {
		name, size string
		// through are on the stack for all of the time.
		through []string
	}{
		{"deep", "10000", []string{"main.rare", "main.term", "main.spin"}},
		{"sleeps", "10000", []string{"main.rare", "time.Sleep"}},
		{"pushes", "20000", nil},
		{"aligns", "20000", nil},
		{"borrows", "20000", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := recorded(t, binary, c.name, c.size)
			total := map[string]float64{}
			for _, s := range p.Summaries() {
				if total[s.Name] = s.Total.CPU; c.name == "sleeps" {
					total[s.Name] = s.Total.Wall
				}
			}
			whole := total["main.main"]
			// A few hundred samples tell a share to about 3 points.
			if light, heavy := total["main.light"]/whole, total["main.heavy"]/whole; !(light+heavy > 0.95) || math.Abs(light-0.25) > 0.13 {
				t.Errorf("light has %.1f%% and heavy %.1f%%, want 25 and 75", 100*light, 100*heavy)
			}
			for _, name := range c.through {
				if share := total[name] / whole; !(share > 0.7) {
					t.Errorf("%s has %.1f%%", name, 100*share)
				}
			}
			if edges := edgesOf(t, p, binary); len(edges.False) > 0 || edges.Direct < 3 || edges.Indirect == 0 {
				t.Errorf("the edges are %+v", edges)
			}
		})
	}

	t.Run("beyond the deepest walk", func(t *testing.T) {
		p := recorded(t, binary, "deep", "50000")
		if edges := edgesOf(t, p, binary); len(edges.False) > 0 || p.Function(profile.OmittedFrames) == nil {
			t.Errorf("want a gap and no false edge, and the edges are %+v", edges)
		}
	})

	// Timed calls keep their callers, so no walk is long. Each descent has other callers than the last.
	t.Run("beyond it, with every call timed", func(t *testing.T) {
		p := recordedIn(t, binary, "full", "deep", "50000")
		if edges := edgesOf(t, p, binary); len(edges.False) > 0 {
			t.Errorf("the edges are %+v", edges)
		}
		spinsUnder := map[string]float64{}
		for i := range p.Entries {
			if e := &p.Entries[i]; e.Stack.Function.Name == "main.spin" {
				for s := range e.Stack.Frames() {
					spinsUnder[s.Function.Name] += e.Calls
				}
			}
		}
		light, heavy := spinsUnder["main.light"], spinsUnder["main.heavy"]
		if rare := spinsUnder["main.rare"]; light == 0 || heavy != 3*light || rare != light+heavy {
			t.Errorf("spin has %v calls under light, %v under heavy and %v under rare, want them as 1 to 3 to 4", light, heavy, rare)
		}
	})

	t.Run("a false edge is found", func(t *testing.T) {
		p := recorded(t, binary, "deep", "2000")
		spin := p.Stacks[slices.IndexFunc(p.Stacks, func(s *profile.Stack) bool { return s.Function.Name == "main.spin" })]
		rare := p.Stacks[slices.IndexFunc(p.Stacks, func(s *profile.Stack) bool { return s.Function.Name == "main.rare" && s.Line != 0 })]
		p.AddStack(rare, spin.Frame)
		if got, want := edgesOf(t, p, binary).False, (check.FalseEdge{Caller: "main.rare", Line: rare.Line, Callee: "main.spin"}); len(got) != 1 || got[0] != want {
			t.Errorf("the false edges are %v, want %v", got, want)
		}
	})
}

func recorded(t *testing.T, binary string, args ...string) *profile.Profile {
	t.Helper()
	return recordedIn(t, binary, "auto", args...)
}

func recordedIn(t *testing.T, binary, mode string, args ...string) *profile.Profile {
	t.Helper()
	cmd, folder := testbed.Recorder(t, binary, mode, args...)
	testbed.Succeed(t, cmd)
	return merge.Build(testbed.Recordings(t, folder)...)
}

func edgesOf(t *testing.T, p *profile.Profile, binary string) *check.Edges {
	t.Helper()
	edges, err := check.CheckEdges(p, binary)
	if err != nil {
		t.Fatal(err)
	}
	return edges
}
