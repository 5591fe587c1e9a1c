package accuracy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// truth is the ground-truth program, in both builds.
type truth struct{ plain, instrumented string }

func buildTruth(t *testing.T) truth {
	const program = "./testdata/programs/truth"
	return truth{testbed.Build(t, program), testbed.Build(t, program, testbed.Instrumented)}
}

// A run is one profile, and what the program measured meanwhile.
type run struct {
	told, toldPlain map[string]float64
	profile         *pprof.Profile
	report          *testbed.Report // nil under runtime/pprof
}

// plainTurn runs the plain build of the one program that is held against it. The
// machine's speed drifts, and that program's shares with it, so each profile has its own turn.
func (b truth) plainTurn(t *testing.T, program string) map[string]float64 {
	if program != "framework" {
		return nil
	}
	return finish(t, exec.Command(b.plain, program))
}

func (b truth) underLatecc(t *testing.T, program, mode string) *run {
	cmd, folder := testbed.Recorder(t, b.instrumented, mode, program)
	r := &run{toldPlain: b.plainTurn(t, program), told: finish(t, cmd), report: testbed.ReportOf(t, folder)}
	exported := filepath.Join(t.TempDir(), "cpu.pprof")
	testbed.Succeed(t, exec.Command(testbed.Latecc, "export", "-format=pprof", "-o", exported, folder))
	r.profile = readProfile(t, exported)
	return r
}

func (b truth) underPprof(t *testing.T, program string) *run {
	file := filepath.Join(t.TempDir(), "cpu.pprof")
	return &run{toldPlain: b.plainTurn(t, program), told: finish(t, exec.Command(b.plain, program, file)), profile: readProfile(t, file)}
}

func finish(t *testing.T, cmd *exec.Cmd) map[string]float64 {
	if cmd.Args[1] != "blocked" {
		return testbed.Told(t, testbed.Succeed(t, cmd).Stdout)
	}
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	testbed.StartAndReadLine(t, cmd)
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // the interrupt is its status
	return nil
}

func readProfile(t *testing.T, name string) *pprof.Profile {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	profile, err := pprof.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

func (r *run) cpuColumn() int {
	return slices.IndexFunc(r.profile.SampleType, func(t *pprof.ValueType) bool { return t.Type == "cpu" })
}

// sum returns the CPU of the stacks, innermost frame first, that match.
func (r *run) sum(matches func(stack []string) bool) (ns float64) {
	for _, sample := range r.profile.Sample {
		var stack []string
		for _, location := range sample.Location {
			for _, line := range location.Line {
				stack = append(stack, line.Function.Name)
			}
		}
		if matches(stack) {
			ns += float64(sample.Value[r.cpuColumn()])
		}
	}
	return ns
}

func (r *run) total(name string) float64 {
	return r.sum(func(stack []string) bool { return slices.Contains(stack, name) })
}

func (r *run) self(name string) float64 {
	return r.sum(func(stack []string) bool { return slices.Index(stack, name) == 0 })
}
