//go:build linux

package stress

import (
	"errors"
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

// checkDetached wants a process to have run to its end, after one line that gives the cause.
func checkDetached(t *testing.T, o outcome, cause string) {
	t.Helper()
	if o.status != success || !strings.HasPrefix(o.stderr, "latecc: recording stopped") || !strings.Contains(o.stderr, cause) || strings.Count(o.stderr, "\n") != 1 {
		t.Fatalf("%s, want success and one line about %q:\n%s", o.status, cause, o.stderr)
	}
}

// A workload decides who meets a fault first.
var workloads = []struct{ first, mode, command string }{
	{"slow-path", "full", "bustle"},
	{"hook", "auto", "bustle"},
	{"probe", "count", "bustle"},
	{"handler", "auto", "spin"},
	{"watcher", "auto", "call"},
}

// Truncation raises SIGBUS on any file system, and needs no privilege.
func TestTruncation(t *testing.T) {
	testbed.SpoilsRecordings(t)
	for _, w := range workloads {
		t.Run(w.first, func(t *testing.T) {
			binary := probed(t)
			t.Parallel()
			for i := range runs(t, 3) {
				p := prepare(t, binary, w.mode, "obey").with("GOMAXPROCS=8").start().tell(w.command, "sleep 20ms")
				check(t, os.Truncate(p.recording(), int64(i%3*os.Getpagesize())))
				time.Sleep(300 * time.Millisecond) // a beat
				checkDetached(t, p.tell("call").finish(), "truncated")
			}
		})
	}
}

func TestTruncationBetweenCallbacks(t *testing.T) {
	testbed.SpoilsRecordings(t)
	binary := build(t, "stresscgo", testbed.Instrumented)
	for _, mode := range modes {
		p := prepare(t, binary, mode)
		p.cmd.Args = append(p.cmd.Args, filepath.Join(p.folder, "*.latecc"))
		checkDetached(t, p.start().finish(), "truncated")
	}
}

func TestCopyOfLiveRecording(t *testing.T) {
	p := prepare(t, probed(t), "auto", "obey").start().tell("call")
	data, err := os.ReadFile(p.recording())
	check(t, err)
	snapshot := filepath.Join(t.TempDir(), "copy.latecc")
	check(t, os.WriteFile(snapshot, data, 0o600))
	p.tell("call")

	report := testbed.ReportOf(t, snapshot)
	checkWarning(t, report, "copy made while it ran")
	if calls, all := report.Calls("main.leaf"), testbed.Told(t, p.succeed())["main.leaf"]; calls != uint64(all)/2 {
		t.Errorf("the copy has %d calls, want half of %.0f", calls, all)
	}
}

// mount makes a file system in a mount namespace of its own, and returns the way to it. The
// process takes fsfreeze's flags as commands. It thaws and unmounts once its input ends.
func mount(t *testing.T, kind string) (path string, owner *process) {
	onlyWith(t, "LATECC_TEST_SYSTEMS", "systems")
	testbed.NeedRoot(t)
	const script = `truncate -s 128M image; mkfs.$0 -q image >&2; mkdir disk; mount -o loop image disk
		trap 'fsfreeze -u disk 2>/dev/null || :; umount -l disk' EXIT
		while echo && read flag; do fsfreeze $flag disk; done`
	owner = &process{t: t, cmd: exec.Command("unshare", "--mount", "sh", "-ec", script, kind)}
	owner.cmd.Dir = t.TempDir()
	owner.start().awaitLine()
	t.Cleanup(func() { owner.finish() })
	return fmt.Sprintf("/proc/%d/cwd/disk", owner.cmd.Process.Pid), owner
}

// fill leaves no room, and has every page of the recording written out, so that its next change needs a new block.
func fill(t *testing.T, disk, recording string) {
	filler, err := os.Create(filepath.Join(disk, "filler"))
	check(t, err)
	defer filler.Close()
	file, err := os.Open(recording)
	check(t, err)
	defer file.Close()
	// Each round takes the blocks that the one before has freed.
	for range 4 {
		for _, size := range []int{1 << 20, 4 << 10} {
			for err = nil; err == nil; {
				_, err = filler.Write(make([]byte, size))
			}
			if !errors.Is(err, syscall.ENOSPC) {
				t.Fatal(err)
			}
		}
		check(t, errors.Join(filler.Sync(), file.Sync()))
	}
}

func TestBtrfsFills(t *testing.T) {
	for _, w := range workloads {
		t.Run(w.first, func(t *testing.T) {
			disk, _ := mount(t, "btrfs")
			p := prepare(t, probed(t), w.mode, "obey").recordingTo(disk+"/out").start().tell("call", w.command)
			// A running process would keep taking back the blocks that it frees.
			check(t, p.cmd.Process.Signal(syscall.SIGSTOP))
			fill(t, disk, p.recording())
			check(t, p.cmd.Process.Signal(syscall.SIGCONT))
			time.Sleep(300 * time.Millisecond) // a beat
			checkDetached(t, p.tell("call").finish(), "disk space")
			report := p.report()
			checkWarning(t, report, "stopped recording early")
			if report.Calls("main.leaf") == 0 {
				t.Error("the calls from before the fault are gone")
			}
		})
	}
}

func TestFrozenFileSystem(t *testing.T) {
	disk, owner := mount(t, "ext4")
	p := prepare(t, probed(t), "auto", "obey").recordingTo(disk + "/out").start().tell("call")
	owner.tell("--freeze")
	fmt.Fprintln(p.input, "call")
	answered := make(chan struct{})
	go func() {
		_, _ = p.output.Peek(1)
		close(answered)
	}()
	select {
	case <-answered:
		t.Error("the program ran on, which docs/limits.md denies")
	case <-time.After(time.Second):
	}
	owner.tell("--unfreeze")
	<-answered
	checkCounts(t, p.awaitLine().succeed(), p.report())
}
