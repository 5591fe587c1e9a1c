package testbed

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"latecc/cmd/internal/view/report"
)

// A Window is a latecc command with -for, under way.
type Window struct {
	// Notice is the line in which it said what it watches.
	Notice string
	t      testing.TB
	Cmd    *exec.Cmd
	stdout bytes.Buffer
	stderr *bufio.Reader
}

// OpenWindow returns once cmd says that it is watching.
func OpenWindow(t testing.TB, cmd *exec.Cmd) *Window {
	t.Helper()
	w := &Window{t: t, Cmd: cmd}
	cmd.Stdout = &w.stdout
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	w.stderr = bufio.NewReader(stderr)
	if w.Notice, _ = w.stderr.ReadString('\n'); !strings.HasPrefix(w.Notice, "latecc: watching ") {
		t.Fatalf("%s began with %q", cmd, w.Notice)
	}
	return w
}

// OpenReport opens a window of report -json that lasts until it is interrupted or the
// process ends, so that a slow machine cannot end it early.
func OpenReport(t testing.TB, args ...string) *Window {
	t.Helper()
	return OpenWindow(t, exec.CommandContext(t.Context(), Latecc, append([]string{"report", "-json", "-for=10m"}, args...)...))
}

// Interrupt ends the window now.
func (w *Window) Interrupt() {
	w.t.Helper()
	if err := w.Cmd.Process.Signal(os.Interrupt); err != nil {
		w.t.Fatal(err)
	}
}

// Output waits for the window's end.
func (w *Window) Output() string {
	w.t.Helper()
	warnings, _ := io.ReadAll(w.stderr)
	if err := w.Cmd.Wait(); err != nil {
		w.t.Fatalf("%s: %v\n%s", w.Cmd, err, warnings)
	}
	return w.stdout.String()
}

// Report waits for the end of a window that prints JSON.
func (w *Window) Report() *Report {
	w.t.Helper()
	return &Report{Document: Decode[report.Document](w.t, w.Output()), t: w.t}
}
