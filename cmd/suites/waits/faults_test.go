package waits

import (
	"regexp"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// One command, the guide's, must name each fault of the example service in its first lines.
func TestFaultsAreNamed(t *testing.T) {
	binary := testbed.Build(t, "./examples/orders", testbed.Instrumented)
	// With -long all run at once, and keep the machine busy.
	length := map[bool]string{false: "1s", true: "2m"}[*long]
	for _, c := range []struct{ fault, cause, behind string }{
		{"lock", `waited \S+ for the lock at store.go:\d+, held by main.\(\*store\).compact`, `\n +behind .* asleep in main.\(\*store\).compact at store.go`},
		{"channel", `waited \S+ to send on a full channel at shop.go:\d+, woken by main.\(\*shop\).writeAudit\n`, ""},
		{"backend", `waited \S+ in net/http.\(\*Client\).Get at shop.go:\d+`, ""},
		{"gc", `spent \S+ assisting the garbage collector.* mostly in main.lines at shop.go`, ""},
		{"procs", `.* for a P to run on, while the Ps ran mostly main.resizeImages at shop.go`, ""},
		{"pool", `waited \S+ to receive from a channel at store.go:\d+, woken by main.pool.put`, `.*\n +behind .* asleep in main.\(\*shop\).exportSales at shop.go`},
	} {
		t.Run(c.fault, func(t *testing.T) {
			cmd, folder := testbed.Recorder(t, binary, "", "-fault="+c.fault, "-for="+length)
			if *long {
				t.Parallel()
			}
			testbed.Succeed(t, cmd)
			line := "why +"
			if c.fault == "procs" {
				line = "(why|behind) +"
			}
			if !*long {
				wantExplanation(t, folder, "checkout", line+c.cause+c.behind)
				return
			}
			// On a busy machine any one call may truly be slow for another reason, and all for want of a core.
			text := latecc(t, "report", "-slowest=checkout", "-n=10", folder).Stdout
			common := `timed\)\n(  common .* without a core.*\n)?  common .*average, ` + c.cause
			if c.fault == "procs" {
				// Its calls also wait for the goroutines that have no P.
				common = `  common .* for a P .* run mostly main.resizeImages at shop.go`
			}
			single := regexp.MustCompile(line + `(.* without a core.*; it also )?` + c.cause + c.behind)
			if !regexp.MustCompile(common).MatchString(text) || !single.MatchString(text) {
				t.Errorf("want %s and %s in:\n%s", common, single, text)
			}
			slowest, _, _ := strings.Cut(text, "\n2. ")
			t.Logf("the slowest call alone names it: %t", single.MatchString(slowest))
		})
	}
}
