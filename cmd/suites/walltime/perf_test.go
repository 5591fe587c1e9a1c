package walltime

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

// shares holds CPU by compiled function, since perf does not see inlined ones.
type shares struct {
	rows map[string]float64
	sum  float64
}

var (
	// plumbing matches the frames between a Go function and the kernel.
	plumbing = regexp.MustCompile(`^(syscall\.(Raw)?Syscall6?$|internal/runtime/syscall/linux\.)`)
	typeList = regexp.MustCompile(`\[.*\]`)
)

// add gives CPU to the first frame that is no plumbing, and to the handler above it.
func (s *shares) add(innermostFirst []string, cpu float64) {
	s.sum += cpu
	if i := slices.IndexFunc(innermostFirst, func(name string) bool { return !plumbing.MatchString(name) }); i >= 0 {
		s.rows[innermostFirst[i]] += cpu
	}
	for _, name := range handlers {
		if slices.Contains(innermostFirst, name) {
			s.rows[name+" with callees"] += cpu
		}
	}
}

func (s *shares) percent(row string) float64 { return 100 * s.rows[row] / s.sum }

func (s *shares) addTree(nodes []*model.TreeNode, callers []string) {
	for _, node := range nodes {
		stack := callers
		if !node.Inlined {
			stack = append([]string{node.Name}, callers...)
		}
		s.add(stack, float64(node.SelfNS))
		s.addTree(node.Callees, stack)
	}
}

// addPerf reads samples that are a thread's ID, and lines of an address, a symbol and its file in
// brackets. It keeps the frames of binary, so that the kernel's time goes to its caller.
//
// A thread's samples share the CPU that the kernel charged it. No timer can fire as a thread
// falls asleep or wakes, so by their number alone sysmon would get half of its time.
func (s *shares) addPerf(script, binary string, charged map[string]float64) {
	stacks := map[string][][]string{}
	for sample := range strings.SplitSeq(strings.TrimSpace(script), "\n\n") {
		var stack []string
		for line := range strings.Lines(sample) {
			if frame, own := strings.CutSuffix(strings.TrimSpace(line), " ("+binary+")"); own {
				_, symbol, _ := strings.Cut(frame, " ")
				stack = append(stack, typeList.ReplaceAllString(strings.TrimSuffix(symbol, ".abi0"), "[...]"))
			}
		}
		thread := strings.Fields(sample)[0]
		stacks[thread] = append(stacks[thread], stack)
	}
	for thread, own := range stacks {
		for _, stack := range own {
			s.add(stack, charged[thread]/float64(len(own)))
		}
	}
}

// chargedToThreads returns the ns of CPU of a process's threads, by their IDs.
func chargedToThreads(t *testing.T, pid int) map[string]float64 {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // the pattern is well formed
	charged := map[string]float64{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			charged[filepath.Base(filepath.Dir(file))], err = strconv.ParseFloat(strings.Fields(string(text))[0], 64)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return charged
}

func TestSharesAgainstPerf(t *testing.T) {
	if !*long {
		testbed.LeaveTo(t, "perf-shares")
	}
	// The two take turns, so that a change in the machine falls on both.
	const turns, requests, limit = 3, 100_000, 2.0
	plain, instrumented := buildThirdParty(t, "./shop"), buildThirdParty(t, "./shop", testbed.Instrumented)
	perf, latecc := shares{rows: map[string]float64{}}, shares{rows: map[string]float64{}}
	for range turns {
		s := startShop(t, exec.CommandContext(t.Context(), plain, "-times=false", "serve", anyPort))
		data := filepath.Join(t.TempDir(), "perf.data")
		// perf watches the cores. To watch a process it would set a timer at each of its threads'
		// switches, which in a virtual machine doubles the cost of sleeping.
		record := []string{"record", "-e", "cpu-clock", "-F", "997", "-g", "--no-buildid-cache", "-o", data, "-a", "--"}
		testbed.Succeed(t, exec.Command("perf", append(record, s.load(t, plain, requests).Args...)...))
		charged := chargedToThreads(t, s.cmd.Process.Pid)
		s.stop(t)
		perf.addPerf(testbed.Succeed(t, exec.Command("perf", "script", "-i", data, "--pid", strconv.Itoa(s.cmd.Process.Pid), "-F", "tid,ip,sym,dso", "--no-inline")).Stdout, plain, charged)

		cmd, folder := testbed.Recorder(t, instrumented, defaultMode, "-times=false", "serve", anyPort)
		s = startShop(t, cmd)
		testbed.Succeed(t, s.load(t, plain, requests))
		s.stop(t)
		latecc.addTree(testbed.ReportOf(t, "-tree", folder).Tree, nil)
	}

	always := []string{"runtime.usleep", "runtime.futex", "runtime.netpoll", "syscall.read", "syscall.write", "runtime._System"}
	if perf.rows["syscall.write"] == 0 || latecc.rows["syscall.write"] == 0 {
		t.Fatalf("the replies were written by no one: perf has %.0f ns, and latecc %.0f", perf.sum, latecc.sum)
	}
	rows := slices.Concat(always, slices.Collect(maps.Keys(perf.rows)), slices.Collect(maps.Keys(latecc.rows)))
	difference := func(row string) float64 { return latecc.percent(row) - perf.percent(row) }
	slices.SortFunc(rows, func(a, b string) int {
		return cmp.Or(cmp.Compare(math.Abs(difference(b)), math.Abs(difference(a))), cmp.Compare(a, b))
	})
	t.Logf("%7s %7s %7s", "perf", "latecc", "points")
	for rank, row := range slices.Compact(rows) {
		if rank < 12 || slices.Contains(always, row) {
			t.Logf("%6.2f%% %6.2f%% %+7.2f  %s", perf.percent(row), latecc.percent(row), difference(row), row)
		}
		if math.Abs(difference(row)) > limit {
			t.Errorf("%s differs by more than %g points", row, limit)
		}
	}
}
