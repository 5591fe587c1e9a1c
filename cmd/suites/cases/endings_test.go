//go:build linux

package cases

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

func TestAKillLosesNoMoreThanTheLastSample(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/killed", testbed.Instrumented)
	var got, sure, want float64
	for range 8 {
		cmd, folder := testbed.Recorder(t, binary, "auto")
		want += testbed.Told(t, testbed.Run(t, cmd).Stdout)["burn"]
		got += float64(*testbed.ReportOf(t, folder).Function("main.burn").TotalNS)
		sure += testbed.Recordings(t, folder)[0].CPU
	}
	if sure < want*2/3 {
		t.Errorf("the threads' clocks are taken to show %.0f ns of %.0f", sure, want)
	}
	if t.Logf("main.burn has %.0f ns of the %.0f that it used", got, want); got < want*2/3 {
		t.Fail()
	}
}

func TestASlowEndingTakesNoCPUFromWhatRanBefore(t *testing.T) {
	for ending, flags := range map[string][]string{"crash": nil, "return": {"-race"}} {
		t.Run(ending, func(t *testing.T) {
			if _, err := exec.LookPath("gcc"); err != nil && flags != nil {
				t.Skip("needs gcc")
			}
			cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/lingering", append(flags, testbed.Instrumented)...), "auto", ending)
			told := testbed.Told(t, testbed.Run(t, cmd).Stdout)
			r := testbed.ReportOf(t, folder)
			wantCPU(t, r, "main.early", told["early"])
			if charged := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(); r.CPUNS < int64(charged)*3/4 {
				t.Errorf("the run has %d ns of CPU, and the kernel charged %d", r.CPUNS, charged)
			}
		})
	}
}

// The main goroutine's thread sleeps through the race detector's delay, while another goroutine runs.
func TestTheSilenceAfterAnEndingIsNoRunning(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("needs gcc")
	}
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/lingering", "-race", testbed.Instrumented), "auto", "return")
	early := testbed.Told(t, testbed.Run(t, cmd).Stdout)["early"]
	path := testbed.ReportOf(t, "-critical", folder).CriticalPath
	if running := float64(path.Kinds["running"]); float64(path.WallNS) < 5*early || running < early/2 || running > 2*early {
		t.Errorf("the main goroutine ran for %.0f ns, and its path is %+v", early, path)
	}
}

func TestAFailedExecEndsNothing(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/failedexec", testbed.Instrumented)
	for _, signal := range []syscall.Signal{0, syscall.SIGTERM, syscall.SIGKILL} {
		cmd, folder := testbed.Recorder(t, binary, "auto", strconv.Itoa(int(signal)))
		testbed.Run(t, cmd)
		path := testbed.ReportOf(t, "-critical", folder).CriticalPath
		if path.Goroutine != 1 || strings.Contains(path.Note, "No goroutine ended") != (signal != 0) {
			t.Errorf("after %v the path is %+v", signal, path)
		}
	}
}

// The program crashes at once, and its traceback then waits for room in a pipe.
func TestAnEndingThatWaitsAddsNoCPU(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/endings", testbed.Instrumented)
	for range 5 {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_ = writer.SetWriteDeadline(time.Now().Add(10 * time.Millisecond))
		if _, err := writer.Write(make([]byte, 4<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("the pipe is not full: %v", err)
		}
		cmd, folder := testbed.Recorder(t, binary, "auto", "panic")
		cmd.Stderr = writer
		testbed.StartAndReadLine(t, cmd)
		time.Sleep(20 * time.Millisecond)
		writer.Close()
		_, _ = io.Copy(io.Discard, reader)
		reader.Close()
		_ = cmd.Wait()
		if r, charged := testbed.Recordings(t, folder)[0], testbed.KernelCPU(cmd.ProcessState); r.CPU+r.UnstampedCPU > float64(charged) {
			t.Errorf("the run has %.0f ns of CPU and up to %.0f more, and the kernel charged %d", r.CPU, r.UnstampedCPU, charged)
		}
	}
}
