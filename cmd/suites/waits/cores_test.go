//go:build linux

package waits

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

// serve has something done to the service meanwhile, and returns its folder.
func serve(t *testing.T, meanwhile func(*exec.Cmd)) string {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, wakingPackage, testbed.Instrumented), "", "served")
	testbed.StartAndReadLine(t, cmd)
	meanwhile(cmd)
	_ = cmd.Wait() // its last lines find nobody to read them
	return folder
}

// wantNoCore requires that of the handler's slowest calls, which take a millisecond by themselves.
func wantNoCore(t *testing.T, folder string, least time.Duration, says string) {
	t.Helper()
	slow := 0
	for _, call := range testbed.ReportOf(t, "-slowest=main.answer", folder).Slowest {
		if call.WallNS < int64(least) {
			continue
		}
		if slow++; call.Cause == nil || !strings.Contains(*call.Cause, says) || call.RunningNS > call.WallNS/10 {
			t.Errorf("want %q of %+v", says, call.Explain())
		}
	}
	if slow == 0 {
		t.Errorf("no call took %v", least)
	}
}

func TestAStopIsNoRunning(t *testing.T) {
	const stops, length = 3, 300 * time.Millisecond
	folder := serve(t, func(cmd *exec.Cmd) {
		for range stops {
			time.Sleep(200 * time.Millisecond)
			_ = cmd.Process.Signal(syscall.SIGSTOP)
			time.Sleep(length)
			_ = cmd.Process.Signal(syscall.SIGCONT)
		}
	})
	wantNoCore(t, folder, length*9/10, "without a core, as under")
	r := testbed.ReportOf(t, "-critical", folder)
	if kinds := r.CriticalPath.Kinds; kinds["off-cpu"] < int64(stops*length)*9/10 || kinds["running"] > r.CPUNS {
		t.Errorf("a run with %d ns of CPU has the path %+v", r.CPUNS, r.CriticalPath)
	}
	wantExplanation(t, folder, "main.mix", `why +went \S+ without a core.*\n +time +running \S+, off CPU 3\d\dms`)
	if mix := r.Function("main.mix"); *mix.OffCPUNS < int64(length)*9/10 || *mix.OffCPUNS > *mix.RunnableNS {
		t.Errorf("main.mix was off the CPU for %d ns, and runnable for %d", *mix.OffCPUNS, *mix.RunnableNS)
	}
	if text := latecc(t, "report", folder).Stdout; !strings.Contains(text, "Core: running goroutines went") {
		t.Errorf("no finding in:\n%s", text)
	}
	text := latecc(t, "report", "-waits", folder).Stdout
	_, said, _ := strings.Cut(text, "In no row: ")
	said, _, _ = strings.Cut(said, " in which the kernel kept running goroutines off the CPU")
	if offCPU, err := time.ParseDuration(said); err != nil || offCPU < stops*length*9/10 {
		t.Errorf("no word of %v off the CPU in:\n%s", stops*length, text)
	}
}

// Only the watcher notices such a stop, and not before it is due to wake.
func TestAStopThatFindsNoGoroutineRunningCountsWhole(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, wakingPackage, testbed.Instrumented), "", "dozing")
	testbed.StartAndReadLine(t, cmd)
	const stops, length = 3, 300 * time.Millisecond
	for range stops {
		time.Sleep(length)
		_ = cmd.Process.Signal(syscall.SIGSTOP)
		time.Sleep(length)
		_ = cmd.Process.Signal(syscall.SIGCONT)
	}
	_ = cmd.Wait()
	if path := testbed.ReportOf(t, "-critical", folder).CriticalPath; path.Kinds["off-cpu"] < int64(stops*length)*9/10 {
		t.Errorf("%d stops of %v give the path %+v", stops, length, path)
	}
}

// A stop that finds the thread in a probe is noticed when another call has begun, and belongs to that one's callers.
func TestAStopBetweenCallsIsNoRunning(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, wakingPackage, testbed.Instrumented), "full", "brief-calls")
	testbed.StartAndReadLine(t, cmd)
	const stops, length = 20, 30 * time.Millisecond
	for range stops {
		time.Sleep(3 * time.Millisecond)
		_ = cmd.Process.Signal(syscall.SIGSTOP)
		time.Sleep(length)
		_ = cmd.Process.Signal(syscall.SIGCONT)
	}
	_ = cmd.Wait()
	r := testbed.ReportOf(t, "-slowest=main.briefCalls", folder)
	if call := r.Slowest[0]; call.RunnableNS < int64(stops*length)*95/100 || call.RunningNS > r.CPUNS {
		t.Errorf("a run with %d ns of CPU, and %d stops of %v, has the call %+v", r.CPUNS, stops, length, call.Explain())
	}
}

// newQuota returns a cgroup below the test's own, which may use a fifth of a core.
func newQuota(t *testing.T) (folder string, err error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return "", err
	}
	file, limit := "cpu.max", "20000 100000"
	for line := range strings.Lines(string(own)) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case fields[1] == "cpu" || fields[1] == "cpu,cpuacct":
			folder, file, limit = filepath.Join("/sys/fs/cgroup", fields[1], fields[2]), "cpu.cfs_quota_us", "20000"
		case fields[1] == "" && folder == "":
			folder = filepath.Join("/sys/fs/cgroup", fields[2])
		}
	}
	if folder, err = os.MkdirTemp(folder, "latecc-test"); err != nil {
		return "", err
	}
	t.Cleanup(func() { _ = os.Remove(folder) })
	return folder, os.WriteFile(filepath.Join(folder, file), []byte(limit), 0o666)
}

func TestAQuotaIsNamed(t *testing.T) {
	if !*long {
		testbed.LeaveTo(t, "explanations")
	}
	group, err := newQuota(t)
	if err != nil {
		t.Skip("needs root, and a cgroup with the CPU controller: ", err)
	}
	cmd, folder := testbed.Recorder(t, "sh", "", "-c", `echo $$ >"$0/cgroup.procs" && exec "$1" served`, group, testbed.Build(t, wakingPackage, testbed.Instrumented))
	testbed.Succeed(t, cmd)
	wantNoCore(t, folder, 40*time.Millisecond, "without a core, in a process that its CPU quota throttles")

	stat, err := os.ReadFile(filepath.Join(group, "cpu.stat"))
	if err != nil {
		t.Fatal(err)
	}
	var throttled float64
	text := latecc(t, "report", folder).Stdout
	_, count, _ := strings.Cut(strings.Join(strings.Fields(text), " "), "the CPU quota throttled ")
	// The periods before the watcher's first beat are not counted.
	if _, err := fmt.Sscan(count, &throttled); err != nil || throttled > testbed.Told(t, string(stat))["nr_throttled"] || throttled < testbed.Told(t, string(stat))["nr_throttled"]-3 {
		t.Errorf("the cgroup says\n%s\nand the report\n%s", stat, text)
	}
}
