//go:build linux

package leaks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
	"golang.org/x/sys/unix"

	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/view/diff"
	"latecc/cmd/suites/testbed"
)

// Each leak of the service is so many bytes, and one goroutine.
const leakSize = 64 << 10

func leak(s *testbed.Service, times int) { s.Get(fmt.Sprintf("/leak?n=%d", times)) }

// wantLeaks holds both views against Go's own profiles, and against the truth.
func wantLeaks(t *testing.T, folder, mode string, leaks int, heap, goroutines *pprof.Profile) (count int) {
	t.Helper()
	r, own := testbed.ReportOf(t, "-heap", folder), sums(t, heap, "inuse_space")
	h := r.Heap
	if h.Functions[0].Name != "main.remember" || h.Lines[0].Function != "main.remember" || h.Stacks[0].Frames[0] != h.Lines[0].Place || r.Functions[0].Name != "main.remember" {
		t.Fatalf("the first rows are %+v, %+v and %+v", h.Functions[0], h.Lines[0], h.Stacks[0])
	}
	t.Logf("main.remember: %d ±%d bytes; Go has %d, and the truth is %d. In all: %d; Go has %d, and marked %d",
		h.Functions[0].Bytes, h.Functions[0].ErrorBytes, own["main.remember"], leaks*leakSize, h.Bytes, own[""], *h.MarkedBytes)
	wantSampled(t, "the leak", *r.Function("main.remember").InUseBytes, int64(leaks*leakSize))
	wantSampled(t, "all in use", h.Bytes, *h.MarkedBytes)
	for _, name := range []string{"main.remember", "main.loadTable", "main.render"} {
		wantGosSamples(t, name, heapRow(h, name).Bytes, own[name])
	}

	r = testbed.ReportOf(t, "-goroutines", folder)
	top := r.Goroutines[0]
	if top.Count != leaks || top.Kind != "send" || top.Function != "main.lookUp" || *top.CreatedBy != "main.search" || !r.Census.Exact {
		t.Errorf("the first group is %+v, of %+v", top, r.Census)
	}
	if known := top.OldestNS != nil; known != (mode == "auto") || known && (*top.OldestNS <= *top.NewestNS || *top.OldestNS > r.WallNS) {
		t.Errorf("in %d ns of %s mode, the ages are %v and %v", r.WallNS, mode, top.OldestNS, top.NewestNS)
	}
	got, want := counts(r.Goroutines), sums(t, goroutines, "goroutine")
	t.Logf("goroutines: %v; Go has %v", got, want)
	for _, name := range []string{"main.lookUp", "main.worker"} {
		if got[name] != want[name] {
			t.Errorf("%d goroutines are in %s, and %d in Go's profile", got[name], name, want[name])
		}
	}
	return r.Census.Count
}

func TestLeaksComeFirst(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		own := t.TempDir()
		s := startLeaky(t, mode, own)
		leak(s, 1500)
		// Go's profile must be of the same state as the later report, so the last goroutines must have begun.
		goroutines := parse(t, s.Get("/debug/pprof/goroutine"))
		for deadline := time.Now().Add(time.Minute); sums(t, goroutines, "goroutine")["main.lookUp"] < 1500 && time.Now().Before(deadline); {
			goroutines = parse(t, s.Get("/debug/pprof/goroutine"))
		}
		wantLeaks(t, s.Folder, mode, 1500, parse(t, s.Get("/debug/pprof/heap?gc=1")), goroutines)
		wantText(t, latecc(t, "report", "-heap", s.Folder), " in use as of garbage collection ", "main.remember", "main.go:")
		wantText(t, latecc(t, "report", "-goroutines", s.Folder), "1,500 × chan send", "created by main.search")

		leak(s, 500)
		testbed.ReportOf(t, s.Folder) // which gives the request's own goroutines time to end
		check(t, s.Stdin.Close())
		check(t, s.Cmd.Wait())
		read := func(name string) *pprof.Profile {
			data, err := os.ReadFile(filepath.Join(own, name))
			check(t, err)
			return parse(t, string(data))
		}
		goroutines = read("goroutine")
		if got, want := wantLeaks(t, s.Folder, mode, 2000, read("heap"), goroutines), sums(t, goroutines, "goroutine")[""]; int64(got) != want {
			t.Errorf("%d goroutines existed at exit, and %d in Go's profile", got, want)
		}

		inUse := *testbed.ReportOf(t, s.Folder).Function("main.remember").InUseBytes
		if got := sums(t, parse(t, latecc(t, "export", "-format=pprof", "-o=-", s.Folder)), "inuse_space")["main.remember"]; max(got-inUse, inUse-got) > 1 {
			t.Errorf("the pprof export has %d bytes in use, and the report %d", got, inUse)
		}
		wantText(t, latecc(t, "export", "-format=folded", "-value=inuse_space", "-o=-", s.Folder), fmt.Sprintf(";main.remember %d\n", inUse))
		wantRefusal(t, "needs a running process", "report", "-heap", "-gc", s.Folder)
		wantRefusal(t, "no longer changes", "snapshot", "-o", filepath.Join(own, "snapshot"), s.Folder)
	})
}

