// Package views tests report, export and diff on real recordings.
package views

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const viewsProgram = "./testdata/programs/views"

// recorded returns the folder of a run of the views program.
func recorded(t *testing.T, mode string) string {
	t.Helper()
	binary, folder := filepath.Join(testbed.Shared, "views"), filepath.Join(testbed.Shared, mode)
	if _, err := os.Stat(binary); err != nil {
		build := exec.Command("go", "build", testbed.Instrumented, "-o", binary, viewsProgram)
		build.Dir = testbed.Root
		testbed.Succeed(t, build)
	}
	if _, err := os.Stat(folder); err != nil {
		recordTo(t, folder, binary, mode)
	}
	return folder
}

func recordTo(t *testing.T, folder, binary, mode string) {
	t.Helper()
	cmd, _ := testbed.Recorder(t, binary, mode)
	cmd.Env = append(cmd.Env, "LATECC_OUT="+folder)
	testbed.Succeed(t, cmd)
}

func load(t *testing.T, rec string) *profile.Profile {
	t.Helper()
	return merge.Build(testbed.Recordings(t, rec)...)
}

func latecc(t *testing.T, args ...string) string {
	t.Helper()
	return testbed.Succeed(t, exec.Command(testbed.Latecc, args...)).Stdout
}

// refused checks that a call ends with status, and says why.
func refused(t *testing.T, status int, message string, args ...string) {
	t.Helper()
	got := testbed.Run(t, exec.Command(testbed.Latecc, args...))
	if got.Status != status || !strings.Contains(got.Stderr, message) {
		t.Errorf("latecc %s: status %d and %q, want %d and %q", strings.Join(args, " "), got.Status, got.Stderr, status, message)
	}
}

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// cells returns the fields of the first line that ends with last.
func cells(t *testing.T, text, last string) []string {
	t.Helper()
	for line := range strings.Lines(text) {
		if strings.HasSuffix(line, " "+last+"\n") {
			return strings.Fields(line)
		}
	}
	t.Fatalf("no line ends with %q in:\n%s", last, text)
	return nil
}

// lineOf finds the line of the views program that has a comment.
func lineOf(t *testing.T, comment string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testbed.Root, viewsProgram, "main.go"))
	if err != nil {
		t.Fatal(err)
	}
	return 1 + slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasSuffix(line, "// "+comment) })
}

// near allows for the rounding of each entry to a whole number.
func near(a, b int64) bool { return max(a-b, b-a) <= 1000 }
