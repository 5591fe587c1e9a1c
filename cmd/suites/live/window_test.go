//go:build linux

package live

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
	"golang.org/x/sys/unix"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
)

func served(t *testing.T, s *testbed.Service) uint64 {
	return testbed.Decode[uint64](t, s.Get("/served"))
}

// kernelCPU returns the CPU that the kernel has charged to a running service.
func kernelCPU(t *testing.T, s *testbed.Service) time.Duration {
	// The ID that clock_getcpuclockid(3) gives.
	clock := int32(^s.Cmd.Process.Pid<<3 | 2)
	var now unix.Timespec
	check(t, unix.ClockGettime(clock, &now))
	return time.Duration(now.Nano())
}

func TestCountMatchesRequestsUnderLoad(t *testing.T) {
	s := startService(t, "auto", "-times")
	const connections = 4
	stop := s.Load(connections, "/browse", "/checkout")
	beforeOpening := served(t, s)
	w := openWindow(t, latecc(t, "report", "-json", "-for=5s", s.Folder))
	cpuAtOpening := kernelCPU(t, s)
	d := w.report()
	kernel := kernelCPU(t, s) - cpuAtOpening
	afterClosing := served(t, s)
	stop()

	// The server's own log says how many requests lie between the window's edges.
	start := d.Processes[0].Started.UnixNano()
	log := testbed.Decode[[]int64](t, s.Get("/times"))
	between := func(from, to int64) (n uint64) {
		for _, at := range log {
			if from <= at && at < to {
				n++
			}
		}
		return n
	}
	got := *d.function("main.handle").Calls
	t.Logf("counted %d, and the server logged %d, over %d connections", got, between(start, start+d.WallNS), connections)
	// On a busy machine, copying the recording can be held up at either edge.
	const edge = int64(100 * time.Millisecond)
	least, most := between(start+edge, start+d.WallNS-edge), min(between(start-edge, start+d.WallNS+edge), afterClosing-beforeOpening)
	if got+connections < least || got > most+connections || least == 0 {
		t.Errorf("counted %d requests, want %d to %d", got, least, most)
	}
	if d.WallNS < 5e9 || d.warns("partial") {
		t.Errorf("the window lasted %d ns, and warns %q", d.WallNS, d.Warnings)
	}
	sum := d.Overhead.TotalNS
	for _, f := range d.Functions {
		sum += *f.SelfNS
	}
	if math.Abs(float64(sum-d.CPUNS)) > float64(d.CPUNS)/100 {
		t.Errorf("the window's parts add up to %d ns of %d", sum, d.CPUNS)
	}
	// A recording has the kernel's figure four times a second, which blurs each edge of the window.
	if cpu := time.Duration(d.CPUNS); (cpu - kernel).Abs() > kernel/5 {
		t.Errorf("the window has %v of CPU, and the kernel reports %v", cpu, kernel)
	}
	// It takes the CPU of system calls while the watcher thread waits for a core.
	if remainder := d.find("runtime._System"); remainder != nil && *remainder.SelfNS > d.CPUNS/3 {
		t.Errorf("%d of the window's %d ns are unexplained, in runtime._System", *remainder.SelfNS, d.CPUNS)
	}
}

func TestWindowHoldsNothingFromBefore(t *testing.T) {
	s := startService(t, "full")
	request(s, "/checkout", 300)
	for range 8 { // enough to fill the slowest calls of the whole run
		go s.Get("/nap/1000")
	}
	s.Get("/nap/1200")
	w := openReport(t, s.Folder)
	request(s, "/browse", 123)
	var longest, total int64
	for range 5 {
		took := testbed.Decode[int64](t, s.Get("/nap/20"))
		longest, total = max(longest, took), total+took
	}
	d := w.interrupt().report()

	d.wantCalls("main.handle", 123)
	d.wantCalls("main.nap", 5)
	d.wantWarning("until an interrupt", "partial report")
	if f := d.find("main.reserveStock"); f != nil {
		t.Errorf("the window lists a function that ran only before it: %+v", f)
	}
	nap := d.function("main.nap")
	for name, got := range map[string]int64{"p50": *nap.P50NS, "p99": *nap.P99NS, "max": *nap.MaxNS} {
		if got < 19e6 || got > longest+longest/100 {
			t.Errorf("%s is %d ns, and the window's calls took 20 ms to %d ns", name, got, longest)
		}
	}
	if *nap.WallNS < 99e6 || *nap.WallNS > total+total/100 {
		t.Errorf("the calls' wall time is %d ns, and they took %d", *nap.WallNS, total)
	}
	// A call that is open throughout has just the window's time.
	if main := d.function("main.main"); *main.Calls != 0 || *main.OpenCalls != 1 || math.Abs(float64(*main.WallNS-d.WallNS)) > 1000 {
		t.Errorf("main.main has %d calls, %d open, and %d of the window's %d ns", *main.Calls, *main.OpenCalls, *main.WallNS, d.WallNS)
	}
}

