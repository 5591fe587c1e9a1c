//go:build linux

package stress

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"latecc/cmd/suites/testbed"
)

// buildWide builds the program wide with so many functions.
func buildWide(t *testing.T, functions int) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testbed.Root, "testdata", "programs", "wide"))))
	var source, list strings.Builder
	for i := range functions {
		fmt.Fprintf(&source, "//go:noinline\nfunc f%d(x int) int { return x + %[1]d }\n", i)
		fmt.Fprintf(&list, "f%d,\n", i)
	}
	text := fmt.Sprintf("package main\n%s\nvar all = []func(int) int{\n%s}\nfunc init() { functions = all }\n", &source, &list)
	check(t, os.WriteFile(filepath.Join(dir, "functions.go"), []byte(text), 0o600))
	cmd := exec.Command("go", "build", testbed.Instrumented, "-o", "wide", "main.go", "functions.go")
	cmd.Dir = dir
	testbed.Succeed(t, cmd)
	return filepath.Join(dir, "wide")
}

func TestEveryFunctionOnEveryP(t *testing.T) {
	for _, size := range []struct {
		procs, functions int
		limit            string
	}{{64, 1000, "4MiB"}, {64, 20_000, ""}, {256, 50_000, ""}} {
		t.Run(fmt.Sprint(size.procs, "x", size.functions), func(t *testing.T) {
			if size.limit == "" {
				onlyWith(t, "LATECC_TEST_WIDE", "wide")
			}
			binary := buildWide(t, size.functions)
			for _, mode := range modes {
				p := prepare(t, binary, mode).with("GOGC=off", fmt.Sprint("GOMAXPROCS=", size.procs), "LATECC_LIMIT="+size.limit).start()
				p.succeed()
				exact := 0
				report := p.report()
				for _, f := range report.Functions {
					if strings.HasPrefix(f.Name, "main.f") && f.Calls != nil && *f.Calls == uint64(size.procs) {
						exact++
					}
				}
				if exact != size.functions {
					t.Errorf("in %s mode, %d functions of %d have %d calls", mode, exact, size.functions, size.procs)
				}
				if report.Dropped > 0 && size.limit == "" {
					t.Errorf("in %s mode, %d events were dropped", mode, report.Dropped)
				}
				t.Logf("in %s mode the recording takes %d KiB", mode, diskUsed(t, p.recording())>>10)
			}
		})
	}
}

// If the threads that wait for room were sampled meanwhile, they would leave the watcher no core.
func TestEveryFunctionOnEveryPOfABusyMachine(t *testing.T) {
	onlyWith(t, "LATECC_TEST_WIDE", "wide")
	binary := buildWide(t, 50_000)
	for range 2 * runtime.NumCPU() {
		rival := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
		// The kernel may share the cores among sessions.
		rival.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
		check(t, rival.Start())
		t.Cleanup(func() { _ = rival.Wait() }) // it is killed
	}
	p := prepare(t, binary, "auto").with("GOGC=off", "GOMAXPROCS=256").start()
	p.succeed()
	if dropped := p.report().Dropped; dropped > 0 {
		t.Errorf("%d events were dropped", dropped)
	}
}

func TestCountBeyond32Bits(t *testing.T) {
	onlyWith(t, "LATECC_TEST_WIDE", "wide")
	for _, mode := range []string{"auto", "count"} {
		p := prepare(t, probed(t), mode, "billion").with("GOMAXPROCS=1").start()
		checkCounts(t, p.succeed(), p.report())
	}
}

func diskUsed(t *testing.T, path string) int64 {
	var status syscall.Stat_t
	check(t, syscall.Stat(path, &status))
	return max(status.Size, status.Blocks*512)
}

func TestShortProcessTakesLittleDisk(t *testing.T) {
	// The watcher can start before the process ends, or as it does.
	for _, procs := range slices.Repeat([]string{"2", "64"}, runs(t, 5)) {
		p := prepare(t, probed(t), "auto", "nothing").with("GOMAXPROCS=" + procs).start()
		p.succeed()
		if used := diskUsed(t, p.recording()); used > 64<<10 {
			t.Errorf("with %s Ps the recording takes %d bytes", procs, used)
		}
	}
}
