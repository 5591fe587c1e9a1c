//go:build linux

package conformance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"latecc/cmd/internal/build/toolchain"
)

const (
	// These only end a hang, so they are far above what a slow machine needs.
	toolTimeout    = time.Hour
	programTimeout = 10 * time.Minute
	testTimeout    = 30 * time.Minute
	// dumpTime lets a test binary that timed out print its goroutines before it is killed.
	dumpTime = 5 * time.Minute
)

// A lab is the work folder.
type lab struct {
	// goroot is a copy, since tests that clear their environment record into their own folder.
	goroot, goVersion string
	// latecc is a copy too, so that a rebuild does not change it during the run.
	latecc, identity string
	results          string
	// flag is latecc's one flag in -toolexec.
	flag string
}

func openLab(work string, blocks bool) (*lab, error) {
	chain, err := toolchain.OnPath()
	if err != nil {
		return nil, err
	}
	release := strings.Fields(chain.Version)[0]
	if work, err = filepath.Abs(filepath.Join(work, release)); err != nil {
		return nil, err
	}
	l := &lab{goroot: filepath.Join(work, "go"), goVersion: release, latecc: filepath.Join(work, "latecc"), results: filepath.Join(work, "results")}
	if l.flag = fmt.Sprint("-blocks=", blocks); blocks {
		l.results += "-blocks"
	}
	if err := os.MkdirAll(l.results, 0o777); err != nil {
		return nil, err
	}
	if _, err := os.Stat(l.goroot); err != nil {
		partial, err := os.MkdirTemp(work, "copying")
		if err == nil {
			err = os.CopyFS(partial, os.DirFS(chain.Root))
		}
		if err == nil {
			err = os.Rename(partial, l.goroot)
		}
		if err != nil {
			return nil, err
		}
	}
	return l, l.pinLatecc()
}

func (l *lab) pinLatecc() error {
	path, err := exec.LookPath("latecc")
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.WriteFile(l.latecc, binary, 0o777); err != nil {
		return err
	}
	compilers, _ := filepath.Glob(filepath.Join(l.goroot, "pkg", "tool", "*", "compile"))
	if len(compilers) == 0 {
		return fmt.Errorf("%s has no compiler", l.goroot)
	}
	line, err := exec.Command(l.latecc, l.flag, compilers[0], "-V=full").CombinedOutput()
	_, identity, found := strings.Cut(strings.TrimSpace(string(line)), " latecc=")
	if err != nil || !found {
		return fmt.Errorf("latecc does not wrap the compiler: %v: %s", err, line)
	}
	l.identity = identity[:8]
	return nil
}

func (l *lab) goCommand() string { return filepath.Join(l.goroot, "bin", "go") }

// environment instruments, through GOFLAGS, the programs that tests build too.
func (l *lab) environment(v variant, scratch string) []string {
	settings := append(os.Environ(), "GOROOT="+l.goroot, "GOTOOLCHAIN=local", "GOPROXY=off", "GOWORK=off", "GOFLAGS=-buildvcs=false", "TMPDIR="+scratch,
		"PATH="+filepath.Dir(l.goCommand())+":"+os.Getenv("PATH"))
	if v == plain {
		return settings
	}
	return append(settings, fmt.Sprintf("GOFLAGS=-buildvcs=false '-toolexec=%q %s'", l.latecc, l.flag),
		"LATECC_MODE="+string(v), "LATECC_OUT="+filepath.Join(scratch, "latecc.out"))
}

// execute returns a command's output, and leaves none of its process group behind.
func execute(ctx context.Context, limit time.Duration, dir string, environment []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, slices.Concat(environment, []string{"PWD=" + dir}), 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, err := cmd.CombinedOutput()
	if cmd.Process != nil {
		_ = cmd.Cancel() // the group is usually gone
	}
	return string(output), err
}
