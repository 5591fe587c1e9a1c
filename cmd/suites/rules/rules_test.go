package rules

import (
	"slices"
	"testing"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/internal/view/words"
)

func ns(n int64) *int64 { return &n }

// sound is a run in which main uses 1,000 ns, and calls work, which uses 3,000 and waits for 5,000.
func sound() (v *Views, main, work *model.Function) {
	row := func(name string, self, total int64) model.Function {
		return model.Function{
			Name: name, Calls: new(uint64(2)), TimedCalls: new(uint64(2)), OpenCalls: new(uint64(0)),
			SelfNS: ns(self), SelfErrorNS: ns(0), TotalNS: ns(total), TotalErrorNS: ns(0), MeanNS: ns(total / 2),
			WallNS: ns(total + 5000), WallErrorNS: ns(0), BlockedErrorNS: ns(0),
			RunningNS: ns(total), RunnableNS: ns(0), BlockedNS: ns(5000), SyscallNS: ns(0), GCNS: ns(0),
			P50NS: ns(2000), P99NS: ns(6000), MaxNS: ns(6000), AllocBytes: ns(64), TotalAllocBytes: ns(64),
		}
	}
	stack := func(names ...string) (locations []*pprof.Location) {
		for _, name := range names {
			locations = append(locations, &pprof.Location{Line: []pprof.Line{{Function: &pprof.Function{Name: name}}}})
		}
		return locations
	}
	v = &Views{
		KernelCPU: 4600,
		Excess:    profile.Excess{CPU: 2200, OverheadError: 300},
		Paths: []Path{{
			CriticalPath: words.CriticalPath{CriticalPath: flight.CriticalPath{
				WallNS: 10_000, KnownNS: 9000, UnknownNS: 1000, Kinds: map[model.WaitKind]int64{"running": 4000, "sleep": 5000}, Unknown: map[timeline.Gap]int64{timeline.GapOpen: 1000},
			}},
			Call: &words.SlowCall{WallNS: 10_000, RunningNS: 4000, BlockedNS: 6000, Behind: new("they spent 5µs asleep in work")}, Own: map[model.WaitKind]int64{"running": 4000},
		}},
		Table: report.Document{
			WallNS: 10_000, CPUNS: 4500, OffCPUNS: ns(0), Overhead: model.Overhead{TotalNS: 500},
			Functions: []model.Function{row("main", 1000, 4000), row("work", 3000, 3000)},
			Edges:     []model.Edge{{Caller: "main", Callee: "work", Calls: 2, Exact: true}},
			Labels:    []model.Group{{Name: "route=a", TotalNS: ns(3000), WallNS: ns(8000)}, {Name: model.Unlabelled, TotalNS: ns(1000), WallNS: ns(1000)}},
			Waits:     []model.WaitSite{{Kind: "lock", Site: model.Site{Place: model.Place{Function: "work"}}, WallNS: 5000, WokenBy: []model.Waker{{WallNS: 5000}}}},
		},
		Stacks: &pprof.Profile{
			SampleType: []*pprof.ValueType{{Type: "cpu"}, {Type: "wall"}},
			Sample: []*pprof.Sample{
				{Location: stack("main"), Value: []int64{1000, 1000}},
				{Location: stack("work", "work", "main"), Value: []int64{3000, 8000}, Label: map[string][]string{"route": {"a"}}},
			},
		},
	}
	return v, &v.Table.Functions[0], &v.Table.Functions[1]
}

type fault func(v *Views, main, work *model.Function)

