//go:build linux

package witness

import (
	"bufio"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

// handlerCode matches the functions of the market's second module.
const handlerCode = `^example\.com/market/handlers\.`

// A market is the running service of testdata/bench/market.
type market struct {
	cmd         *exec.Cmd
	url, folder string
	started     time.Time
	witnesses   testimony
	stdin       io.Writer
	stdout      *bufio.Reader
}

func buildMarket(t *testing.T) string { return buildWitnessed(t, "./testdata/bench/market") }

// startMarket has Go's own tools watch too.
func startMarket(t *testing.T, settings ...string) *market {
	witnesses := newTestimony(t)
	m := serveMarket(t, buildMarket(t), append(witnesses.settings(), settings...))
	m.witnesses = witnesses
	return m
}

func serveMarket(t *testing.T, binary string, settings []string, flags ...string) *market {
	m := &market{}
	m.cmd, m.folder = testbed.Recorder(t, binary, "", append(flags, "serve", "127.0.0.1:0")...)
	m.cmd.Env, m.cmd.Stderr = append(m.cmd.Env, settings...), t.Output()
	stdout, err := m.cmd.StdoutPipe()
	check(t, err)
	m.stdin, err = m.cmd.StdinPipe()
	check(t, err)
	m.stdout, m.started = bufio.NewReader(stdout), time.Now()
	check(t, m.cmd.Start())
	t.Cleanup(func() { _ = m.cmd.Wait() }) // after a failure, it is killed
	m.url = m.line(t)
	return m
}

func (m *market) line(t *testing.T) string {
	line, err := m.stdout.ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line)
}

// load sends requests from a process that records nothing.
func (m *market) load(t *testing.T, requests int) {
	cmd, _ := testbed.Recorder(t, m.cmd.Path, "off", "load", m.url, strconv.Itoa(requests))
	testbed.Succeed(t, cmd)
}

// ownTimes is what the market measured of one route's handler.
type ownTimes struct {
	Function       string
	Calls          uint64
	P50, P99, Wall time.Duration
	P99Around      time.Duration // by the caller's stopwatch, if it has one
	Trail          []ownCall     // with -trail
}

// p99Near returns the true p99 that is nearest to a reported one. It lies between those of the two stopwatches.
func (o ownTimes) p99Near(reported time.Duration) time.Duration {
	return max(o.P99, min(reported, o.P99Around))
}

type ownCall struct {
	Trace  string
	UnixNS int64 // at its end
	Took   time.Duration
}

// stop returns the market's own times, by route.
func (m *market) stop(t *testing.T) map[string]ownTimes {
	check(t, m.cmd.Process.Signal(syscall.SIGTERM))
	own := testbed.Decode[map[string]ownTimes](t, m.line(t))
	check(t, m.cmd.Wait())
	return own
}

// marketViews are the flags of the reports that compare takes.
var marketViews = [...][]string{{"-labels", unseenByPprof}, {"-waits", "-focus=" + programCode}, {"-waits", "-focus=" + handlerCode}}

// compare holds reports against the witnesses. They cover no more than the time that the test measured.
func (m *market) compare(t *testing.T, reports [len(marketViews)]*testbed.Report, covered time.Duration) {
	labels, allWaits, handlerWaits := reports[0], reports[1], reports[2]
	cpu, tr := readCPU(t, m.witnesses), readTrace(t, m.witnesses)
	t.Run("CPU by function", func(t *testing.T) { judge(t, cpuByFunction(labels, cpu)) })
	t.Run("CPU by label", func(t *testing.T) { judge(t, cpuByLabel(labels, cpu, "route")) })
	t.Run("waits", func(t *testing.T) { judge(t, waitsByKind(allWaits, tr, programCode, covered)) })
	// Idle connections would hide a fault in these.
	t.Run("waits of the handlers", func(t *testing.T) { judge(t, waitsByKind(handlerWaits, tr, handlerCode, covered)) })
}
