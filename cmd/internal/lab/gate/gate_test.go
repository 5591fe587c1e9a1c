package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/profile"
)

// A program is made up: what one call of each function does. It starts at app.main.
type program map[string]function

// A function runs its instructions on its line, and makes each call on a line of its own after that.
type function struct {
	line         int
	instructions uint64
	calls        []call
}

type call struct {
	callee            string
	times             uint64
	inlined, indirect bool
}

// with returns a copy that has other functions.
func (p program) with(changed program) program {
	p = maps.Clone(p)
	maps.Copy(p, changed)
	return p
}

func (p program) profile() *profile.Profile {
	out := &profile.Profile{Work: &profile.Work{}}
	named := func(name string) *profile.Function {
		if out.Function(name) == nil {
			out.Functions = append(out.Functions, &profile.Function{ID: len(out.Functions), Name: name, StartLine: p[name].line})
		}
		return out.Function(name)
	}
	var run func(name string, times uint64, inlinedAt *profile.Site)
	run = func(name string, times uint64, inlinedAt *profile.Site) {
		f := named(name)
		addSite := func(line int, instructions uint64) *profile.Site {
			site := &profile.Site{Frame: profile.Frame{Function: f, File: "/src/code.go", Line: line}, InlinedAt: inlinedAt}
			site.Instructions.All = instructions
			out.Work.Instructions.All += instructions
			out.Work.Sites = append(out.Work.Sites, site)
			return site
		}
		if _, probed := p[name]; !probed {
			return
		} else if inlinedAt == nil {
			f.Calls += times
		} else {
			f.Work.InlinedCalls.N += times
		}
		addSite(p[name].line, times*p[name].instructions)
		for i, c := range p[name].calls {
			site := addSite(p[name].line+1+i, 0)
			if site.Calls = []profile.SiteCall{{Inlined: c.inlined, Count: profile.Count{N: times * c.times}}}; !c.indirect {
				site.Calls[0].Callee = named(c.callee)
			}
			if !c.inlined {
				site = nil
			}
			run(c.callee, times*c.times, site)
		}
	}
	run("app.main", 1, nil)
	return out
}

func sideOf(repeats ...program) *comparison.Side {
	s := comparison.NewSide("made up")
	s.Modules["app"] = true
	for _, p := range repeats {
		s.AddProfile(p.profile())
	}
	return s
}

var usual = Gate{Threshold: 10, MinCalls: 100, MinShare: 1}

type outcome struct {
	*comparison.Result
	Gate *Result
}

func gated(t *testing.T, g Gate, before, after *comparison.Side) outcome {
	t.Helper()
	r := comparison.Compare(before, after)
	result, err := g.Check(r)
	if err != nil {
		t.Fatal(err)
	}
	return outcome{r, result}
}

// findings leaves out the sums.
func findings(r outcome) (all []string) {
	for _, e := range r.Gate.Exceeded {
		if e.Name != AllCalls {
			all = append(all, fmt.Sprintf("%v %s: %s %v", e.Check, e.Place(), e.Name, e.Cause))
		}
	}
	return all
}

// In shop, app.price has about a twentieth of the work, so that the sums hide its changes.
var shop = program{
	"app.main":   {10, 100, []call{{callee: "app.order", times: 1000}, {callee: "app.bulk", times: 1}, {callee: "app.rare", times: 1}}},
	"app.bulk":   {20, 10e6, nil},
	"app.rare":   {25, 5000, nil},
	"app.order":  {30, 300, []call{{callee: "app.price", times: 5}, {callee: "app.round", times: 20, inlined: true}, {callee: "lib.Format", times: 1}}},
	"app.price":  {40, 100, nil},
	"app.round":  {50, 10, nil},
	"lib.Format": {60, 200, []call{{callee: "lib.digits", times: 2}}},
	"lib.digits": {70, 100, nil},
}

func order(instructions uint64, price, round call, formats uint64) function {
	return function{30, instructions, []call{price, round, {callee: "lib.Format", times: formats}}}
}

