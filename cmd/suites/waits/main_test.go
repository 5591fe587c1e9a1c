// Package waits tests who ended a wait, the timeline and the critical path.
package waits

import (
	"os/exec"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const wakingPackage = "./testdata/programs/waking"

// run records a scenario, and returns what the program told and its folder.
func run(t *testing.T, binary string, env []string, args ...string) (told map[string]float64, folder string) {
	t.Helper()
	cmd, folder := testbed.Recorder(t, binary, "", args...)
	cmd.Env = append(cmd.Env, env...)
	return testbed.Told(t, testbed.Succeed(t, cmd).Stdout), folder
}

func latecc(t *testing.T, args ...string) testbed.Result {
	t.Helper()
	return testbed.Run(t, exec.Command(testbed.Latecc, args...))
}