// faults are by the rule that must find them.
var faults = map[string][]fault{
	"nothing is negative": {
		func(v *Views, _, _ *model.Function) { v.Table.OffCPUNS = ns(-1) },
		func(_ *Views, _, work *model.Function) { work.SelfErrorNS = ns(-1) },
		func(v *Views, _, _ *model.Function) { v.Table.Waits[0].ErrorNS = -1 },
	},
	"unknown is null": {
		func(v *Views, _, _ *model.Function) { v.Table.OffCPUNS = nil },
		func(_ *Views, _, work *model.Function) { work.TotalErrorNS = nil },
		func(_ *Views, _, work *model.Function) { work.WallNS = nil },
		func(_ *Views, _, work *model.Function) { *work.TimedCalls = 0 },
		func(_ *Views, _, work *model.Function) { work.Calls = nil },
		func(_ *Views, _, work *model.Function) {
			*work = model.Function{Calls: work.Calls, SelfNS: ns(0), SelfErrorNS: ns(0), TotalNS: ns(0), TotalErrorNS: ns(0)}
		},
	},
	"self fits in total, and total in the run": {
		func(_ *Views, _, work *model.Function) { *work.SelfNS += 10 },
		func(_ *Views, main, _ *model.Function) { *main.TotalNS = 4510 },
		func(_ *Views, _, work *model.Function) { *work.AllocBytes += 8 },
	},
	"self times and overhead add up to the run": {
		func(v *Views, _, _ *model.Function) { v.Table.Overhead.TotalNS += 10 },
		func(_ *Views, main, _ *model.Function) { *main.SelfNS -= 10 },
	},
	"no more is scaled away than the overhead's error explains": {
		func(v *Views, _, _ *model.Function) { v.Excess.CPU += 200 },
		func(v *Views, _, _ *model.Function) { v.Excess.OverheadError = 0 },
	},
	"CPU fits in what the kernel charged": {
		func(v *Views, _, _ *model.Function) { v.KernelCPU = 4400 },
		func(_ *Views, _, work *model.Function) { *work.RunningNS, *work.BlockedNS = 5000, 3000 },
	},
	"wall time holds the CPU, and is the sum of its parts": {
		func(_ *Views, _, work *model.Function) { *work.GCNS += 10 },
		func(_ *Views, _, work *model.Function) {
			*work.WallNS, *work.RunningNS, *work.BlockedNS = 2000, 2000, 0
		},
	},
	"percentiles are in order": {
		func(_ *Views, _, work *model.Function) { *work.P50NS = 6001 },
		func(_ *Views, _, work *model.Function) { work.P99NS, *work.MaxNS = nil, 1999 },
		func(_ *Views, _, work *model.Function) { *work.MaxNS = 10_001 },
	},
	"some of the calls are no more than all": {
		func(_ *Views, _, work *model.Function) { *work.TimedCalls = 3 },
		func(_ *Views, _, work *model.Function) { *work.OpenCalls = 3 },
		func(v *Views, _, _ *model.Function) { v.Table.Edges[0].Calls = 3 },
	},
	"wakers fit in their wait": {
		func(v *Views, _, _ *model.Function) { v.Table.Waits[0].WokenBy[0].WallNS += 10 },
	},
	"the table agrees with the stacks": {
		func(_ *Views, main, work *model.Function) { *main.SelfNS, *work.SelfNS = 1100, 2900 },
		func(_ *Views, main, _ *model.Function) { *main.TotalNS -= 10 },
		func(v *Views, _, _ *model.Function) { v.Stacks.Sample[0].Value[1] += 10 },
	},
	"a path's running fits in the CPU": {
		func(v *Views, _, _ *model.Function) { v.Paths[0].Kinds["running"] = 1e9 },
	},
	"a path's parts add up, and what is unknown has its reasons": {
		func(v *Views, _, _ *model.Function) { v.Paths[0].Kinds["sleep"] += 10 },
		func(v *Views, _, _ *model.Function) { v.Paths[0].Unknown = map[timeline.Gap]int64{"": 1000} },
		func(v *Views, _, _ *model.Function) { v.Paths[0].UncoveredNS = 1 },
	},
	"what is unknown may have held anything up": {
		func(v *Views, _, _ *model.Function) {
			v.Paths[0].Legend = "A function that is not listed held nothing up."
		},
	},
	"why, behind and the path of a call agree": {
		func(v *Views, _, _ *model.Function) { v.Paths[0].Own["lock"] = 1e9 },
		func(v *Views, _, _ *model.Function) {
			v.Paths[0].Call.Cause, v.Paths[0].Call.RunnableNS, v.Paths[0].Own["off-cpu"] = new("ran for 1s"), 1e9, 1e9
		},
		func(v *Views, _, _ *model.Function) {
			v.Paths[0].Call.Behind = new("they spent 5µs waiting for the network")
		},
	},
	"labels agree with the stacks": {
		func(v *Views, _, _ *model.Function) { *v.Table.Labels[0].TotalNS += 10 },
		func(v *Views, _, _ *model.Function) { *v.Table.Labels[0].WallNS -= 10 },
		func(v *Views, _, _ *model.Function) { v.Stacks.Sample[1].Label = nil },
	},
	"waits fit in the stacks": {
		func(v *Views, _, _ *model.Function) { v.Table.Waits[0].WallNS = 8010 },
		func(v *Views, _, _ *model.Function) { v.Table.Waits[0].Function = "elsewhere" },
	},
}

func TestASoundProfileBreaksNoRule(t *testing.T) {
	v, _, _ := sound()
	for _, breach := range v.Check() {
		t.Error(breach)
	}
}

func TestEveryRuleFindsItsFaults(t *testing.T) {
	for _, r := range rules {
		if len(faults[r.name]) == 0 {
			t.Errorf("no fault is planted for the rule that %s", r.name)
		}
	}
	for name, planted := range faults {
		for i, plant := range planted {
			v, main, work := sound()
			plant(v, main, work)
			if breaches := v.Check(); !slices.ContainsFunc(breaches, func(b Breach) bool { return b.Rule == name }) {
				t.Errorf("fault %d against the rule that %s gave %v", i, name, breaches)
			}
		}
	}
}
