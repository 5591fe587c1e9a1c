//go:build linux

package live

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/view/words"
)

// TestOneRequestInAThousandWaitsForALock starts the window on a handler that is
// already hot.
func TestOneRequestInAThousandWaitsForALock(t *testing.T) {
	for _, mode := range []string{"auto", "count"} {
		t.Run(mode, func(t *testing.T) {
			s := startService(t, mode, "-contend=1000")
			request(s, "/checkout", 1001)
			slowest := openReport(t, "-slowest=main.handle", s.Folder)
			other := openWindow(t, latecc(t, "report", "-json", "-for=10m", "-tagfocus=route=/browse", s.Folder))
			var clients sync.WaitGroup
			clients.Go(func() { request(s, "/browse", 1000) })
			clients.Go(func() { request(s, "/checkout", 4000) })
			clients.Wait()

			d := slowest.interrupt().report()
			d.wantCalls("main.handle", 5000)
			i := slices.IndexFunc(d.Slowest, func(c words.SlowCall) bool { return c.BlockedNS >= 45e6 })
			if i < 0 {
				t.Fatalf("no slow call waited for 50 ms: %+v", d.Slowest)
			}
			call := d.Slowest[i]
			if wait := call.LongestWait; wait == nil || wait.WallNS < 45e6 || wait.In != "sync.(*Mutex).Lock" || wait.Caller.Function != "main.reserveStock" {
				t.Errorf("the wait is %+v", wait)
			}
			if call.Labels["route"] != "/checkout" || !slices.ContainsFunc(call.Callers, func(p model.Place) bool { return strings.HasSuffix(p.Function, "(*conn).serve") }) {
				t.Errorf("the slow call is %+v", call)
			}
			for _, call := range d.Slowest {
				if at := call.Started.Sub(d.Processes[0].Started); at < 0 || int64(at) > d.WallNS {
					t.Errorf("a slow call began %v into a window of %d ns", at, d.WallNS)
				}
			}
			if handle := d.function("main.handle"); handle.MaxNS == nil {
				t.Errorf("%d timed calls give no maximum", *handle.TimedCalls)
			} else if *handle.MaxNS != d.Slowest[0].WallNS {
				t.Errorf("the maximum is %d ns, and the slowest call %d", *handle.MaxNS, d.Slowest[0].WallNS)
			}

			browsing := other.interrupt().report()
			if f := browsing.find("main.reserveStock"); f != nil {
				t.Errorf("-tagfocus=route=/browse keeps %+v", f)
			}
			if handle := browsing.function("main.handle"); *handle.Calls == 0 {
				t.Errorf("-tagfocus=route=/browse keeps no call of %+v", handle)
			}
		})
	}
}
