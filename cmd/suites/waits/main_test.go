// Package waits tests who ended a wait, the timeline and the critical path.
package waits

import (
	"flag"
	"os/exec"
	"regexp"
	"testing"

	"latecc/cmd/suites/testbed"
)

var long = flag.Bool("long", false, "repeat more often, and run the example service for two minutes on a busy machine")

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

// wantExplanation holds what is said of a function's slowest call against a pattern.
func wantExplanation(t *testing.T, folder, function, want string) {
	t.Helper()
	if text := latecc(t, "report", "-slowest="+function, "-n=1", folder).Stdout; !regexp.MustCompile(want).MatchString(text) {
		t.Errorf("want %s in:\n%s", want, text)
	}
}
