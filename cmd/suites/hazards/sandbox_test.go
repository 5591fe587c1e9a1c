//go:build linux

package hazards

import (
	"os"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// Older releases of gVisor, Debian's among them, cannot set GS. Newer ones can.
func TestADefaultBuildRunsUnderGVisor(t *testing.T) {
	for _, buildMode := range []string{"exe", "pie"} {
		t.Run(buildMode, func(t *testing.T) {
			if buildMode == "pie" && os.Getenv("LATECC_TEST_SYSTEMS") == "" {
				testbed.LeaveTo(t, "systems")
			}
			t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -buildmode="+buildMode)
			runsUnderGVisor(t, "hazards", "stacks")
			runsUnderGVisor(t, "hazardscgo", "c-threads")
		})
	}
}

func runsUnderGVisor(t *testing.T, program, name string) {
	h := underGVisor(t, name)
	p := build(t, program)
	p.inEachMode(t, h, func(t *testing.T, mode string, plain, probed outcome) {
		if warning, rest, _ := strings.Cut(probed.stderr, "\n"); strings.HasSuffix(warning, "build with -toolexec='latecc -portable'") {
			if _, err := os.Stat(probed.folder); err == nil {
				t.Errorf("it recorded, though it said %q", warning)
			}
			probed.stderr = rest
		} else {
			h.checkCounts(t, mode, probed, testbed.ReportOf(t, probed.folder))
		}
		sameBehaviour(t, plain, probed)
	})
	sameBehaviour(t, p.run(t, p.plain, "", h), p.run(t, p.probed, "off", h))
}

func TestAPortableBuildCountsUnderGVisor(t *testing.T) {
	inGo := []hazard{underGVisor(t, "stacks"), underGVisor(t, "panics"), underGVisor(t, "coroutines"), underGVisor(t, "threads"), underGVisor(t, "registers")}
	build(t, "hazards", "-portable").survives(t, inGo...)
	build(t, "hazardscgo", "-portable").survives(t, underGVisor(t, "callbacks"), underGVisor(t, "c-threads"))
}

func underGVisor(t *testing.T, name string) hazard {
	if emulated() {
		testbed.LeaveTo(t, "test")
	}
	return hazard{name: name, launcher: testbed.GVisor(t)}
}
