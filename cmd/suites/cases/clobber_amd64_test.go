//go:build linux

package cases

import (
	"math"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestCallersSurviveAClobberedFramePointer(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/clobber", testbed.Instrumented), "")
	told := testbed.Told(t, testbed.Succeed(t, cmd).Stdout)
	underHeavy := testbed.ReportOf(t, "-focus=main.heavy", folder)
	// The calls are estimated from draws, and may be unknown.
	if calls := underHeavy.Function("main.store").Calls; calls != nil && math.Abs(float64(*calls)/told["calls"]-1) > 0.25 {
		t.Errorf("store has %d calls under heavy, and truly %.0f", *calls, told["calls"])
	}
	// The program does little but store.
	wantCPU(t, underHeavy, "main.store", 0.75*float64(testbed.KernelCPU(cmd.ProcessState)))
}
