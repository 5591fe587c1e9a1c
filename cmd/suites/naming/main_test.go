// Package naming tests that time, calls and allocations get the right name, file and line.
package naming

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const program = "./testdata/programs/naming"

func built(t *testing.T) string { return testbed.Build(t, program, testbed.Instrumented) }

// record runs one of the program's cases, and returns the folder of its recording and its output.
func record(t *testing.T, mode string, args ...string) (folder, output string) {
	t.Helper()
	cmd, folder := testbed.Recorder(t, built(t), mode, args...)
	return folder, testbed.Succeed(t, cmd).Stdout
}

func latecc(t *testing.T, args ...string) string {
	t.Helper()
	return testbed.Succeed(t, exec.Command(testbed.Latecc, args...)).Stdout
}

// pprof returns what go tool pprof says of a recording's export.
func pprof(t *testing.T, folder string, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cpu.pprof")
	latecc(t, "export", "-o", file, folder)
	return testbed.Succeed(t, exec.Command("go", append(append([]string{"tool", "pprof"}, args...), file)...)).Stdout
}

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.5000s", want, text)
		}
	}
}
