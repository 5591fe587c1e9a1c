//go:build linux

package witness

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

// programCode matches a function of the program, its servers or its modules. The runtime's
// own goroutines and the witnesses' have none, and are left out.
const programCode = `^(main\.|net/|database/|[a-z.]+\.[a-z]+/)`

// A trace is what testdata/programs/tracewaits prints.
type trace struct {
	Length  time.Duration
	Sites   []traceSite
	WokenBy map[string]string
	Marking time.Duration
}

type traceSite struct {
	Reason     string
	Functions  []string
	Count, Cut int
	Wall       time.Duration
	Wakers     map[string]time.Duration
}

func readTrace(t *testing.T, w testimony) trace {
	reader := testbed.BuildIn(t, "testdata/programs/tracewaits", ".")
	return testbed.Decode[trace](t, testbed.Succeed(t, exec.Command(reader, w.trace)).Stdout)
}

// comparedKinds leave out gc, which in latecc includes work that the trace shows as running.
var comparedKinds = []model.WaitKind{"lock", "send", "receive", "select", "sleep", "network", "syscall", "runnable", "cond", "waitgroup", "iterator", "file", "other"}

// mayBe reports whether the site's waits can be of a kind, and whether they must.
func (s traceSite) mayBe(kind model.WaitKind) (may, must bool) {
	var is model.WaitKind
	switch s.Reason {
	case "":
		if s.Cut > 0 {
			return true, false // they began before the trace
		}
		is = "iterator"
	case "stopped":
		return kind == "runnable", false // or gc, if the collector took it off its thread
	case "sync":
		// The tracer has one reason for all semaphores.
		switch {
		case len(s.Functions) == 0 || strings.HasPrefix(s.Functions[0], "runtime."):
			return kind == "lock", false // or gc
		case strings.Contains(s.Functions[0], "WaitGroup"):
			is = "waitgroup"
		default:
			is = "lock"
		}
	case "sync.(*Cond).Wait":
		is = "cond"
	case "network":
		if is = "network"; slices.ContainsFunc(s.Functions[:min(len(s.Functions), 3)], func(name string) bool { return strings.HasPrefix(name, "os.") }) {
			is = "file"
		}
	case "chan send":
		is = "send"
	case "chan receive":
		is = "receive"
	default:
		is = model.WaitKind(s.Reason)
	}
	return kind == is, kind == is
}

// The two sides find a wait's ends apart, since each reads its own clock.
const (
	// edge is what the other side's hooks take in between.
	edge = 3 * time.Microsecond
	// Now and then a thread loses its core in between. That may cost a kind a share of its time, or one time slice.
	lostShare, timeSlice = 0.01, 10 * time.Millisecond
)

// waitsByKind compares the waits under the functions that match focus. The report is that
// of -waits with the same focus, and covers no more than the time that the test measured.
func waitsByKind(r *testbed.Report, tr trace, focus string, covered time.Duration) (figures []figure) {
	matches := regexp.MustCompile(focus).MatchString
	for _, kind := range comparedKinds {
		f := figure{name: string(kind), unit: " ms", variance: square(float64(r.UnseenWaitsNS) / 1e6 / z95)}
		for _, w := range r.Waits {
			if w.Kind == kind {
				f.ours, f.variance = f.ours+float64(w.WallNS)/1e6, f.variance+square(float64(w.ErrorNS)/1e6/z95)
			}
		}
		for _, s := range tr.Sites {
			may, must := s.mayBe(kind)
			placed := len(s.Functions) > 0
			if !may || placed && !slices.ContainsFunc(s.Functions, matches) {
				continue
			}
			edges := time.Duration(s.Count) * edge
			if f.high += milliseconds(s.Wall + edges + time.Duration(s.Cut)*(covered-tr.Length)); must && placed {
				f.low += milliseconds(max(s.Wall-edges, 0))
			}
		}
		lost := max(lostShare*f.low, milliseconds(timeSlice))
		f.low, f.high = max(f.low-lost, 0), f.high+lost
		figures = append(figures, f)
	}
	return figures
}

func milliseconds(d time.Duration) float64 { return float64(d) / 1e6 }
