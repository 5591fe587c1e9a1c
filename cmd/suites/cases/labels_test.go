//go:build linux

package cases

import (
	"testing"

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
