//go:build linux

package leaks

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/suites/testbed"
)

func holding(t *testing.T, tags, mode string, args ...string) (cmd *exec.Cmd, folder string) {
	t.Helper()
	return testbed.Recorder(t, binary(t, "holding", tags), mode, args...)
}

// With every allocation sampled, the figures are exact. The odd seeds end in SIGKILL.
func TestObjectsInUseAreExact(t *testing.T) {
	t.Parallel()
	for seed := range 12 {
		tags, mode := []string{"", "", "ownprofile"}[seed%3], []string{"auto", "auto", "count", "count", "full"}[seed%5]
		cmd, folder := holding(t, tags, mode, "random", strconv.Itoa(seed))
		cmd.Env = append(cmd.Env, "GODEBUG=memprofilerate=1,gcstoptheworld="+strconv.Itoa(seed/10*2))
		told := testbed.Told(t, testbed.Run(t, cmd).Stdout)
		recordings := testbed.Recordings(t, folder)
		// By size, as a function also gets what the runtime allocates on its behalf.
		for name, size := range map[string]uint64{"main.small": 176, "main.flat": 640, "main.large": 40 << 10} {
			var got profile.HeapValues
			for _, held := range merge.Build(recordings...).Heap.Held {
				if held.Stack.Function.Name == name && held.Size == size {
					got.Add(held.HeapValues)
				}
			}
			want, ok := told[name]
			if !ok || got.Objects != want || got.Bytes != want*float64(size) || got.Variance != 0 {
				t.Errorf("seed %d: %s has %+v, want %v objects", seed, name, got, want)
			}
			if own := told[fmt.Sprint("own:", name, ":", size)]; tags != "" && seed%2 == 0 && own != want {
				t.Errorf("seed %d: Go's own profile has %v objects of %s, want %v", seed, own, name, want)
			}
		}
	}
}

func TestTinyObjects(t *testing.T) {
	t.Parallel()
	const objects, rate = 2_000_000, 16 << 10
	cmd, folder := holding(t, "ownprofile", "count", "tiny", strconv.Itoa(objects))
	cmd.Env = append(cmd.Env, "GODEBUG=memprofilerate="+strconv.Itoa(rate))
	told, h := testbed.Told(t, testbed.Succeed(t, cmd).Stdout), testbed.ReportOf(t, "-heap", folder).Heap
	if row := heapRow(h, "main.keepTiny"); math.Abs(float64(row.Bytes-8*objects)) > 2.5*float64(row.ErrorBytes) || row.ErrorBytes > 8*objects/10 {
		t.Errorf("the kept objects are %+v, want %d bytes", row, 8*objects)
	}
	if row := heapRow(h, "main.dropTiny"); row.Bytes > rate {
		t.Errorf("the dropped objects are %+v", row)
	}
	// latecc's own samples of tiny objects must add none to Go's.
	if got, want := told["own:main.keepTiny:16"], 8.0*objects/rate; math.Abs(got-want) > 5*math.Sqrt(want) || told["rate"] != rate {
		t.Errorf("Go's own profile has %v samples at a rate of %v, want about %v", got, told["rate"], want)
	}
}

// At this rate the objects of one block share a special.
func TestEveryTinyObjectIsFreed(t *testing.T) {
	t.Parallel()
	const objects, block = 20_000, 16
	cmd, folder := holding(t, "", "count", "tiny", strconv.Itoa(objects))
	cmd.Env = append(cmd.Env, "GODEBUG=memprofilerate=1", "GOMAXPROCS=1")
	testbed.Succeed(t, cmd)
	h := testbed.ReportOf(t, "-heap", "-n=0", folder).Heap
	if kept, dropped := heapRow(h, "main.keepTiny"), heapRow(h, "main.dropTiny"); kept.Objects != objects || dropped.Bytes > 2*block {
		t.Errorf("the kept objects are %+v, and the dropped ones %+v", kept, dropped)
	}
}

