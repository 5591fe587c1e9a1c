package endtoend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/suites/rules"
	"latecc/cmd/suites/testbed"
)

// A rule about a view that was never read could not fail.
func TestTheRulesSeeEveryViewOfARecording(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/waking", testbed.Instrumented), "", "requests")
	testbed.Succeed(t, cmd)
	views, err := rules.Read(testbed.Latecc, testbed.ReportOf(t, folder).Processes[0].Recording)
	if err != nil {
		t.Fatal(err)
	}
	if len(views.Table.Functions) == 0 || len(views.Table.Waits) == 0 || len(views.Table.Labels) == 0 || views.Stacks == nil {
		t.Errorf("they see %d functions, %d waits and %d labels; stacks: %t", len(views.Table.Functions), len(views.Table.Waits), len(views.Table.Labels), views.Stacks != nil)
	}
}

func TestTheKernelsCPUIsFoundForARecording(t *testing.T) {
	_, r := testbed.Record(t, testbed.Build(t, "./testdata/programs/waking", testbed.Instrumented), "", "requests")
	if got := testbed.Charged(r.Processes[0]); got != r.KernelCPU {
		t.Errorf("the rules get %v, and the kernel charged %v", got, r.KernelCPU)
	}
}

// An accused test keeps the errors that it is given.
type accused struct {
	testing.TB
	errors []any
}

func (a *accused) Error(args ...any) { a.errors = append(a.errors, args...) }

func TestABadRecordingFailsTheTestThatLeftIt(t *testing.T) {
	var test accused
	t.Run("careless", func(t *testing.T) {
		test.TB = t
		testbed.Recorder(&test, "true", "")
		if err := os.WriteFile(filepath.Join(t.TempDir(), "bad.latecc"), []byte(strings.Repeat("rubbish ", 1000)), 0o600); err != nil {
			t.Fatal(err)
		}
	})
	if len(test.errors) != 1 {
		t.Errorf("it got the errors %v", test.errors)
	}
}
