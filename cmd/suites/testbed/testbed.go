// Package testbed gives tests a real latecc, real builds and their reports.
package testbed

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/report"
)

var (
	// Root is the repository's top folder.
	Root string
	// Latecc is the command under test.
	Latecc string
	// Shared is a folder that outlives single tests, so that a program is built or recorded once.
	Shared string
)

// Main builds latecc, puts it on PATH and runs the tests, and then the clean-ups. Call it from TestMain.
func Main(m *testing.M, cleanUps ...func()) {
	dir, err := os.MkdirTemp("", "latecc-test")
	if err == nil {
		defer os.RemoveAll(dir)
		err = setUp(dir)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
	for _, cleanUp := range cleanUps {
		cleanUp()
	}
	if err := Validate(Shared); err != nil {
		panic(err)
	}
}

func setUp(dir string) error {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	Root, Latecc, Shared = filepath.Dir(string(goMod)), filepath.Join(dir, "latecc"), filepath.Join(dir, "shared")
	if err := os.Mkdir(Shared, 0o700); err != nil {
		return err
	}
	// make test links it once for all suites.
	build := exec.Command("go", "build", "-ldflags=-w", "-o", Latecc, "latecc/cmd/latecc")
	if built := os.Getenv("LATECC_TEST_BINARY"); built != "" {
		build = exec.Command("cp", built, Latecc)
	}
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building latecc: %w\n%s", err, output)
	}
	for _, name := range []string{"LATECC_MODE", "LATECC_OUT", "LATECC_LIMIT", "COLUMNS"} {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	return os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 after a signal
}

// Run runs cmd to its end, whatever its status.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	watch(t)
	defer noteCPU(cmd, time.Now())
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, ran := errors.AsType[*exec.ExitError](err); !ran {
			t.Fatal(err)
		}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Succeed runs cmd, and fails the test unless it exits with 0.
func Succeed(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	result := Run(t, cmd)
	if result.Status != 0 {
		t.Fatalf("%s: %v\n%s%s", strings.Join(cmd.Args, " "), cmd.ProcessState, result.Stdout, result.Stderr)
	}
	return result
}

// Recorder returns a run of binary in a mode, and the new folder that it records to.
func Recorder(t testing.TB, binary, mode string, args ...string) (cmd *exec.Cmd, folder string) {
	watch(t)
	folder = filepath.Join(t.TempDir(), "latecc.out")
	cmd = exec.CommandContext(t.Context(), binary, args...)
	made := time.Now()
	t.Cleanup(func() { noteCPU(cmd, made) })
	cmd.Env = append(os.Environ(), "LATECC_OUT="+folder, "LATECC_MODE="+mode)
	return cmd, folder
}

// Record runs binary to a successful end, and returns its output and its report.
func Record(t testing.TB, binary, mode string, args ...string) (Result, *Report) {
	t.Helper()
	cmd, folder := Recorder(t, binary, mode, args...)
	result, r := Succeed(t, cmd), ReportOf(t, folder)
	r.KernelCPU = KernelCPU(cmd.ProcessState)
	return result, r
}

// A Report is the output of latecc report -json.
type Report struct {
	report.Document
	// KernelCPU is what the kernel reported for the run, if the test knows.
	KernelCPU time.Duration
	t         testing.TB
}

// ReportOf runs latecc report -json with more arguments.
func ReportOf(t testing.TB, args ...string) *Report {
	t.Helper()
	output := Succeed(t, exec.Command(Latecc, append([]string{"report", "-json"}, args...)...))
	return &Report{Document: Decode[report.Document](t, output.Stdout), t: t}
}

// Recordings decodes those of a file or a folder, for what no report shows.
func Recordings(t testing.TB, path string) []*recording.Recording {
	t.Helper()
	recordings, err := store.Finder{}.Load([]string{path})
	if err != nil {
		t.Fatal(err)
	}
	return recordings
}

// Decode parses JSON that a command printed.
func Decode[Value any](t testing.TB, text string) (value Value) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}

// Find returns the named function, or nil.
func (r *Report) Find(name string) *model.Function {
	if i := slices.IndexFunc(r.Functions, func(f model.Function) bool { return f.Name == name }); i >= 0 {
		return &r.Functions[i]
	}
	return nil
}

// Function returns the named function, and fails the test if it is not listed.
func (r *Report) Function(name string) *model.Function {
	r.t.Helper()
	f := r.Find(name)
	if f == nil {
		r.t.Fatalf("the report does not list %s", name)
	}
	return f
}

// Calls returns a function's count, and fails the test if it has none.
func (r *Report) Calls(name string) uint64 {
	r.t.Helper()
	if calls := r.Function(name).Calls; calls != nil {
		return *calls
	}
	r.t.Fatalf("the report has no count for %s", name)
	return 0
}

// Goroot returns a path below the GOROOT that tests build with.
func Goroot(t testing.TB, elements ...string) string {
	t.Helper()
	root := strings.TrimSpace(Succeed(t, exec.Command("go", "env", "GOROOT")).Stdout)
	return filepath.Join(append([]string{root}, elements...)...)
}

// Told parses the lines of a name and a number in which test programs give their own measurements.
func Told(t testing.TB, output string) map[string]float64 {
	t.Helper()
	told := map[string]float64{}
	for line := range strings.Lines(output) {
		var name string
		var value float64
		if _, err := fmt.Sscan(line, &name, &value); err != nil {
			t.Fatalf("%v in line %q", err, line)
		}
		told[name] = value
	}
	return told
}

// StartAndReadLine starts cmd, and returns its first line of output and the rest of the pipe.
func StartAndReadLine(t testing.TB, cmd *exec.Cmd) (string, io.ReadCloser) {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%s printed no line: %v", cmd.Path, err)
	}
	return line, stdout
}