func TestHeapWithoutCollectionsOrSamples(t *testing.T) {
	t.Parallel()
	cmd, folder := holding(t, "", "auto", "uncollected")
	testbed.Succeed(t, cmd)
	h := testbed.ReportOf(t, "-heap", folder).Heap
	if wantSampled(t, "all that was allocated", heapRow(h, "main.large").Bytes, 500*40<<10); h.Collections != 0 || h.AgeNS != nil {
		t.Errorf("there were %d collections", h.Collections)
	}
	wantText(t, latecc(t, "report", "-heap", folder), "garbage included")

	cmd, folder = holding(t, "", "auto", "unsampled")
	testbed.Succeed(t, cmd)
	wantRefusal(t, "MemProfileRate", "report", "-heap", folder)
	if f := testbed.ReportOf(t, folder).Function("main.large"); f.InUseBytes != nil {
		t.Errorf("without samples, %d bytes are in use", *f.InUseBytes)
	}
}

// startHolding returns the program's first line, and a function that ends it.
func startHolding(t *testing.T, cmd *exec.Cmd) (line string, end func()) {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	check(t, err)
	return testbed.StartForLine(t, cmd), func() {
		check(t, stdin.Close())
		check(t, cmd.Wait())
	}
}

func TestGoroutinesInEveryState(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		cmd, folder := holding(t, "", mode, "states")
		line, end := startHolding(t, cmd)
		want := func(r *testbed.Report, name string, count int, kind model.WaitKind, states ...string) {
			t.Helper()
			for _, g := range r.Goroutines {
				if innermostOfMain(g.Stack) != name {
					continue
				}
				if count -= g.Count; g.Kind != kind || !slices.Contains(states, *g.State) || *g.CreatedBy != "main.states" {
					t.Errorf("%s is in %s (%s), and was created by %s", name, *g.State, g.Kind, *g.CreatedBy)
				}
			}
			if count != 0 {
				t.Errorf("%d goroutines of %s are missing from %+v", count, name, r.Goroutines)
			}
		}
		wantAll := func(more int) *testbed.Report {
			t.Helper()
			r := testbed.ReportOf(t, "-goroutines", folder)
			if strconv.Itoa(r.Census.Count-more) != line || !r.Census.Exact {
				t.Errorf("the census is %+v, want %s and %d goroutines", r.Census, line, more)
			}
			want(r, "main.never", 6, "select", "select (no cases)")
			want(r, "main.sleep", 5, "sleep", "sleep")
			want(r, "main.wait", 4, "waitgroup", "sync.WaitGroup.Wait")
			want(r, "main.lock", 3, "lock", "sync.Mutex.Lock")
			want(r, "main.spin", 2, "runnable", "running", "runnable")
			return r
		}
		wantAll(0)
		end()
		want(wantAll(7), "main.unstarted", 7, "runnable", "not started")
	})
}

func TestCountsHoldAmidChurn(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		cmd, folder := holding(t, "", mode, "churn", "3000")
		_, end := startHolding(t, cmd)
		for _, args := range [][]string{{"-gc"}, {"-for=100ms"}, {}, nil} {
			if args == nil {
				end()
			}
			r := testbed.ReportOf(t, append(append([]string{"-goroutines"}, args...), folder)...)
			if got := counts(r.Goroutines)["main.parked"]; got != 3000 || r.Census.Count > 3000+2+2*50 {
				t.Errorf("with %q, %d of %d goroutines are parked", args, got, r.Census.Count)
			}
		}
	})
}

func TestCountIsExactAtTheSizeLimit(t *testing.T) {
	t.Parallel()
	cmd, folder := holding(t, "", "auto", "crowd", "20000")
	cmd.Env = append(cmd.Env, "LATECC_LIMIT=1MiB")
	line, _ := startHolding(t, cmd)
	if r := testbed.ReportOf(t, "-goroutines", folder); strconv.Itoa(r.Census.Count) != line || counts(r.Goroutines)["main.parked"] != 20000 {
		t.Errorf("the census is %+v, want %s goroutines", r.Census, line)
	}
}
