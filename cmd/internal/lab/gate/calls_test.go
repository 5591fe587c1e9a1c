package gate

import (
	"testing"

	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/profile"
)

func sideWith(calls ...map[string]float64) *comparison.Side {
	s := comparison.NewSide("made up")
	s.Modules = map[string]bool{"example.org/app": true, "example.org/app/vendored": false}
	for _, counts := range calls {
		p := &profile.Profile{}
		for name, count := range counts {
			p.Functions = append(p.Functions, &profile.Function{ID: len(p.Functions), Name: name, Probed: true, Calls: uint64(count), Work: profile.FunctionWork{Called: true}})
		}
		s.AddProfile(p)
	}
	return s
}

func TestGate(t *testing.T) {
	type calls = map[string]float64
	before := sideWith(calls{"main.f": 1e6, "example.org/app/x.G": 1000, "example.org/app/vendored.H": 1000, "main.rare": 1})
	for name, c := range map[string]struct {
		after  *comparison.Side
		passes bool
	}{
		"one function of the module grew": {sideWith(calls{"main.f": 1e6, "example.org/app/x.G": 2000}), false},
		"a new function raises the sum":   {sideWith(calls{"main.f": 1e6, "example.org/app_test.New": 1e6}), false},
		"a function was renamed":          {sideWith(calls{"main.g": 1e6}), true},
		"a dependency grew":               {sideWith(calls{"main.f": 1e6, "example.org/app/vendored.H": 1e9}), true},
		"a few more calls":                {sideWith(calls{"main.f": 1.09e6, "main.rare": 50}), true},
		"one repeat of two grew":          {sideWith(calls{"main.f": 1e6}, calls{"main.f": 2e6}), true},
	} {
		if r, err := (&Gate{Threshold: 10, MinCalls: 100}).Check(comparison.Compare(before, c.after)); err != nil || r.Passed != c.passes {
			t.Errorf("%s: %v, %+v", name, err, r)
		}
	}
	cutShort := sideWith(calls{"main.f": 1})
	cutShort.LostCounts = true
	if _, err := (&Gate{}).Check(comparison.Compare(before, cutShort)); err == nil {
		t.Error("the gate trusts counts that are too low")
	}
}
