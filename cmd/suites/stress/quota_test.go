//go:build linux

package stress

import (
	"os"
	"path/filepath"
	"testing"

	"latecc/cmd/suites/testbed"
)

// The limit on pending signals is the user's, so the timers of all processes count against it.
func TestTimersLeaveRoomForSignals(t *testing.T) {
	testbed.NeedRoot(t)
	binary := build(t, "setgid", testbed.Instrumented)
	testbed.OpenFoldersTo(t, binary)
	// No other process may use up this user's limit.
	user := testbed.AsNobody(t, testbed.Nobody)
	user.Credential.Uid = uint32(40000 + os.Getpid()%20000)

	var processes []*process
	for range 6 {
		p := prepare(t, "prlimit", "auto", "--sigpending=60", binary)
		p.cmd.SysProcAttr = user
		testbed.OpenFoldersTo(t, filepath.Dir(p.folder))
		check(t, os.Chown(filepath.Dir(p.folder), int(user.Credential.Uid), testbed.Nobody))
		processes = append(processes, p.start().awaitLine())
	}
	for _, p := range processes {
		stdout := p.succeed()
		report := p.report()
		checkCounts(t, stdout, report)
		checkWarning(t, report, "ulimit -i")
	}
}
