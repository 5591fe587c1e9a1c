//go:build linux

package remarks

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/suites/testbed"
)

var long = flag.Bool("long", false, "follow the remarks on real libraries")

// A copyOf a library is a module in which its benchmark runs.
type copyOf struct {
	*testing.T
	folder string
	args   []string
}

func (c copyOf) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = c.folder, append(os.Environ(), "GOFLAGS=-mod=mod")
	return cmd
}

func (c copyOf) build(flags ...string) string {
	binary := filepath.Join(c.TempDir(), "test")
	testbed.Succeed(c.T, c.command("go", slices.Concat([]string{"test", "-c", "-vet=off", "-o", binary}, flags)...))
	return binary
}

func (c copyOf) record(probes string, settings ...string) string {
	cmd, folder := c.command(c.build("-toolexec="+probes), c.args...), c.TempDir()
	cmd.Env = slices.Concat(cmd.Env, settings, []string{"LATECC_OUT=" + folder})
	testbed.Succeed(c.T, cmd)
	return folder
}

// apply returns a function that undoes the tries.
func (c copyOf) apply(tries []try) (undo func()) {
	originals := map[string][]byte{}
	for _, try := range tries {
		name := filepath.Join(c.folder, try.file)
		text, err := os.ReadFile(name)
		if check(c.T, err); originals[name] == nil {
			originals[name] = text
		}
		for edit := range slices.Chunk(try.edits, 2) {
			if !strings.Contains(string(text), edit[0]) {
				c.Fatalf("%s has no %q", try.file, edit[0])
			}
			text = []byte(strings.Replace(string(text), edit[0], edit[1], 1))
		}
		check(c.T, os.WriteFile(name, text, 0o666))
	}
	return func() {
		for name, text := range originals {
			check(c.T, os.WriteFile(name, text, 0o666))
		}
	}
}

// gain is the share of CPU that one plain build saves over another, in turns.
func (c copyOf) gain(before, after string, rounds int) (gain, margin float64) {
	var cpu [2][]float64
	for range rounds {
		for i, binary := range []string{before, after} {
			cmd := c.command(binary, c.args...)
			testbed.Succeed(c.T, cmd)
			cpu[i] = append(cpu[i], float64(testbed.KernelCPU(cmd.ProcessState)))
		}
	}
	ratio, err := stats.PairedRatio(cpu[0], cpu[1])
	check(c.T, err)
	return 1 - ratio.Ratio, ratio.Margin()
}

// TestRemarksOnLibraries holds each remark's cost, and the gate's work, against what its remedy gains.
func TestRemarksOnLibraries(t *testing.T) {
	if !*long {
		testbed.LeaveTo(t, "remarks-gain")
	}
	var gainful, tried, near, large int
	for _, library := range libraries {
		c := copyOf{t, t.TempDir(), []string{"-test.run=^$", "-test.bench=" + library.benchmark, "-test.benchtime=" + library.operations}}
		source := testbed.Decode[struct{ Dir string }](t, testbed.Succeed(t, c.command("go", "mod", "download", "-json", library.module)).Stdout).Dir
		check(t, os.CopyFS(c.folder, os.DirFS(source)))
		plain, counted := c.build(), c.record("latecc -blocks", "LATECC_MODE=count")
		c.args = append(c.args, "-test.count=8")
		report := testbed.ReportOf(t, "-timer", "-explain", c.record("latecc", "LATECC_RATE=10000"))
		c.args = c.args[:len(c.args)-1]
		var whole float64
		for _, f := range report.Functions {
			if f.SelfNS != nil {
				whole += float64(*f.SelfNS)
			}
		}
		follow := func(name string, tries []try) float64 {
			defer c.apply(tries)()
			after := c.build()
			testbed.Succeed(t, c.command(after, "-test.short", "-test.skip=TestToml"))
			// One remedy's gain is small, and has to be known well.
			gain, margin := c.gain(plain, after, max(48/len(tries)/len(tries), 12))
			work := testbed.Decode[struct{ Totals map[string]*change.Change }](t, latecc(t, "diff", "-json", counted, c.record("latecc -blocks", "LATECC_MODE=count")).Stdout).Totals
			saved := func(metric string) float64 { return 1 - work[metric].After/work[metric].Before }
			t.Logf("%s, %s: gains %.1f%% ±%.1f; work %.1f%%, instructions %.1f%%", library.module, name, 100*gain, 100*margin, 100*saved("work"), 100*saved("instructions"))
			if math.Abs(gain) >= 0.1 {
				if large++; saved("work")*gain <= 0 {
					t.Error("the gate's work has the wrong sign")
				}
			}
			return gain
		}
		for n, try := range library.tries {
			i := slices.IndexFunc(report.Remarks, func(r remarks.Remark) bool {
				return r.Kind == try.kind && filepath.Base(r.File) == try.file && r.Line == try.line
			})
			if i < 0 {
				t.Errorf("%s has no remark for %s:%d", library.module, try.file, try.line)
				continue
			}
			cost := float64(report.Remarks[i].CostNS) / whole
			gain := follow(fmt.Sprintf("remark %d, %s at %s:%d, costs %.1f%%", i+1, try.kind, try.file, try.line, 100*cost), library.tries[n:n+1])
			if tried++; gain > cost/2 && gain < cost*2 {
				near++
			}
			if n > 0 && follow(fmt.Sprintf("the first %d together", n+1), library.tries[:n+1]) >= 0.1 && n == len(library.tries)-1 {
				gainful++
			}
		}
	}
	if t.Logf("%d libraries gain 10%%; %d of %d costs are within a factor of two; %d changes are of 10%% or more", gainful, near, tried, large); gainful < 2 || 2*near <= tried || large < 10 {
		t.Error("want 2 libraries, most costs, and 10 changes")
	}
}