func TestWhatTheGateFinds(t *testing.T) {
	price, round := shop["app.order"].calls[0], shop["app.order"].calls[1]
	for name, c := range map[string]struct {
		changed program
		want    []string
	}{
		"nothing":                         {},
		"growth within the threshold":     {changed: program{"app.price": {40, 109, nil}}},
		"a function that is too small":    {changed: program{"app.rare": {25, 50_000, nil}}},
		"lines that moved":                {changed: program{"app.price": {400, 100, nil}}},
		"a renamed function":              {changed: program{"app.order": order(300, call{callee: "app.cost", times: 5}, round, 1), "app.cost": {40, 100, nil}}},
		"a call that is inlined now":      {changed: program{"app.order": order(300, call{callee: "app.price", times: 5, inlined: true}, round, 1)}},
		"work moved to an inlined call":   {changed: program{"app.order": order(100, price, round, 1), "app.round": {50, 20, nil}}},
		"work moved out of it":            {changed: program{"app.order": order(480, price, round, 1), "app.round": {50, 1, nil}}},
		"a function split in two":         {changed: program{"app.price": {40, 20, []call{{callee: "app.part", times: 1}}}, "app.part": {80, 80, nil}}},
		"a map in place of a long search": {changed: program{"app.price": {40, 10, []call{{callee: "runtime.mapaccess1", times: 1}}}}},

		"a longer loop": {program{"app.price": {41, 150, nil}}, []string{"instructions code.go:41: app.price runs more instructions"}},
		"more than what moved": {
			program{"app.order": order(250, price, round, 1), "app.round": {50, 20, nil}},
			[]string{"instructions code.go:50: app.round runs more instructions"},
		},
		"more calls": {
			program{"app.order": order(300, call{callee: "app.price", times: 10}, round, 1)},
			[]string{"instructions code.go:40: app.price is called 2.00 times as often, because of app.order (code.go:31)"},
		},
		"more calls of a library": {program{"app.order": order(300, price, round, 3)}, []string{
			"instructions code.go:33: lib.Format is called 3.00 times as often, because of app.order (code.go:33); likewise 1 more in libraries",
		}},
		"a new callee": {
			program{"app.price": {40, 100, []call{{callee: "app.check", times: 1}}}, "app.check": {80, 120, nil}},
			[]string{"instructions code.go:80: app.price runs more instructions, in app.check, which did not run before"},
		},
		"a new library": {
			program{"app.price": {40, 100, []call{{callee: "lib.Sort", times: 1}}}, "lib.Sort": {80, 120, nil}},
			[]string{"instructions code.go:41: app.price runs more instructions, in lib.Sort, which did not run before, for app.price (code.go:41)"},
		},
		"a new method behind an interface": {
			program{"app.price": {40, 100, []call{{callee: "app.T.Tax", times: 1, indirect: true}}}, "app.T.Tax": {80, 120, nil}},
			[]string{"instructions code.go:80: " + unshared + " runs more instructions, in app.T.Tax, which did not run before"},
		},
		"an allocation": {
			program{"app.price": {40, 102, []call{{callee: "runtime.newobject", times: 1}}}},
			[]string{"allocations code.go:41: app.price calls runtime.newobject more"},
		},
		"a map in place of a slice": {
			program{"app.price": {40, 98, []call{{callee: "runtime.mapaccess1", times: 1}}}},
			[]string{"runtime code.go:41: app.price calls runtime.mapaccess1 more"},
		},
		"lost inlining": {
			program{"app.order": order(300, price, call{callee: "app.round", times: 20}, 1)},
			[]string{"inlining code.go:32: app.order no longer inlines app.round"},
		},
	} {
		r := gated(t, usual, sideOf(shop), sideOf(shop.with(c.changed)))
		if got := findings(r); !slices.Equal(got, c.want) || r.Gate.Passed != (c.want == nil) {
			t.Errorf("%s: passed is %v, with\n%q, want\n%q", name, r.Gate.Passed, got, c.want)
		}
	}
}

