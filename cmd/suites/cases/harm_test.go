//go:build linux

package cases

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// A cost for each waiter in the queue would make the probed build's CPU grow ten times as fast as the plain one's.
func TestCPUGrowsWithWaitersAsInAPlainBuild(t *testing.T) {
	const program, few, many = "./testdata/programs/waiters", 10_000, 100_000
	plain, probed := testbed.Build(t, program), testbed.Build(t, program, testbed.Instrumented)
	for _, lock := range []string{"mutex", "rwmutex"} {
		t.Run(lock, func(t *testing.T) {
			cpu := func(binary string, waiters int) float64 {
				cmd, _ := testbed.Recorder(t, binary, "", lock, strconv.Itoa(waiters))
				testbed.Succeed(t, cmd)
				return testbed.KernelCPU(cmd.ProcessState).Seconds()
			}
			if want, got := cpu(plain, many)/cpu(plain, few), cpu(probed, many)/cpu(probed, few); got > 3*want {
				t.Errorf("from %d to %d waiters the CPU grows %.0f times, and %.0f times in a plain build", few, many, got, want)
			}
		})
	}
}

func TestTheStackLimitIsTheProgramsOwn(t *testing.T) {
	t.Parallel()
	const program = "./testdata/programs/recursing"
	plain, probed := testbed.Build(t, program), testbed.Build(t, program, testbed.Instrumented)
	for _, limit := range []int{64 << 10, 16 << 20} {
		// A call takes 24 or 32 bytes, so the one depth fills most of the limit, and the other is beyond it.
		for depth, fits := range map[int]bool{limit / 36: true, limit / 16: false} {
			args := []string{strconv.Itoa(limit), strconv.Itoa(depth)}
			want := testbed.Run(t, exec.Command(plain, args...))
			if overflowed := strings.Contains(want.Stderr, "stack overflow"); overflowed == fits {
				t.Fatalf("with %v the plain build has status %d: %.200s", args, want.Status, want.Stderr)
			}
			for _, setting := range []string{"LATECC_MODE=count", "LATECC_MODE=auto", "LATECC_MODE=full", "LATECC_TIME=main.descend"} {
				cmd, _ := testbed.Recorder(t, probed, "", args...)
				cmd.Env = append(cmd.Env, setting)
				if got := testbed.Run(t, cmd); got.Status != want.Status || got.Stdout != want.Stdout {
					t.Errorf("with %s, %d calls deep in %d bytes: status %d, and %d in a plain build", setting, depth, limit, got.Status, want.Status)
				}
			}
		}
	}
}

func TestSecretDoLeavesNoCopy(t *testing.T) {
	t.Setenv("GOEXPERIMENT", "runtimesecret")
	binary := testbed.Build(t, "./testdata/programs/secret", testbed.Instrumented)
	copies := func(mode, where string) (found int) {
		cmd, _ := testbed.Recorder(t, binary, mode, where)
		_, err := fmt.Sscan(testbed.Succeed(t, cmd).Stdout, &found)
		check(t, err)
		return found
	}
	if copies("off", "outside") == 0 {
		t.Fatal("the search does not find a key that nothing erased")
	}
	for _, mode := range []string{"off", "count", "auto", "full"} {
		if found := copies(mode, "inside"); found > 0 {
			t.Errorf("%s mode leaves %d copies of the key", mode, found)
		}
	}
}
