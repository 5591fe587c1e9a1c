package testbed

import (
	"os/exec"
	"strings"
	"testing"
)

// Dev returns a command of latecc-dev that takes a work folder.
func Dev(t testing.TB, command string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", append([]string{"run", "./cmd/latecc-dev", command, "-work=" + t.TempDir()}, args...)...)
	cmd.Dir = Root
	return cmd
}

// BuildVariant builds a program as one of the benchmark's variants, and returns the binary.
func BuildVariant(t testing.TB, variant, pkg string) string {
	t.Helper()
	return strings.TrimSpace(Succeed(t, Dev(t, "variant", variant, pkg)).Stdout)
}
