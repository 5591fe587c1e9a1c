package experiment

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
	"time"
)

// A process leads a process group of its own, so that its descendants end with it.
type process struct {
	cmd *exec.Cmd
	// ended is closed once the process has been waited for, and wall is set.
	ended chan struct{}
	wall  time.Duration
	// seenPeak is the resident peak when it was last looked up.
	seenPeak float64
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, ended: make(chan struct{})}
	cmd.SysProcAttr = ownGroup()
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("could not start: %w", err)
	}
	go func() {
		_ = cmd.Wait() // ProcessState tells how it ended
		p.wall = time.Since(started)
		close(p.ended)
	}()
	return p, nil
}

// runProcess runs cmd to its end, whatever its status, or until ctx ends.
func runProcess(ctx context.Context, cmd *exec.Cmd) (*process, error) {
	p, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	defer p.kill()
	return p, p.wait(ctx)
}

func (p *process) wait(ctx context.Context) error {
	for pause := time.Millisecond; ; pause = min(pause+pause/4, 50*time.Millisecond) {
		select {
		case <-p.ended:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
			p.notePeak()
		}
	}
}

func (p *process) notePeak() { p.seenPeak = max(p.seenPeak, residentPeak(p.cmd.Process.Pid)) }

// kill ends whatever is left of the group.
func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	_ = p.cmd.Process.Kill() // in case it left its group
	<-p.ended
}