func TestAClosureCountsForTheFunctionAroundIt(t *testing.T) {
	with := func(name string, instructions uint64) *comparison.Side {
		return sideOf(shop.with(program{"app.price": {40, 100, []call{{callee: name, times: 1, indirect: true}}}, name: {42, instructions, nil}}))
	}
	for _, renamed := range []string{"app.price.func2", "app.order.price.func1", "app.price.func1.1", "app.price-range1"} {
		if got := findings(gated(t, usual, with("app.price.func1", 200), with(renamed, 200))); got != nil {
			t.Errorf("%s: %q", renamed, got)
		}
		if got := findings(gated(t, usual, with("app.price.func1", 200), with(renamed, 300))); !slices.Equal(got, []string{"instructions code.go:42: app.price runs more instructions"}) {
			t.Errorf("%s, slower: %q", renamed, got)
		}
	}
}

func TestChoosingWhatIsGated(t *testing.T) {
	slower := shop.with(program{"lib.digits": {70, 200, nil}, "app.price": {40, 100, []call{{callee: "runtime.newobject", times: 1}}}})
	for _, c := range []struct {
		change func(*Gate)
		want   string
	}{
		{func(*Gate) {}, "app.price lib.digits"},
		{func(g *Gate) { g.Checks = []Check{MoreInstructions} }, "lib.digits"},
		{func(g *Gate) { g.Checks = []Check{Inlining, MoreAllocations} }, "app.price"},
		{func(g *Gate) { g.MinShare = 5 }, "app.price"},
		{func(g *Gate) { g.Threshold = 150 }, "app.price"},
		{func(g *Gate) { g.Packages = regexp.MustCompile("^lib$") }, "lib.digits"},
		{func(g *Gate) { g.Focus = regexp.MustCompile("Format") }, "lib.digits"},
		{func(g *Gate) { g.Ignore = regexp.MustCompile("Format") }, "app.price"},
		{func(g *Gate) { g.Ignore = regexp.MustCompile("order") }, ""},
		{func(g *Gate) { g.Focus, g.Ignore = regexp.MustCompile("order"), regexp.MustCompile("price") }, "lib.digits"},
	} {
		g := usual
		c.change(&g)
		var names []string
		for _, e := range gated(t, g, sideOf(shop), sideOf(slower)).Gate.Exceeded {
			if e.Name != AllCalls {
				names = append(names, e.Name)
			}
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%+v fails %q, want %q", g, got, c.want)
		}
	}
	g := usual
	g.Focus = regexp.MustCompile("misspelt")
	if _, err := g.Check(comparison.Compare(sideOf(shop), sideOf(slower))); err == nil {
		t.Error("a gate that covers nothing is no error")
	}
}

func TestWhatVariesByChance(t *testing.T) {
	const load = "internal/sync.(*HashTrieMap[...]).Load"
	with := func(callee string, times, instructions uint64) *comparison.Side {
		return sideOf(shop.with(program{"app.price": {40, 100, []call{{callee: callee, times: times}}}, callee: {80, instructions, nil}}))
	}
	if !gated(t, usual, with(load, 1, 50), with(load, 1, 100)).Gate.Passed || gated(t, usual, with(load, 1, 50), with(load, 2, 50)).Gate.Passed {
		t.Error("a sync.Map must fail for more calls, and not for its hash seed")
	}
	if r := gated(t, usual, with(unseeded[0], 1, 50), with(unseeded[0], 2, 50)); r.Gate.Passed || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "unseeded") {
		t.Errorf("with random numbers, passed is %v and the warnings are %q", r.Gate.Passed, r.Warnings)
	}
}

func TestManySmallGrowthsFailTheSum(t *testing.T) {
	spread := func(instructions uint64) *comparison.Side {
		p, main := program{}, function{line: 1}
		for i := range 200 {
			name := fmt.Sprint("app.f", i)
			p[name], main.calls = function{1000 + i, instructions, nil}, append(main.calls, call{callee: name, times: 100})
		}
		return sideOf(p.with(program{"app.main": main}))
	}
	if got := gated(t, usual, spread(100), spread(120)).Gate.Exceeded; len(got) != 1 || got[0].Name != AllCalls || got[0].Change.After != 200*100*120 {
		t.Errorf("%+v", got)
	}
}

