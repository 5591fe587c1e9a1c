package walltime

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

var (
	handlers = []string{"main.showProduct", "main.searchIn.func1", "main.(*shop).placeOrder", "main.(*shop).checkStock"}
	callers  = []string{"main.(*shop).ServeHTTP", "main.(*accessLog).record", "main.authenticate", "main.labelByRoute"}
)

// ownTimes is what the shop measured of one function.
type ownTimes struct {
	Calls                        uint64
	P50, P99, Max, Wall, Blocked time.Duration
}

// A shop is the running service.
type shop struct {
	cmd    *exec.Cmd
	url    string
	output io.Reader
}

const anyPort = "127.0.0.1:0"

func startShop(t *testing.T, cmd *exec.Cmd) shop {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(stdout)
	url, err := output.ReadString('\n')
	if err != nil {
		t.Fatalf("the shop printed no address: %v", err)
	}
	return shop{cmd, strings.TrimSpace(url), output}
}

// load returns a client, which records nothing even if its binary could.
func (s shop) load(t *testing.T, binary string, requests int) *exec.Cmd {
	cmd, _ := testbed.Recorder(t, binary, "off", "load", s.url, strconv.Itoa(requests))
	return cmd
}

// stop returns what the shop prints as it ends.
func (s shop) stop(t *testing.T) string {
	t.Helper()
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	output, err := io.ReadAll(s.output)
	if err == nil {
		err = s.cmd.Wait()
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func TestService(t *testing.T) {
	binary := buildThirdParty(t, "./shop", testbed.Instrumented)
	for run := range runs(1, 10) {
		t.Run(fmt.Sprint("run", run+1), func(t *testing.T) {
			cmd, folder := testbed.Recorder(t, binary, defaultMode, "serve", anyPort)
			s := startShop(t, cmd)
			// Each handler gets a quarter.
			testbed.Succeed(t, s.load(t, binary, 160_000))
			own, r := testbed.Decode[map[string]ownTimes](t, s.stop(t)), testbed.ReportOf(t, folder)
			checkLatencies(t, r, own)
			checkWallTimes(t, r, own)
			checkBlockedTimes(t, r, own)
			checkInvariants(t, folder, testbed.KernelCPU(cmd.ProcessState))
		})
	}
}

func checkLatencies(t *testing.T, r *testbed.Report, own map[string]ownTimes) {
	for _, name := range handlers {
		f, truth := r.Function(name), own[name]
		if calls := r.Calls(name); calls != truth.Calls || *f.TimedCalls*100 < calls*99 {
			t.Errorf("%s has %d calls, of which %d timed, and truly %d", name, calls, *f.TimedCalls, truth.Calls)
		}
		within(t, 5, "p50 of "+name, f.P50NS, truth.P50)
		within(t, 10, "p99 of "+name, f.P99NS, truth.P99)
	}
	// This function takes nanoseconds, but for a rare wait of milliseconds.
	if f := r.Function("main.(*rates).convert"); f.MaxNS == nil || time.Duration(*f.MaxNS) < time.Millisecond {
		t.Errorf("%s shows no slow call: %d of its %d calls were timed", f.Name, *f.TimedCalls, *f.Calls)
	}
}

func checkWallTimes(t *testing.T, r *testbed.Report, own map[string]ownTimes) {
	for _, name := range slices.Concat(handlers, callers) {
		within(t, 3, "wall time of "+name, r.Function(name).WallNS, own[name].Wall)
	}
	// These libraries' functions do next to nothing but call the shop's, or be called by it.
	for _, name := range []string{"net/http.serverHandler.ServeHTTP", "github.com/gin-gonic/gin.(*Engine).ServeHTTP"} {
		within(t, 3, "wall time of "+name, r.Function(name).WallNS, own["main.(*shop).ServeHTTP"].Wall)
	}
}

func checkBlockedTimes(t *testing.T, r *testbed.Report, own map[string]ownTimes) {
	for _, name := range []string{"main.(*shop).checkStock", "main.(*rates).convert"} {
		within(t, 10, "blocked time of "+name, r.Function(name).BlockedNS, own[name].Blocked)
	}
	// A program cannot see when a mutex woke it, so this truth includes the wait for a core.
	lock := r.Function("main.(*ledger).lock")
	within(t, 10, "blocked and runnable time of "+lock.Name, new(*lock.BlockedNS+*lock.RunnableNS), own[lock.Name].Wall)
}
