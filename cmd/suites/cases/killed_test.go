//go:build linux

package cases

import (
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestAKillLosesNoMoreThanTheLastSample(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/killed", testbed.Instrumented)
	var got, want float64
	for range 8 {
		cmd, folder := testbed.Recorder(t, binary, "auto")
		want += testbed.Told(t, testbed.Run(t, cmd).Stdout)["burn"]
		got += float64(*testbed.ReportOf(t, folder).Function("main.burn").TotalNS)
	}
	if t.Logf("main.burn has %.0f ns of the %.0f that it used", got, want); got < want*2/3 {
		t.Fail()
	}
}