func recordingOf(t *testing.T, s *testbed.Service) string {
	t.Helper()
	path, err := live.RecordingOf(uint64(s.Cmd.Process.Pid))
	check(t, err)
	return path
}

func TestRaisedProcessDropsBackWhenLateccIsKilled(t *testing.T) {
	s := startService(t, "count")
	request(s, "/browse", 50)
	if d := openReport(t, "-raise=false", s.Folder).interrupt().report(); d.Processes[0].Mode != "count" || d.Samples != 0 {
		t.Errorf("with -raise=false the window is in %s mode, with %d samples", d.Processes[0].Mode, d.Samples)
	}

	handle, err := store.OpenHandle(recordingOf(t, s))
	check(t, err)
	defer handle.Close()
	isRaised := func() bool {
		mode, err := handle.ActiveMode()
		check(t, err)
		return mode == layout.ModeAuto
	}
	outer, inner := openReport(t, s.Folder), openReport(t, s.Folder)
	request(s, "/browse", 40)
	took := testbed.Decode[int64](t, s.Get("/nap/30"))
	d := inner.interrupt().report()
	d.wantCalls("main.handle", 40)
	if got := d.function("main.nap").MaxNS; got == nil || *got < 29e6 || *got > took+took/100 {
		t.Errorf("a raised window did not time a call of %d ns: %+v", took, d.function("main.nap"))
	}

	time.Sleep(live.Lease + 500*time.Millisecond)
	if !isRaised() {
		t.Error("the process dropped back while a window was open")
	}
	check(t, outer.Cmd.Process.Kill())
	_ = outer.Cmd.Wait() // it reports the signal
	for deadline := time.Now().Add(10 * live.Lease); isRaised(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the process stayed in auto mode")
		}
	}
	request(s, "/browse", 10)
	if got := testbed.ReportOf(t, s.Folder).Calls("main.handle"); got != 100 {
		t.Errorf("counted %d of 100 requests across two changes of mode", got)
	}
}

func TestProcessEndsInMidWindow(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*testbed.Service) error
		says []string
	}{
		"exit": {func(s *testbed.Service) error { return s.Stdin.Close() }, []string{"exited"}},
		"kill": {func(s *testbed.Service) error { return s.Cmd.Process.Kill() }, []string{"was killed"}},
		"term": {func(s *testbed.Service) error { return s.Cmd.Process.Signal(syscall.SIGTERM) }, []string{"ended by a signal"}},
		"exec": {func(s *testbed.Service) error { _, err := s.Stdin.Write([]byte{0}); return err }, []string{"called exec", "restarted as PID"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := startService(t, "auto")
			request(s, "/browse", 5)
			w := openReport(t, s.Folder)
			request(s, "/browse", 17)
			check(t, c.end(s))
			d := w.report()
			d.wantCalls("main.handle", 17)
			d.wantWarning(append(c.says, "partial report")...)
		})
	}
}

