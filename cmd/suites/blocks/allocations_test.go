package blocks

import (
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestCountersTellTheObjectsThatSamplesEstimate(t *testing.T) {
	cmd, folder := recorder(t, build(t, "./testdata/programs/counted", withBlocks), "count")
	// Without a collection, the runtime allocates nothing for itself in there.
	cmd.Env = append(cmd.Env, "GOGC=off", "GODEBUG=memprofilerate=65536")
	testbed.Succeed(t, cmd)
	if f := testbed.ReportOf(t, folder).Function("main.allocate"); *f.AllocObjects != 120_000 || *f.AllocErrorObjects != 0 || *f.AllocErrorBytes == 0 {
		t.Errorf("main.allocate has %d±%d objects, and %d±%d bytes", *f.AllocObjects, *f.AllocErrorObjects, *f.AllocBytes, *f.AllocErrorBytes)
	}
}
