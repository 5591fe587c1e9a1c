//go:build linux

package witness

import (
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

func TestRealPrograms(t *testing.T) {
	source := func(path string) string { return testbed.Goroot(t, "src", path) }
	for _, p := range []struct {
		name string
		// steps take about 8 s of CPU.
		steps  int
		inputs []string
		quick  bool
	}{
		{name: "goja", steps: 80},
		{name: "sqlite", steps: 320},
		{name: "goldmark", steps: 8000, inputs: []string{source("cmd/compile/abi-internal.md"), source("runtime/HACKING.md")}},
		{name: "zstd", steps: 240, inputs: []string{source("net/http"), source("go/types")}},
		// It has the most goroutines, and so the most kinds of waits.
		{name: "bundler", steps: 30, inputs: []string{filepath.Join(testbed.Root, "testdata/bench/inputs/module.ts")}, quick: true},
	} {
		t.Run(p.name, func(t *testing.T) {
			if *long {
				p.steps *= 4
			} else if !p.quick {
				testbed.LeaveTo(t, "witness")
			}
			cmd, folder := testbed.Recorder(t, buildWitnessed(t, "./testdata/bench/libraries/"+p.name), "", append([]string{strconv.Itoa(p.steps)}, p.inputs...)...)
			witnesses := newTestimony(t)
			cmd.Env = append(cmd.Env, witnesses.settings()...)
			start := time.Now()
			testbed.Succeed(t, cmd)
			life := time.Since(start)

			cpu, tr := readCPU(t, witnesses), readTrace(t, witnesses)
			t.Run("CPU by function", func(t *testing.T) {
				figures := cpuByFunction(testbed.ReportOf(t, unseenByPprof+"|^"+markWorker+"$", folder), cpu.without(isMarkWorker))
				judge(t, append(figures, markingCPU(testbed.ReportOf(t, folder), cpu, tr)))
			})
			// Most of these programs hardly wait, so their figures need not be sharp.
			t.Run("waits", func(t *testing.T) {
				wantAgreement(t, waitsByKind(testbed.ReportOf(t, "-waits", "-focus="+programCode, folder), tr, programCode, life))
			})
		})
	}
}
