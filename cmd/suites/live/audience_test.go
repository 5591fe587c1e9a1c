//go:build linux

package live

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"latecc/cmd/internal/view/serve"
	"latecc/cmd/suites/testbed"
)

// askAs requests a path as some user, from within the server's network namespace, and returns the answer.
func askAs(t *testing.T, user int, server *exec.Cmd, url, path string) string {
	t.Helper()
	host, port, err := net.SplitHostPort(strings.Trim(strings.TrimPrefix(url, "http:"), "/"))
	check(t, err)
	const request = `exec 3<>/dev/tcp/$0/$1; printf 'GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$2" >&3; cat <&3`
	return testbed.Succeed(t, exec.Command("nsenter", fmt.Sprintf("--net=/proc/%d/ns/net", server.Process.Pid),
		"setpriv", "--keep-groups", "--reuid", strconv.Itoa(user), "bash", "-ec", request, host, port, path)).Stdout
}

func wantStatus(t *testing.T, who, answer string, status int) {
	t.Helper()
	if !strings.HasPrefix(answer, fmt.Sprint("HTTP/1.0 ", status)) || strings.Contains(answer, "service") != (status == http.StatusOK) {
		t.Errorf("%s gets %.300q, want status %d", who, answer, status)
	}
}

const stranger = 4242

func TestServeAnswersOnlyItsAudience(t *testing.T) {
	testbed.NeedRoot(t)
	s := startService(t, "count")
	server, cmd := startServe(t, s.Folder)
	wantStatus(t, "the server's user", askAs(t, 0, cmd, server.URL, "/report.json"), http.StatusOK)
	for _, path := range []string{"/", "/report.json", serve.PprofIndex, serve.PprofIndex + "cmdline", serve.PprofIndex + "heap?gc=1", serve.PprofPath + "?seconds=1"} {
		for _, user := range []int{stranger, testbed.Nobody} {
			wantStatus(t, fmt.Sprint("for ", path, ", user ", user), askAs(t, user, cmd, server.URL, path), http.StatusForbidden)
		}
	}
	for flag, statuses := range map[string][2]int{
		"-share": {http.StatusOK, http.StatusOK}, "-allow=4242": {http.StatusOK, http.StatusForbidden}, "-allow=nobody": {http.StatusForbidden, http.StatusOK},
	} {
		server, cmd := startServe(t, flag, s.Folder)
		for i, user := range []int{stranger, testbed.Nobody} {
			wantStatus(t, fmt.Sprint("with ", flag, ", user ", user), askAs(t, user, cmd, server.URL, "/report.json"), statuses[i])
		}
	}
}

// In a user namespace, root on the node and every other user out there look alike.
func TestServeInAUserNamespace(t *testing.T) {
	testbed.NeedRoot(t)
	s := startService(t, "count")
	const podRoot = 100000
	testbed.OpenFoldersTo(t, s.Folder)
	testbed.OpenFoldersTo(t, testbed.Latecc)
	check(t, os.Chown(recordingOf(t, s), podRoot+1000, podRoot+1000))
	start := func(namespaces uintptr) (*exec.Cmd, string) {
		cmd := latecc(t, "serve", "-addr=127.0.0.1:0", s.Folder)
		// The group of / stays, since on some machines no others may enter.
		root := testbed.AsNobody(t, 0).Credential.Groups[0]
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: namespaces, Credential: &syscall.Credential{Uid: 1000, NoSetGroups: true},
			UidMappings: []syscall.SysProcIDMap{{HostID: podRoot, Size: 65536}}, GidMappings: []syscall.SysProcIDMap{{HostID: int(root), Size: 1}},
		}
		return cmd, testbed.StartForLine(t, cmd)
	}

	pod, url := start(syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET)
	raiseLoopback(t, pod.Process.Pid)
	wantStatus(t, "root on the node", askAs(t, 0, pod, url, "/report.json"), http.StatusOK)
	wantStatus(t, "the server's user", askAs(t, podRoot+1000, pod, url, "/report.json"), http.StatusOK)
	wantStatus(t, "another user of the pod", askAs(t, podRoot+1001, pod, url, "/report.json"), http.StatusForbidden)

	onNode, url := start(syscall.CLONE_NEWUSER)
	wantStatus(t, "on the node's network, the server's user", askAs(t, podRoot+1000, onNode, url, "/report.json"), http.StatusOK)
	wantStatus(t, "on the node's network, a user of the node", askAs(t, stranger, onNode, url, "/report.json"), http.StatusForbidden)
}

// raiseLoopback does for a process's new network namespace what a container runtime would.
func raiseLoopback(t *testing.T, pid int) {
	t.Helper()
	failed := make(chan error)
	go func() {
		runtime.LockOSThread() // so the thread ends with the goroutine
		network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
		if err == nil {
			defer network.Close()
			err = unix.Setns(int(network.Fd()), unix.CLONE_NEWNET)
		}
		if err != nil {
			failed <- err
			return
		}
		socket, socketErr := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
		defer unix.Close(socket)
		loopback, _ := unix.NewIfreq("lo") // the name is short enough
		loopback.SetUint16(unix.IFF_UP)
		failed <- errors.Join(socketErr, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
	}()
	check(t, <-failed)
}
