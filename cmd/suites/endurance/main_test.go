//go:build linux

// Package endurance tests limits, privacy, and recordings that survive SIGKILL and damage.
package endurance

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const strainPackage = "./testdata/programs/strain"

// atFullSize is set by the targets of scripts/live.mk.
var atFullSize = os.Getenv("LATECC_TEST_LONG") != ""

func onlyAtFullSize(t *testing.T, target string) {
	if !atFullSize {
		testbed.LeaveTo(t, target)
	}
}

// sized returns full at full size, and otherwise quick.
func sized(quick, full int) int {
	if atFullSize {
		return full
	}
	return quick
}

// figures parses what strain printed.
func figures(t *testing.T, output string) map[string]int {
	t.Helper()
	all := map[string]int{}
	for line := range strings.Lines(output) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		value, err := strconv.Atoi(text)
		if err != nil {
			t.Fatal(err)
		}
		all[name] = value
	}
	return all
}

func recordingsIn(folder string) []string {
	paths, _ := filepath.Glob(filepath.Join(folder, "*"+store.Suffix)) // the pattern is sound
	return paths
}

func onlyRecording(t testing.TB, folder string) string {
	t.Helper()
	paths := recordingsIn(folder)
	if len(paths) != 1 {
		t.Fatalf("%s holds the recordings %q, want one", folder, paths)
	}
	return paths[0]
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stat(t *testing.T, path string) os.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	return info
}
