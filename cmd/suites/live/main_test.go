//go:build linux

// Package live tests windows and latecc serve on running processes.
package live

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func serviceBinary(t *testing.T) string {
	return testbed.Build(t, testbed.ServicePackage, testbed.Instrumented)
}

func startService(t *testing.T, mode string, args ...string) *testbed.Service {
	t.Helper()
	return testbed.StartService(t, serviceBinary(t), mode, args...)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func latecc(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), testbed.Latecc, args...)
}

// A window is one on the service.
type window struct {
	*testbed.Window
	t *testing.T
}

func onTheService(t *testing.T, w *testbed.Window) *window {
	t.Helper()
	if !strings.HasPrefix(w.Notice, "latecc: watching service (PID ") {
		t.Fatalf("a window began with %q", w.Notice)
	}
	return &window{w, t}
}

func openWindow(t *testing.T, cmd *exec.Cmd) *window {
	t.Helper()
	return onTheService(t, testbed.OpenWindow(t, cmd))
}

func openReport(t *testing.T, args ...string) *window {
	t.Helper()
	return onTheService(t, testbed.OpenReport(t, args...))
}

func (w *window) interrupt() *window {
	w.Interrupt()
	return w
}

// A document is the JSON of a window.
type document struct {
	report.Document
	t *testing.T
}

func decode(t *testing.T, text string) document {
	t.Helper()
	d := document{testbed.Decode[report.Document](t, text), t}
	if d.warns("damaged") {
		t.Errorf("a sound recording was read as damaged: %q", d.Warnings)
	}
	return d
}

func (w *window) report() document {
	w.t.Helper()
	return decode(w.t, w.Output())
}

func (d document) find(name string) *model.Function {
	return (&testbed.Report{Document: d.Document}).Find(name)
}

func (d document) function(name string) *model.Function {
	d.t.Helper()
	f := d.find(name)
	if f == nil {
		d.t.Fatalf("the window does not list %s", name)
	}
	return f
}

func (d document) wantCalls(name string, want uint64) {
	d.t.Helper()
	if got := *d.function(name).Calls; got != want {
		d.t.Errorf("%s has %d calls in the window, want %d", name, got, want)
	}
}

func (d document) warns(text string) bool {
	return slices.ContainsFunc(d.Warnings, func(w string) bool { return strings.Contains(w, text) })
}

func (d document) wantWarning(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if !d.warns(text) {
			d.t.Errorf("no warning says %q: %q", text, d.Warnings)
		}
	}
}

func request(s *testbed.Service, path string, times int) {
	for range times {
		s.Get(path)
	}
}
