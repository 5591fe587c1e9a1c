package testbed

import (
	"os/exec"
	"testing"
)

// Dev returns a command of latecc-dev that takes a work folder.
func Dev(t testing.TB, command string, args ...string) *exec.Cmd {
	return devIn(t.TempDir(), command, args...)
}

func devIn(work, command string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", append([]string{"run", "./cmd/latecc-dev", command, "-work=" + work}, args...)...)
	cmd.Dir = Root
	return cmd
}