func TestKilledService(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := startLeaky(t, mode)
		leak(s, 400)
		own := sums(t, parse(t, s.Get("/debug/pprof/heap?gc=1")), "inuse_space")
		// Nobody asks the process for anything, so its own rounds must find the goroutines. A copy is like a kill.
		files, _ := filepath.Glob(filepath.Join(s.Folder, "*.latecc"))
		for deadline, copied := time.Now().Add(time.Minute), filepath.Join(t.TempDir(), "copy.latecc"); ; time.Sleep(300 * time.Millisecond) {
			data, err := os.ReadFile(files[0])
			check(t, err)
			check(t, os.WriteFile(copied, data, 0o600))
			if top := testbed.ReportOf(t, "-goroutines", copied).Goroutines[0]; top.Count == 400 && top.CreatedBy != nil || time.Now().After(deadline) {
				break
			}
		}
		check(t, s.Cmd.Process.Kill())
		_ = s.Cmd.Wait()

		top := testbed.ReportOf(t, "-heap", s.Folder).Heap.Functions[0]
		if wantGosSamples(t, "the first row", top.Bytes, own["main.remember"]); top.Name != "main.remember" {
			t.Errorf("the first row is %+v; Go had %v", top, own)
		}
		r := testbed.ReportOf(t, "-goroutines", s.Folder)
		if top := r.Goroutines[0]; top.Count != 400 || top.Function != "main.lookUp" || top.CreatedBy == nil || r.Census.Exact || counts(r.Goroutines)["main.worker"] != 8 {
			t.Errorf("the goroutines are %+v, of %+v", r.Goroutines, r.Census)
		}
	})
}

// outOfMemory has the service leak until it dies, and returns its heap.
func outOfMemory(t *testing.T, mode string, env ...string) *inuse.Heap {
	t.Helper()
	cmd, folder := testbed.Recorder(t, binary(t, "leaky", ""), mode)
	cmd.Env = append(cmd.Env, env...)
	s := testbed.StartServiceAs(t, cmd, folder)
	const limit = 400 << 20
	check(t, unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil))
	if _, _, err := s.Try(t.Context(), fmt.Sprint("/leak?n=", limit/leakSize)); err == nil {
		t.Fatal("the service outlived its limit")
	}
	_ = cmd.Wait()

	r := testbed.ReportOf(t, "-heap", folder)
	row, leaks := heapRow(r.Heap, "main.remember"), int64(r.Calls("main.remember"))
	wantSampled(t, "the leak, before and since the last collection", row.Bytes+row.RecentBytes, leaks*leakSize)
	if r.Heap.MarkedBytes != nil {
		wantSampled(t, "all in use", r.Heap.Bytes, *r.Heap.MarkedBytes)
		// The count of leaks and Go's own figure say whether its collector kept up with the garbage.
		keptUp := leaks*leakSize > limit/5 && *r.Heap.MarkedBytes < leaks*leakSize*4/3
		if top := r.Heap.Functions[0]; keptUp && top.Name != "main.remember" {
			t.Errorf("the first row is %+v", top)
		}
		t.Logf("the collector kept up: %v", keptUp)
	}
	if first := testbed.ReportOf(t, "-goroutines", folder).Goroutines[0]; first.Function != "main.lookUp" {
		t.Errorf("after %d leaks, the first group is %+v", leaks, first)
	}
	return r.Heap
}