func TestOnlyGrowthBeyondEveryRepeatFails(t *testing.T) {
	costing := func(all ...uint64) *comparison.Side {
		var repeats []program
		for _, instructions := range all {
			repeats = append(repeats, shop.with(program{"app.price": {40, instructions, nil}}))
		}
		return sideOf(repeats...)
	}
	if !gated(t, usual, costing(100, 100, 140), costing(150, 200, 200)).Gate.Passed || gated(t, usual, costing(100, 100, 140), costing(160, 200, 200)).Gate.Passed {
		t.Error("the gate does not hold the best repeat against the worst")
	}
}

// randomProgram is a tree of calls, in which every function has some percent of the work.
func randomProgram(random *rand.Rand) (p program, names []string) {
	p, names = program{"app.main": {1, 1e6, nil}}, []string{"app.main"}
	times := map[string]uint64{"app.main": 1}
	for i := range 12 {
		name, parent := fmt.Sprint("app.f", i), names[random.IntN(len(names))]
		c := call{callee: name, times: 1 + random.Uint64N(3), inlined: random.IntN(2) == 0}
		times[name] = times[parent] * c.times
		p[name] = function{100 * (i + 1), (1e6 + random.Uint64N(1e6)) / times[name], nil}
		p[parent] = function{p[parent].line, p[parent].instructions, append(p[parent].calls, c)}
		names = append(names, name)
	}
	return p, names
}

// refactor changes the shape of the program, and not its work. It leaves one name as it is.
func refactor(random *rand.Rand, p program, keep string) program {
	p = maps.Clone(p)
	name := slices.Sorted(maps.Keys(p))[random.IntN(len(p))]
	f := p[name]
	f.calls, f.line = slices.Clone(f.calls), f.line+random.IntN(5)
	switch i := random.IntN(len(f.calls) + 1); {
	case i == len(f.calls):
		part := fmt.Sprint(name, "_part", len(p))
		p[part] = function{5000 + 10*len(p), f.instructions / 2, nil}
		f.instructions, f.calls = f.instructions-f.instructions/2, append(f.calls, call{callee: part, times: 1, inlined: random.IntN(2) == 0})
	case random.IntN(2) == 0 || f.calls[i].callee == keep:
		f.calls[i].inlined = true
	default:
		old := f.calls[i].callee
		f.calls[i].callee += "_renamed"
		p[f.calls[i].callee] = p[old]
		delete(p, old)
	}
	p[name] = f
	return p
}

func TestRefactoringPassesAndHidesNoRegression(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		before, names := randomProgram(random)
		slowed, after := names[random.IntN(len(names))], before
		for range 6 {
			after = refactor(random, after, slowed)
		}
		if r := gated(t, usual, sideOf(before), sideOf(after)); !r.Gate.Passed {
			t.Fatalf("seed %d: %q", seed, findings(r))
		}
		after = after.with(program{slowed: {after[slowed].line, after[slowed].instructions + 3*before[slowed].instructions, after[slowed].calls}})
		if got := findings(gated(t, usual, sideOf(before), sideOf(after))); len(got) != 1 || !strings.Contains(got[0], ": "+slowed+" runs") {
			t.Fatalf("seed %d: %s is slower, and the gate says %q", seed, slowed, got)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const odd = "app.a`|<b>%s\n@c"
	with := func(inlined bool) *comparison.Side {
		return sideOf(shop.with(program{"app.price": {40, 100, []call{{callee: odd, times: 9, inlined: inlined}}}, odd: {80, 5, nil}}))
	}
	r := gated(t, usual, with(true), with(false))
	if got := r.Gate.Exceeded[0].Cause.Quoted(strconv.Quote); got != "no longer inlines "+strconv.Quote(odd) {
		t.Errorf("the name is not quoted whole in %s", got)
	}
	var read Result
	if text, err := json.Marshal(r.Gate); err != nil || json.Unmarshal(text, &read) != nil || read.Exceeded[0].Cause.String() != "no longer inlines "+odd {
		t.Errorf("%v in %s", err, text)
	}
}
