package accuracy

import (
	"math"
	"slices"
	"testing"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
)

func TestTheCoarseClockKeepsWallTimeTrue(t *testing.T) {
	cmd, folder := testbed.Recorder(t, buildTruth(t).instrumented, "auto", "switching")
	told := finish(t, cmd)
	recordings := testbed.Recordings(t, folder)
	if !slices.ContainsFunc(recordings[0].Samples, func(s recording.Sample) bool { return s.Kind == layout.SampleClockStep }) {
		t.Fatal("no goroutine went on the coarse clock")
	}
	r := testbed.ReportOf(t, folder)
	for name, want := range told {
		// Twice the 95% interval, and a part for the loop around the calls.
		f := r.Function(name)
		if got, margin := float64(*f.WallNS), 2*float64(*f.WallErrorNS)+want/50; math.Abs(got-want) > margin || margin > want/2 {
			t.Errorf("%s: wall %.0f ± %d; the program measured %.0f", name, got, *f.WallErrorNS, want)
		}
	}
	r.KernelCPU = testbed.KernelCPU(cmd.ProcessState)
	r.CheckCPU()
}

func TestAWaitInAStackCheckIsTheCallers(t *testing.T) {
	cmd, folder := testbed.Recorder(t, buildTruth(t).instrumented, "auto", "preempted")
	cmd.Env = append(cmd.Env, "GODEBUG=asyncpreemptoff=1")
	inside := finish(t, cmd)["main.measured"]
	r := testbed.ReportOf(t, folder)
	waited, extra := float64(*r.Function("main.preempted").RunnableNS), float64(*r.Function("main.measured").WallNS)-inside
	if waited < 20e6 || extra > waited/4 {
		t.Errorf("the loop waited %.0f ns, and its callee has %.0f more than it measured itself", waited, extra)
	}
}