func TestOutOfMemory(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		// One concurrent collection can last until garbage has filled the limit, and Go then counts that as in use.
		// So the leak is sure to be the largest only if collections stop the world.
		outOfMemory(t, mode)
		if h := outOfMemory(t, mode, "GODEBUG=gcstoptheworld=1"); h.Functions[0].Name != "main.remember" || h.MarkedBytes == nil {
			t.Errorf("the first row is %+v, after %d collections", h.Functions[0], h.Collections)
		}
	})
}

func TestSnapshotsShowWhatGrew(t *testing.T) {
	t.Parallel()
	s, dir := startLeaky(t, "auto"), t.TempDir()
	before, after := filepath.Join(dir, "before"), filepath.Join(dir, "after.latecc")
	leak(s, 2000)
	latecc(t, "snapshot", "-gc", "-o", before, s.Folder)
	leak(s, 400)
	s.Get("/render?n=100")
	latecc(t, "snapshot", "-gc", "-o", after, s.Folder)
	wantRefusal(t, "exists", "snapshot", "-o", after, s.Folder)

	result := testbed.Decode[diff.Resources](t, latecc(t, "diff", "-json", before, after))
	top := result.Heap.Functions[0]
	if top.Name != "main.remember" || *top.GrowthErrorBytes >= top.ErrorBytes || *heapRow(result.Heap, "main.loadTable").GrowthErrorBytes != 0 {
		t.Errorf("the first row is %+v, with an error of %d in its growth", top, *top.GrowthErrorBytes)
	}
	wantSampled(t, "the growth", *top.GrowthBytes, 400*leakSize)
	if all := *result.Heap.GrowthErrorBytes; all < *top.GrowthErrorBytes || all > *top.GrowthErrorBytes*5/4 {
		t.Errorf("garbage adds to the error of all growth: %d bytes, and %d in the leak", all, *top.GrowthErrorBytes)
	}
	if garbage := heapRow(result.Heap, "main.render"); garbage.Bytes-garbage.ErrorBytes > 1<<20 {
		t.Errorf("garbage counts as in use: %+v", garbage)
	}
	if g := result.Goroutines[0]; g.Function != "main.lookUp" || g.Count != 2400 || *g.Growth != 400 {
		t.Errorf("the first group is %+v", g)
	}
	wantText(t, latecc(t, "diff", before, after), "snapshots of one process", "That is a change of +", "+400, to 2,400 × chan send")
	if text := latecc(t, "diff", "-n=0", after, before); strings.Contains(text, "\n0B, to") || strings.Contains(text, "whole run") {
		t.Errorf("diff shows stacks that did not change, or sums that can only grow:\n%s", text)
	}
	if text := latecc(t, "diff", "-goroutines", after, before); !strings.Contains(text, "-400") || strings.Contains(text, "in use") || strings.Contains(text, "whole run") {
		t.Errorf("diff -goroutines wrote:\n%s", text)
	}
	if r := testbed.ReportOf(t, "-goroutines", "-focus=worker", after); r.Census.Count != 8 || !r.Census.Exact || strings.Contains(fmt.Sprint(r.Warnings), "SIGKILL") {
		t.Errorf("the snapshot's workers are %+v, with the warnings %q", r.Census, r.Warnings)
	}
	wantText(t, latecc(t, "report", "-heap", "-for=1ms", s.Folder), "no change can show")
}

func TestSummaryNamesTheUsersFunction(t *testing.T) {
	t.Parallel()
	s := startLeaky(t, "auto")
	window := testbed.OpenWindow(t, exec.Command(testbed.Latecc, "report", "-gc", "-for=10m", s.Folder))
	s.Get("/copy?n=800")
	window.Interrupt()
	wantText(t, window.Output(), "memory from main.rememberCopy grew by")
}

func TestOlderRecordings(t *testing.T) {
	t.Parallel()
	for version := 1; version <= 3; version++ {
		path := filepath.Join(testbed.Root, fmt.Sprintf("testdata/recordings/version%d.latecc", version))
		for _, args := range [][]string{{"report", "-heap"}, {"report", "-goroutines"}, {"diff", "-heap", path}, {"export", "-format=folded", "-value=inuse_space", "-o=-"}} {
			wantRefusal(t, "an older latecc", append(args, path)...)
		}
		if f := testbed.ReportOf(t, path).Functions[0]; f.InUseBytes != nil {
			t.Errorf("format %d has %d bytes in use", version, *f.InUseBytes)
		}
	}
}
