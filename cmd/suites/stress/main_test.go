//go:build linux

// Package stress tests that the runtime harms no program and loses no count, however
// its threads interleave and whatever the system does to the recording.
package stress

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var modes = []string{"auto", "full", "count"}

func build(t *testing.T, program string, flags ...string) string {
	t.Helper()
	return testbed.Build(t, "./testdata/programs/"+program, flags...)
}

func probed(t *testing.T) string { return build(t, "stress", testbed.Instrumented) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A process runs until its input ends.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	folder string
	input  io.WriteCloser
	output *bufio.Reader
	stderr bytes.Buffer
}

// prepare returns a process that has not started yet.
func prepare(t *testing.T, binary, mode string, args ...string) *process {
	p := &process{t: t}
	p.cmd, p.folder = testbed.Recorder(t, binary, mode, args...)
	return p
}

func (p *process) with(variables ...string) *process {
	p.cmd.Env = append(p.cmd.Env, variables...)
	return p
}

func (p *process) recordingTo(folder string) *process {
	p.folder = folder
	return p.with("LATECC_OUT=" + folder)
}

func (p *process) start() *process {
	p.t.Helper()
	output, err := p.cmd.StdoutPipe()
	check(p.t, err)
	p.input, err = p.cmd.StdinPipe()
	check(p.t, err)
	p.output, p.cmd.Stderr = bufio.NewReader(output), &p.stderr
	check(p.t, p.cmd.Start())
	return p
}

func (p *process) awaitLine() *process {
	p.t.Helper()
	if _, err := p.output.ReadString('\n'); err != nil {
		p.t.Fatalf("the program ended early: %+v", p.finish())
	}
	return p
}

// tell has the scenario obey carry out some commands.
func (p *process) tell(commands ...string) *process {
	p.t.Helper()
	for _, command := range commands {
		fmt.Fprintln(p.input, command)
		p.awaitLine()
	}
	return p
}

// An outcome is what a process left, besides its recording.
type outcome struct{ status, stdout, stderr string }

const success = "exit status 0"

func (p *process) finish() outcome {
	p.t.Helper()
	p.input.Close()
	// A process that hangs says where.
	defer time.AfterFunc(2*time.Minute, func() { _ = p.cmd.Process.Signal(syscall.SIGQUIT) }).Stop()
	stdout, err := io.ReadAll(p.output)
	check(p.t, err)
	_ = p.cmd.Wait() // the status says it all
	return outcome{p.cmd.ProcessState.String(), string(stdout), p.stderr.String()}
}

// succeed returns the output of a process that must end well and in silence.
func (p *process) succeed() string {
	p.t.Helper()
	o := p.finish()
	if o.status != success || o.stderr != "" {
		p.t.Fatalf("%s\n%s%s", o.status, o.stdout, o.stderr)
	}
	return o.stdout
}

func (p *process) recording() string {
	p.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(p.folder, "*.latecc"))
	if len(paths) != 1 {
		p.t.Fatalf("%s has the recordings %q, want one", p.folder, paths)
	}
	return paths[0]
}

func (p *process) report() *testbed.Report {
	p.t.Helper()
	return testbed.ReportOf(p.t, p.recording())
}

// window runs latecc report -for. If that fails, the process may have too.
func (p *process) window(length time.Duration) *testbed.Report {
	p.t.Helper()
	result := testbed.Run(p.t, exec.Command(testbed.Latecc, "report", "-json", "-for="+length.String(), p.recording()))
	if result.Status != 0 {
		p.t.Fatalf("the window failed: %s\nthe program: %+v", result.Stderr, p.finish())
	}
	return new(testbed.Decode[testbed.Report](p.t, result.Stdout))
}

// checkCounts holds a report against the counts that the program printed.
func checkCounts(t *testing.T, stdout string, report *testbed.Report) {
	t.Helper()
	for name, want := range testbed.Told(t, stdout) {
		if strings.HasPrefix(name, "main.") && want > 0 && report.Calls(name) != uint64(want) {
			t.Errorf("%s has %d calls, want %.0f", name, report.Calls(name), want)
		}
	}
	if warned(report, "damaged") {
		t.Errorf("warnings: %q", report.Warnings)
	}
}

func warned(report *testbed.Report, about string) bool {
	return slices.ContainsFunc(report.Warnings, func(w string) bool { return strings.Contains(w, about) })
}

func checkWarning(t *testing.T, report *testbed.Report, about string) {
	t.Helper()
	if !warned(report, about) {
		t.Errorf("no warning says %q: %q", about, report.Warnings)
	}
}

// onlyWith leaves a test to the make target that sets a variable, and returns its value.
func onlyWith(t *testing.T, variable, target string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		testbed.LeaveTo(t, target)
	}
	return value
}
