// Package page tests the HTML page in a real browser, against report -json.
package page

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, func() { stopBrowser() }) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recorded returns the folder of a run.
func recorded(t *testing.T, pkg, toolexec, mode string, args ...string) string {
	t.Helper()
	binary := filepath.Join(testbed.Shared, toolexec, filepath.Base(pkg))
	folder := binary + "-" + mode + strings.Join(args, "")
	if _, err := os.Stat(binary); err != nil {
		build := exec.Command("go", "build", toolexec, "-ldflags=-w", "-o", binary, pkg)
		build.Dir = testbed.Root
		testbed.Succeed(t, build)
	}
	if _, err := os.Stat(folder); err != nil {
		cmd, _ := testbed.Recorder(t, binary, mode, args...)
		cmd.Env = append(cmd.Env, "LATECC_OUT="+folder)
		testbed.Succeed(t, cmd)
	}
	return folder
}

const viewsProgram = "./testdata/programs/views"

// views is a small program whose calls are known.
func views(t *testing.T, mode string) string {
	return recorded(t, viewsProgram, testbed.Instrumented, mode)
}

// orders is a web service in the default mode.
func orders(t *testing.T, fault string) string {
	return recorded(t, "./examples/orders", testbed.Instrumented, "auto", "-for=700ms", "-fault="+fault)
}

func latecc(t *testing.T, args ...string) string {
	t.Helper()
	return testbed.Succeed(t, exec.Command(testbed.Latecc, args...)).Stdout
}

// exported returns the URL of a page, which is written once for the same arguments.
func exported(t *testing.T, args ...string) string {
	t.Helper()
	file := filepath.Join(testbed.Shared, fmt.Sprintf("%x.html", sha256.Sum256(fmt.Appendf(nil, "%q", args))))
	if _, err := os.Stat(file); err != nil {
		latecc(t, append([]string{"export", "-o", file}, args...)...)
	}
	return "file://" + file
}

func written(t *testing.T, write func(io.Writer) error) (url string, size int) {
	var content bytes.Buffer
	check(t, write(&content))
	file := filepath.Join(t.TempDir(), "page.html")
	check(t, os.WriteFile(file, content.Bytes(), 0o666))
	return "file://" + file, content.Len()
}

func load(t *testing.T, rec string) *profile.Profile {
	t.Helper()
	return merge.Build(testbed.Recordings(t, rec)...)
}

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

// These spell a field of the report as the terminal does.

func spell[Number int | int64 | uint64](format func(float64) string, n *Number) string {
	if n == nil {
		return display.Unknown
	}
	return format(float64(*n))
}

func duration(ns *int64) string                           { return spell(display.Duration, ns) }
func size(bytes *int64) string                            { return spell(display.Bytes, bytes) }
func count[Number int | int64 | uint64](n *Number) string { return spell(display.Count, n) }
func percent(part, whole int64) string                    { return display.Percent(float64(part), float64(whole)) }
