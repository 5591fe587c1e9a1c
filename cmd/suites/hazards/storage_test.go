//go:build linux

package hazards

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// shell returns a launcher that runs a script, in which "$@" is the program.
func shell(script string) []string { return []string{"sh", "-ec", script, "sh"} }

// contained returns a launcher with mounts and PIDs of its own, or skips the test.
func contained(t *testing.T, script string) []string {
	unshare := []string{"unshare", "--map-root-user", "--mount", "--pid", "--fork"}
	trial := slices.Concat(unshare, []string{"mount", "-t", "tmpfs", "tmpfs", t.TempDir()})
	if output, err := exec.Command(trial[0], trial[1:]...).CombinedOutput(); err != nil {
		t.Skipf("this system allows no private mounts: %v: %s", err, output)
	}
	return append(unshare, shell(script)...)
}

// isShort fails if a recording was left as long as its limit.
const isShort = `test -z "$(find . -name '*.latecc' -size +60M)"`

func TestStorage(t *testing.T) {
	p := build(t, "hazards")
	fill := []string{"fill"}

	p.survives(t,
		hazard{name: "close", launcher: shell(`"$@"; ` + isShort)},
		// Else the emulator's own malloc opens a file to count the cores, as threads start.
		hazard{name: "descriptors", env: []string{"MALLOC_ARENA_MAX=1"}},
		hazard{name: "size-limit", args: fill, launcher: shell(`ulimit -f 4096; exec "$@"`), dropsTimes: true, check: warnsInFullMode("reached its limit")},
	)
	p.runsUnrecorded(t, hazard{name: "tiny-size-limit", args: fill, launcher: shell(`ulimit -f 1; exec "$@"`)}, "file size limit")
	p.runsUnrecorded(t, hazard{name: "not-a-folder", args: fill, launcher: shell(`touch out; exec "$@"`)}, "not a folder")
	p.inEachMode(t, hazard{name: "remove"}, func(t *testing.T, _ string, plain, probed outcome) {
		sameBehaviour(t, plain, probed)
		if _, err := os.Stat(probed.folder); err == nil {
			t.Error("the removed folder is back")
		}
	})

	t.Run("mounts", func(t *testing.T) {
		const mount = "mkdir out; mount -t tmpfs tmpfs out -o "
		p.runsUnrecorded(t, hazard{name: "read-only", args: fill, launcher: contained(t, mount+`ro; "$@"`)}, "read-only file system")
		p.runsUnrecorded(t, hazard{name: "disk-full", args: fill, launcher: contained(t, mount+`size=16k; "$@"`)}, "no space left")
		const run = `; "$@"; cp -r out kept; umount out; rmdir out; mv kept out; `
		fills := contained(t, mount+"size=2m"+run)
		p.survives(t,
			hazard{name: "disk-fills", args: fill, launcher: fills, dropsTimes: true, check: warnsInFullMode("could not grow")},
			hazard{name: "no-fallocate", args: fill, launcher: contained(t, "mkdir out; mount -t ramfs ramfs out"+run+isShort)},
		)
		// The emulator ignores MADV_POPULATE_WRITE, by which a sparse file learns of a full disk in time.
		if !emulated() {
			p.survives(t, hazard{name: "close-and-fill", args: []string{"close"}, launcher: fills, dropsTimes: true, check: warnsInFullMode("could not grow")})
		}
	})

	t.Run("equal-pids", func(t *testing.T) {
		h, dir := hazard{name: "child", launcher: contained(t, `exec "$@"`)}, t.TempDir()
		var sum outcome
		for range 3 {
			o := p.runIn(t, dir, p.probed, "auto", h)
			for name, earlier := range sum.counts {
				o.counts[name] = ownCount{calls: earlier.calls + o.counts[name].calls}
			}
			sum = o
		}
		report := testbed.ReportOf(t, "-all", sum.folder)
		processes(3)(t, "auto", report)
		h.checkCounts(t, "auto", sum, report)
	})
}

func warnsInFullMode(about string) func(*testing.T, string, *testbed.Report) {
	return func(t *testing.T, mode string, report *testbed.Report) {
		if mode == "full" && !warned(report, about) {
			t.Errorf("no warning says %q: %q", about, report.Warnings)
		}
	}
}

// runsUnrecorded checks that the program runs as usual, after one line that gives the cause.
func (p *program) runsUnrecorded(t *testing.T, h hazard, cause string) {
	p.inEachMode(t, h, func(t *testing.T, _ string, plain, probed outcome) {
		line, rest, _ := strings.Cut(probed.stderr, "\n")
		if !strings.HasPrefix(line, "latecc: not recording") || !strings.Contains(line, cause) {
			t.Errorf("stderr starts with %q, want a line about %q", line, cause)
		}
		probed.stderr = rest
		sameBehaviour(t, plain, probed)
	})
}
