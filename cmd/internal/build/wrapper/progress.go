package wrapper

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// A process is a PID to look up in /proc. Where there is none, nothing is known of it.
type process int

func (p process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

func (p process) executable() string {
	path, _ := os.Readlink(p.path("exe"))
	return path
}

func (p process) name() string { return filepath.Base(p.executable()) }

// parent is 0 if it is not known.
func (p process) parent() process {
	status, _ := os.ReadFile(p.path("status"))
	_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
	number, _, _ := strings.Cut(rest, "\n")
	pid, _ := strconv.Atoi(number)
	return process(pid)
}

// usersCommand returns the go command above any other wrappers, or the latecc command that ran it.
func usersCommand() process {
	parent := process(os.Getppid())
	for p := parent; p != 0; p = p.parent() {
		if p.name() != "go" {
			continue
		}
		if p.parent().executable() == process(os.Getpid()).executable() {
			return p.parent()
		}
		return p
	}
	return parent
}

// userStderr returns a way to the user. The go command holds back a tool's own
// stderr, and would replay it from its cache.
func userStderr() io.Writer {
	for _, path := range []string{usersCommand().path("fd/2"), "/dev/tty"} {
		// A second offset into a file would garble it.
		if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
			continue
		}
		if file, err := os.OpenFile(path, os.O_WRONLY|openWithoutWaiting, 0); err == nil {
			return file
		}
	}
	return io.Discard
}

// announceFirstBuild is for the compilation of the runtime, which happens once, when GOCACHE has
// nothing with these probes. Only a person needs it: scripts compare what a build prints.
func announceFirstBuild() {
	file, err := os.OpenFile(usersCommand().path("fd/2"), os.O_WRONLY|openWithoutWaiting, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if term.IsTerminal(int(file.Fd())) {
		fmt.Fprintln(file, "latecc: compiling the standard library and all dependencies with probes; later builds with these flags use the cache")
	}
}
