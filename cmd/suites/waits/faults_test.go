package waits

import (
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// One command, the guide's, must name each fault of the example service in its first lines.
func TestFaultsAreNamed(t *testing.T) {
	binary := testbed.Build(t, "./examples/orders", testbed.Instrumented)
	// With -long all run at once, and keep the machine busy.
	length := map[bool]string{false: "1s", true: "2m"}[*long]
	for _, c := range []struct{ fault, want string }{
		{"lock", `why +waited \S+ for the lock at store.go:\d+, held by main.\(\*store\).compact\n +behind .* asleep in main.\(\*store\).compact at store.go`},
		{"channel", `why +waited \S+ to send on a full channel at shop.go:\d+, woken by main.\(\*shop\).writeAudit\n`},
		{"backend", `why +waited \S+ in net/http.\(\*Client\).Get at shop.go:\d+`},
		{"gc", `why +spent \S+ assisting the garbage collector.* mostly in main.lines at shop.go`},
		{"procs", `(why|behind) .* for a P to run on, while the Ps ran mostly main.resizeImages at shop.go`},
		{"pool", `why +waited \S+ to receive from a channel at store.go:\d+, woken by main.pool.put.*\n +behind .* asleep in main.\(\*shop\).exportSales at shop.go`},
	} {
		t.Run(c.fault, func(t *testing.T) {
			cmd, folder := testbed.Recorder(t, binary, "", "-fault="+c.fault, "-for="+length)
			if *long {
				t.Parallel()
				// The others may truly have cost the slowest call more than its own fault did.
				c.want = strings.Replace(c.want, "why +", "why +(.* without a core.*; it also )?", 1)
			}
			testbed.Succeed(t, cmd)
			wantExplanation(t, folder, "checkout", c.want)
		})
	}
}
