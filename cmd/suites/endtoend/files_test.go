package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/view/report"
	"latecc/cmd/suites/testbed"
)

func latecc(t *testing.T, dir string, args ...string) testbed.Result {
	t.Helper()
	cmd := exec.Command(testbed.Latecc, args...)
	cmd.Dir = dir
	return testbed.Run(t, cmd)
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// Every format version has a recording here, which must go on opening whole.
func TestRecordingsOfEveryVersionOpen(t *testing.T) {
	// The kernel's figure, as each header has it.
	charged := map[string]time.Duration{"version1.latecc": 5068924, "version2.latecc": 6976301, "version3.latecc": 230724246, "version4.latecc": 195835443}
	files, _ := filepath.Glob(filepath.Join(testbed.Root, "testdata", "recordings", "*.latecc"))
	if len(files) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range files {
		printed, err := os.ReadFile(strings.TrimSuffix(file, ".latecc") + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		r := testbed.ReportOf(t, file)
		if want := testbed.Told(t, "steps "+string(printed))["steps"]; r.Calls("main.step") != uint64(want) || len(r.Warnings) > 0 {
			t.Errorf("%s: %d calls of %.0f, warnings %q", file, r.Calls("main.step"), want, r.Warnings)
		}
		r.KernelCPU = charged[filepath.Base(file)]
		r.CheckCPU()
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	whole, err := os.ReadFile(filepath.Join(testbed.Root, "testdata", "recordings", "version1.latecc"))
	if err != nil {
		t.Fatal(err)
	}
	future := slices.Clone(whole)
	future[8] = 99
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"empty": "", "header": string(whole[:100]), "body": string(whole[:2000]), "future": string(future),
		"text": strings.Repeat("words\n", 500), "gzip": "\x1f\x8b\x08", "folder/other": "",
	})
	for name, cause := range map[string]string{
		"missing": "does not exist", "empty": "is empty", "header": "cut off", "body": "cut off", "future": "format version 99",
		"text": "not a latecc recording", "gzip": "gzip", "folder": "holds no recording", testbed.Latecc: "but a program",
	} {
		result := latecc(t, dir, "report", name)
		if result.Status != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, cause) || !strings.Contains(result.Stderr, name) {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestWrongCallsExitWithTwo(t *testing.T) {
	for call, hint := range map[string]string{
		"reprot": "did you mean report?", "report -jsno": "did you mean -json?", "run": "name a package",
		"run . file": "go after --", "run -mode=off .": "nothing to report", "run -include=./... .": "import path",
	} {
		if result := latecc(t, t.TempDir(), strings.Fields(call)...); result.Status != 2 || !strings.Contains(result.Stderr, hint) {
			t.Errorf("%s: %+v", call, result)
		}
	}
}

func copyOfSample(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testbed.Root, "testdata", "programs", "family"))); err != nil {
		t.Fatal(err)
	}
	writeFiles(t, dir, map[string]string{"go.mod": "module example.org/family\n\ngo 1.26\n"})
	return dir
}

func callsIn(t *testing.T, result testbed.Result, name string) (calls uint64, processes int) {
	t.Helper()
	doc := testbed.Decode[report.Document](t, result.Stdout)
	for _, f := range doc.Functions {
		if f.Name == name {
			calls = *f.Calls
		}
	}
	return calls, len(doc.Processes)
}

func TestAFolderMeansItsLatestRunWithItsChildren(t *testing.T) {
	dir := copyOfSample(t)
	testbed.Succeed(t, exec.Command("git", "init", "-q", dir))
	latecc(t, dir, "run", ".", "--", "1000")
	// The parent makes 7 calls, and its child, through a shell, 6.
	if calls, processes := callsIn(t, latecc(t, dir, "run", "-json", ".", "--", "7", "6"), "main.work"); calls != 13 || processes != 2 {
		t.Errorf("run: %d calls in %d processes", calls, processes)
	}
	if calls, processes := callsIn(t, latecc(t, dir, "report", "-json"), "main.work"); calls != 13 || processes != 2 {
		t.Errorf("report: %d calls in %d processes", calls, processes)
	}
	if calls, processes := callsIn(t, latecc(t, dir, "report", "-json", "-all", "latecc.out", "latecc.out"), "main.work"); calls != 1013 || processes != 3 {
		t.Errorf("report -all: %d calls in %d processes", calls, processes)
	}
	if status := testbed.Succeed(t, exec.Command("git", "-C", dir, "status", "--porcelain")).Stdout; strings.Contains(status, "latecc.out") {
		t.Errorf("git sees the recordings:\n%s", status)
	}

	latecc(t, dir, "run", "-mode=count", ".", "--", "1")
	if result := latecc(t, dir, "report", "-all"); !strings.Contains(result.Stderr, "different modes") {
		t.Errorf("no warning for mixed modes: %q", result.Stderr)
	}
}

func TestRunReportsAFailedProgramAndFails(t *testing.T) {
	result := latecc(t, copyOfSample(t), "run", "-json", ".", "--", "3", "many")
	if calls, _ := callsIn(t, result, "main.work"); calls != 3 || result.Status != 1 || !strings.Contains(result.Stderr, "exit status 2") {
		t.Errorf("%d calls, status %d: %s", calls, result.Status, result.Stderr)
	}
}

func TestRunAlwaysRunsTestsAndBenchmarks(t *testing.T) {
	dir := copyOfSample(t)
	const work = "example.org/family.work"
	for range 2 {
		if calls, _ := callsIn(t, latecc(t, dir, "run", "-json", "-test", "."), work); calls != 5 {
			t.Errorf("-test: %d calls", calls)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(dir, "latecc.out", "*.latecc")); len(files) != 2 {
		t.Errorf("two runs left %d recordings", len(files))
	}
	if calls, _ := callsIn(t, latecc(t, dir, "run", "-json", "-bench=.", "-benchtime=1234x", "."), work); calls != 1234 {
		t.Errorf("-bench: %d calls", calls)
	}
}
