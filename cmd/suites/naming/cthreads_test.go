package naming

import (
	"math"
	"os"
	"strings"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/suites/testbed"
)

func TestThreadsThatCStarts(t *testing.T) {
	const program = "./testdata/programs/cthreads"
	binary := testbed.Build(t, program, testbed.Instrumented)
	// recorded holds the threads' row against their own clocks.
	recorded := func(t *testing.T, name string) (r *testbed.Report, folder string) {
		cmd, folder := testbed.Recorder(t, binary, "auto", name)
		told := testbed.Told(t, testbed.Succeed(t, cmd).Stdout)
		r = testbed.ReportOf(t, folder)
		r.KernelCPU = testbed.KernelCPU(cmd.ProcessState)
		r.CheckCPU()
		got, want := float64(*r.Function(profile.CThreads).TotalNS)/float64(r.CPUNS), told["cpu"]/float64(r.CPUNS)
		if t.Logf("they have %.1f%% of the CPU, and by their clocks %.1f%%", 100*got, 100*want); math.Abs(got-want) > 0.01 {
			t.Fail()
		}
		if told["disturbed"] != 0 {
			t.Errorf("%.0f calls met a signal", told["disturbed"])
		}
		return r, folder
	}

	t.Run("short", func(t *testing.T) { recorded(t, "short") })
	t.Run("callbacks", func(t *testing.T) { recorded(t, "callbacks") })
	t.Run("a system call in a callback", func(t *testing.T) {
		cmd, folder := testbed.Recorder(t, binary, "auto", "syscalls")
		// Go's own preemption interrupts this call in a plain build too. Without it, only a sample could.
		cmd.Env = append(cmd.Env, "GODEBUG=asyncpreemptoff=1")
		want := testbed.Told(t, testbed.Succeed(t, cmd).Stdout)["kernel"]
		if got := float64(*testbed.ReportOf(t, folder).Function("main.sleepInKernel").WallNS); math.Abs(got/want-1) > 0.1 {
			t.Errorf("its wall time is %.0f ns, and truly %.0f", got, want)
		}
	})
	t.Run("signals", func(t *testing.T) {
		if r, _ := recorded(t, "signals"); r.Find("C.light") != nil {
			t.Error("a thread that blocks its signals was sampled")
		}
	})
	t.Run("none", func(t *testing.T) {
		if _, r := testbed.Record(t, binary, "auto", "none"); r.Find(profile.CThreads) != nil {
			t.Errorf("Go's own threads give that row %d ns", *r.Find(profile.CThreads).TotalNS)
		}
	})
	t.Run("long", func(t *testing.T) {
		r, folder := recorded(t, "long")
		light, heavy := float64(*r.Function("C.light").SelfNS), float64(*r.Function("C.heavy").SelfNS)
		if all := float64(*r.Function(profile.CThreads).TotalNS); light+heavy < all/2 || math.Abs(light/(light+heavy)-0.25) > 0.1 {
			t.Errorf("of %.0f ns, light has %.0f and heavy %.0f, for three times the work", all, light, heavy)
		}
		wantText(t, pprof(t, folder, "-top"), "C.heavy\n", profile.CThreads+"\n")

		wantNoNames := func(cause string) {
			r := testbed.ReportOf(t, folder)
			if wantText(t, strings.Join(r.Warnings, "\n"), cause); r.Find("C.heavy") != nil || float64(*r.Function("runtime._ExternalCode").SelfNS) < heavy {
				t.Errorf("the samples have names, or are lost, when the binary %s", cause)
			}
		}
		if err := os.Remove(binary); err != nil {
			t.Fatal(err)
		}
		wantNoNames("is gone")
		if err := os.Symlink(testbed.Latecc, binary); err != nil {
			t.Fatal(err)
		}
		wantNoNames("is now another build")
	})
}
