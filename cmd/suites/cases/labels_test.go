//go:build linux

package cases

import (
	"strings"
	"testing"

	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/suites/testbed"
)

func TestALabelSetInsideAHandlerMovesNoCPU(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/tenants", testbed.Instrumented)
	for _, ids := range []string{"same", "unique"} {
		t.Run(ids, func(t *testing.T) {
			cmd, folder := testbed.Recorder(t, binary, "", ids)
			told := testbed.Told(t, testbed.Succeed(t, cmd).Stdout)
			wantCPU(t, testbed.ReportOf(t, folder), "main.work", told["a"]+told["b"])
			for tenant, worked := range told {
				wantCPU(t, testbed.ReportOf(t, "-tagfocus=tenant=^"+tenant+"$", folder), "main.work", worked)
			}
		})
	}
}

func TestACallHasTheLabelsThatWereSetWhileItRan(t *testing.T) {
	t.Parallel()
	binary := testbed.Build(t, "./testdata/programs/relabelled", testbed.Instrumented)
	// The monotonic clock keeps every call out of the probes' assembly.
	for _, setting := range []string{"LATECC_CLOCK=auto", "LATECC_CLOCK=monotonic", "LATECC_MODE=full"} {
		t.Run(setting, func(t *testing.T) {
			cmd, folder := testbed.Recorder(t, binary, "")
			cmd.Env = append(cmd.Env, "LATECC_TIME=main.(*actor).outer,main.(*actor).middle,main.(*actor).inner", setting)
			told, got := testbed.Told(t, testbed.Succeed(t, cmd).Stdout), map[string]float64{}
			for _, key := range []string{"route", "tenant", "span"} {
				for _, g := range testbed.ReportOf(t, "-by="+key, `-filter=\.(outer|middle|inner)$`, folder).Groups {
					if g.Value != bylabel.None {
						got[strings.TrimPrefix(g.Function, "main.(*actor).")+"/"+key+"="+g.Value] = float64(g.Calls)
					}
				}
			}
			if len(told) != 27 || len(got) != 27 {
				t.Errorf("%d rows of %d", len(got), len(told))
			}
			for name, calls := range told {
				if got[name] != calls {
					t.Errorf("%s has %v calls, want %v", name, got[name], calls)
				}
			}
			f := testbed.ReportOf(t, "-tagfocus=route=^v$", folder).Function("main.(*actor).outer")
			if want := told["outer/route=v"]; f.Calls == nil || float64(*f.Calls) != want || f.P50NS == nil {
				t.Errorf("under a filter, outer has the calls %v and the p50 %v, want %v and any", f.Calls, f.P50NS, want)
			}
		})
	}
}