func TestStoppedProcess(t *testing.T) {
	s := startService(t, "auto")
	request(s, "/browse", 3)
	check(t, s.Cmd.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(s.Cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
	check(t, err)
	d := openWindow(t, latecc(t, "report", "-json", "-for=100ms", s.Folder)).report()
	if d.wantWarning("may be stopped"); d.find("main.handle") != nil || d.CPUNS != 0 {
		t.Errorf("a stopped process has %d ns of CPU, and %+v", d.CPUNS, d.find("main.handle"))
	}
}

// startBeside starts another service that records to the same folder.
func startBeside(t *testing.T, s *testbed.Service) *testbed.Service {
	cmd, _ := testbed.Recorder(t, s.Cmd.Path, "auto")
	cmd.Env = s.Cmd.Env
	return testbed.StartServiceAs(t, cmd, s.Folder)
}

func TestSuccessorIsNamedAndLeftOut(t *testing.T) {
	old := startService(t, "auto")
	w := openReport(t, old.Folder)
	request(old, "/browse", 3)
	successor := startBeside(t, old)
	request(successor, "/browse", 10)
	check(t, old.Stdin.Close())
	d := w.report()
	d.wantCalls("main.handle", 3)
	d.wantWarning("restarted as PID " + strconv.Itoa(successor.Cmd.Process.Pid))
}

func TestChildrenThatStartInTheWindowCount(t *testing.T) {
	s := startService(t, "auto")
	s.Get("/child")
	w := openReport(t, s.Folder)
	request(s, "/child", 2)
	w.interrupt().report().wantCalls("main.childWork", 2)
}

func TestNamingTheProcess(t *testing.T) {
	s := startService(t, "auto")
	request(s, "/browse", 7)
	later := startBeside(t, s)
	check(t, later.Stdin.Close())
	check(t, later.Cmd.Wait())
	pid := strconv.Itoa(s.Cmd.Process.Pid)

	if got := openReport(t, s.Folder).interrupt().report().Processes[0].PID; got != uint64(s.Cmd.Process.Pid) {
		t.Errorf("a window on the folder took PID %d, and only %s is running", got, pid)
	}
	t.Setenv("LATECC_OUT", s.Folder)
	if got := testbed.ReportOf(t, strconv.Itoa(later.Cmd.Process.Pid)).Processes[0].Ending; got != "exit" {
		t.Errorf("the PID of an ended process gave one whose ending is %s", got)
	}
	check(t, os.RemoveAll(s.Folder))
	for _, arg := range []string{pid, "-pid=" + pid} {
		if got := testbed.ReportOf(t, arg).Calls("main.handle"); got != 7 {
			t.Errorf("%s, with its recording removed, has %d of 7 calls", arg, got)
		}
	}
}

func TestExportOfAWindow(t *testing.T) {
	s := startService(t, "full")
	request(s, "/browse", 9)
	w := openWindow(t, latecc(t, "export", "-for=10m", "-o", "-", s.Folder))
	request(s, "/browse", 4)
	request(s, "/checkout", 6)
	isHandler := func(function string) bool { return function == "main.handle" }
	if got := byRoute(t, w.interrupt().Output(), "calls", isHandler); got["/browse"] != 4 || got["/checkout"] != 6 {
		t.Errorf("calls by route: %v", got)
	}
}

// byRoute sums a pprof profile's values of one type, in the chosen functions.
func byRoute(t *testing.T, encoded, sampleType string, chosen func(function string) bool) map[string]int64 {
	t.Helper()
	p, err := pprof.ParseData([]byte(encoded))
	check(t, err)
	index, err := p.SampleIndexByName(sampleType)
	check(t, err)
	sums := map[string]int64{}
	for _, sample := range p.Sample {
		if chosen(sample.Location[0].Line[0].Function.Name) {
			sums[strings.Join(sample.Label["route"], "")] += sample.Value[index]
		}
	}
	return sums
}

func TestReaderWithoutWriteAccess(t *testing.T) {
	s := startService(t, "count")
	path := recordingOf(t, s)
	check(t, os.Chmod(path, 0o444))
	cmd := latecc(t, "report", "-json", "-for=10m", path)
	if os.Geteuid() == 0 {
		// Root may write anything, so read as nobody.
		for _, file := range []string{path, testbed.Latecc} {
			testbed.OpenFoldersTo(t, filepath.Dir(file))
		}
		cmd.SysProcAttr = testbed.AsNobody(t, testbed.Nobody)
	}
	w := openWindow(t, cmd)
	request(s, "/browse", 11)
	d := w.interrupt().report()
	d.wantCalls("main.handle", 11)
	d.wantWarning("stays in count mode", "write access")
	if d.function("main.handle").SelfNS != nil {
		t.Error("a window that could not be raised claims times")
	}
}

func TestWrongCalls(t *testing.T) {
	ended := startService(t, "auto")
	check(t, ended.Stdin.Close())
	check(t, ended.Cmd.Wait())
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"report", "-for=30"}, 2, "such as 30s"},
		{[]string{"report", "-for=-1s"}, 2, "positive"},
		{[]string{"report", "-pid=web"}, 2, "a PID is a number"},
		{[]string{"report", "-for=1s", ended.Folder}, 1, "is running"},
		{[]string{"report", strconv.Itoa(os.Getpid())}, 1, "is not recording"},
		{[]string{"report", "2147483647"}, 1, "no file or process"},
		{[]string{"serve", "-addr=7070"}, 2, "host and a port"},
		{[]string{"serve", "-allow=no-such-user"}, 2, "give the user's ID"},
		{[]string{"serve", "-addr=127.0.0.1:0", "-allow=1", "-share"}, 2, "neither -share"},
		{[]string{"serve", "-max-windows=0"}, 2, "at least 1"},
		{[]string{"serve", "-max-seconds=0"}, 2, "from 1 to"},
	} {
		if got := testbed.Run(t, latecc(t, c.args...)); got.Status != c.status || !strings.Contains(got.Stderr, c.says) || got.Stdout != "" {
			t.Errorf("%q: %+v, want status %d and %q", c.args, got, c.status, c.says)
		}
	}
}
