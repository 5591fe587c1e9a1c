// Package blocks tests -blocks against counts that owe nothing to it.
package blocks

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"latecc/cmd/internal/view/report"
	"latecc/cmd/suites/testbed"
)

const withBlocks = "-toolexec=latecc -blocks"

// emulated says that programs are built for arm64 and run under qemu.
var emulated = os.Getenv("LATECC_TEST_ARCH") == "arm64" && runtime.GOARCH != "arm64"

func TestMain(m *testing.M) { testbed.Main(m) }

func build(t *testing.T, pkg string, flags ...string) string {
	t.Helper()
	if emulated {
		t.Setenv("GOARCH", "arm64")
	}
	return testbed.Build(t, pkg, flags...)
}

// recorder is testbed.Recorder, under qemu if need be.
func recorder(t *testing.T, binary, mode string, args ...string) (cmd *exec.Cmd, folder string) {
	if emulated {
		return testbed.Recorder(t, "qemu-aarch64", mode, append([]string{binary}, args...)...)
	}
	return testbed.Recorder(t, binary, mode, args...)
}

// leaveToMakeBlocks skips a test that builds the standard library several more times.
func leaveToMakeBlocks(t *testing.T) {
	if os.Getenv("LATECC_TEST_BLOCKS") == "" {
		testbed.LeaveTo(t, "blocks")
	}
}

type place struct {
	file string
	line int
}

// linesOf returns the listed lines of a report. A line that starts a closure is its outer function's.
func linesOf(r *testbed.Report) map[place][]report.Line {
	starts := map[string]int{}
	for _, f := range r.Functions {
		starts[f.Name] = f.Line
	}
	lines, firstLines := map[place][]report.Line{}, map[place][]report.Line{}
	for _, listing := range r.Listings {
		for _, line := range listing.Lines {
			into := lines
			if line.Line == starts[listing.Function] {
				into = firstLines
			}
			if at := (place{line.File, line.Line}); line.Instructions != nil {
				into[at] = append(into[at], line)
			}
		}
	}
	for at, first := range firstLines {
		if lines[at] == nil {
			lines[at] = first
		}
	}
	return lines
}

// countOf sums a line over the functions that have it, as a closure has several names once its maker is inlined.
func countOf(lines []report.Line) (count, margin uint64, known bool) {
	for _, line := range lines {
		if line.Count == nil {
			return 0, 0, false
		}
		count, margin = count+*line.Count, margin+*line.CountError
	}
	return count, margin, len(lines) > 0
}
