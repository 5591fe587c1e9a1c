package testbed

import (
	"os/exec"
	"testing"
)

// GVisor returns a command line that runs its arguments under runsc, with this machine's files and no network.
func GVisor(t testing.TB) []string {
	t.Helper()
	NeedRoot(t)
	runsc, err := exec.LookPath("runsc")
	if err != nil {
		t.Skip(err)
	}
	return []string{runsc, "--root=" + t.TempDir(), "--network=none", "--ignore-cgroups", "do", "--force-overlay=false"}
}
