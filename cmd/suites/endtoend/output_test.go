package endtoend

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestGofmtWritesTheSameBytes(t *testing.T) {
	files, err := filepath.Glob(testbed.Goroot(t, "src", "go", "types", "*.go"))
	if err != nil || len(files) < 50 {
		t.Fatalf("%d files: %v", len(files), err)
	}
	args := append([]string{"-s", "-r=a != nil -> nil != a"}, files...)
	want := testbed.Succeed(t, exec.Command(testbed.Build(t, "cmd/gofmt"), args...))
	instrumented := testbed.Build(t, "cmd/gofmt", testbed.Instrumented)
	for _, mode := range []string{"auto", "full", "count"} {
		got, report := testbed.Record(t, instrumented, mode, args...)
		if got != want {
			t.Errorf("%s mode changes the output", mode)
		}
		if calls := report.Calls("main.processFile"); calls != uint64(len(files)) {
			t.Errorf("%s mode: %d calls of processFile for %d files", mode, calls, len(files))
		}
	}
}

func TestCompilerWritesTheSameBytes(t *testing.T) {
	if os.Getenv("LATECC_TEST_PGO") == "" {
		testbed.LeaveTo(t, "same-code")
	}
	dir := t.TempDir()
	list := func(format string, flags ...string) string {
		return testbed.Succeed(t, exec.Command("go", append(append([]string{"list", "-f", format}, flags...), "go/types")...)).Stdout
	}
	imports := filepath.Join(dir, "importcfg")
	if err := os.WriteFile(imports, []byte(list("{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}", "-deps", "-export")), 0o666); err != nil {
		t.Fatal(err)
	}
	sources := strings.Split(strings.TrimSpace(list("{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}")), "\n")
	object := filepath.Join(dir, "types.a")
	args := append([]string{"-p", "go/types", "-std", "-c=2", "-pack", "-importcfg", imports, "-o", object}, sources...)
	takeObject := func() []byte {
		content, err := os.ReadFile(object)
		if err == nil {
			err = os.Remove(object)
		}
		if err != nil {
			t.Fatal(err)
		}
		return content
	}

	// Not through go tool, which sets GOROOT and so changes the paths in the object.
	stock := testbed.Succeed(t, exec.Command("go", "tool", "-n", "compile"))
	testbed.Succeed(t, exec.Command(strings.TrimSpace(stock.Stdout), args...))
	want := takeObject()
	_, report := testbed.Record(t, testbed.Build(t, "cmd/compile", testbed.Instrumented, "-pgo=off", "-ldflags=-w"), "auto", args...)
	if !bytes.Equal(takeObject(), want) {
		t.Error("the instrumented compiler wrote another object file")
	}
	if calls := report.Calls("cmd/compile/internal/syntax.Parse"); calls != uint64(len(sources)) {
		t.Errorf("%d calls of Parse for %d files", calls, len(sources))
	}
	report.CheckCPU()
}
