package blocks

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

func TestTheTimedPartOfABenchmarkIsExact(t *testing.T) {
	dir, binary := filepath.Join(testbed.Root, "testdata", "programs", "timedlines"), filepath.Join(t.TempDir(), "test")
	if emulated {
		t.Setenv("GOARCH", "arm64")
	}
	testbed.Succeed(t, exec.Command("go", "test", "-c", "-vet=off", withBlocks, "-o", binary, dir))
	cmd, folder := recorder(t, binary, "count", "-test.bench=.", "-test.benchtime=100x")
	cmd.Env = append(cmd.Env, steady...)
	testbed.Succeed(t, cmd)

	file := filepath.Join(dir, "timedlines_test.go")
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	lines, checked := linesOf(testbed.ReportOf(t, "-timer", "-list=timedlines", folder)), 0
	for i, text := range strings.Split(string(source), "\n") {
		_, comment, _ := strings.Cut(text, "// ")
		if want, err := strconv.ParseUint(comment, 10, 64); err == nil {
			if got, margin, known := countOf(lines[place{file, i + 1}]); !known || got != want || margin != 0 {
				t.Errorf("%s: %d±%d (known: %v)", text, got, margin, known)
			}
			checked++
		}
	}
	if checked < 7 {
		t.Errorf("only %d lines say their count", checked)
	}
}

func TestALiveProcessSaysWhatIsUncertain(t *testing.T) {
	p := generate(1000, 25)
	cmd, folder := recorder(t, p.build(t, withBlocks), "count", "wait")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	var told strings.Builder
	for lines := bufio.NewScanner(stdout); lines.Scan() && lines.Text() != "waiting"; {
		told.WriteString(lines.Text() + "\n")
	}
	r, scores := p.compare(t, told.String(), folder)
	requireUncertain(t, r, scores)

	// Nothing happens in the window, though many calls are open throughout.
	window := testbed.ReportOf(t, "-for=300ms", folder)
	if i := slices.IndexFunc(window.Functions, func(f model.Function) bool { return f.Instructions != nil && strings.HasPrefix(f.Name, "main.bare") }); i >= 0 || window.Instructions == nil {
		t.Errorf("an idle window has instructions %v, and functions %+v", window.Instructions, window.Functions)
	}
}
