package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/lab/turns"
)

// ErrInterrupted is the error after Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// A Variant is one way to run the target.
type Variant struct {
	Name   string
	Binary *target.Binary
	// Env holds more NAME=value settings. LATECC_MODE is auto unless it is among them.
	Env []string
	// Args, unless nil, replace the arguments of a target that is not a Go benchmark.
	Args []string
}

// A Run is one good run of a variant. Times are in nanoseconds.
type Run struct {
	// Wall is the time of a command, the timed part of benchmarks, or the time of a server's load.
	Wall float64
	// CPU covers the whole process, and the children that it waited for.
	CPU float64
	// PeakMemory is the most bytes that were resident, or 0 if that is unknown.
	PeakMemory float64
	Status     int
	// Output is a digest of standard output and error, without the times that tests
	// print. For a server it is that of the load command.
	Output string
	// Stdout and Stderr name the files that hold that output.
	Stdout, Stderr string
	// Benchmarks are in the order in which they ran.
	Benchmarks []Benchmark
	// Folder was the run's LATECC_OUT. It lasts until Discard or the lab's Close.
	Folder string
}

// Recordings reads the recording of every process of the run.
func (r *Run) Recordings() ([]*recording.Recording, error) {
	if _, err := os.Stat(r.Folder); err != nil {
		return nil, errors.New("the program left no recording; -show-output shows what it said")
	}
	return store.Finder{All: true}.Load([]string{r.Folder})
}

// Discard frees the disk space of the run's recordings and output.
func (r *Run) Discard() {
	_ = os.RemoveAll(filepath.Dir(r.Folder)) // Close tries again
}

// A Failure is a run that ended badly or not at all.
type Failure struct {
	Variant string
	// What completes a sentence about the variant.
	What string
	// Output is the end of what it wrote.
	Output string
}

func (f *Failure) Error() string {
	message := fmt.Sprintf("the %s run %s", f.Variant, f.What)
	if f.Output != "" {
		message += "\nIts output ended:\n" + f.Output
	}
	return message
}

// Run runs a variant once. The error is a *Failure if the target is at fault.
// The first variant that a lab runs sets the iteration counts of benchmarks.
func (l *Lab) Run(ctx context.Context, v Variant) (*Run, error) {
	if err := l.pin(ctx, v); err != nil {
		return nil, err
	}
	return l.run(ctx, v, l.invocations, nil)
}

// A trial is a run in progress.
type trial struct {
	*Options
	variant        Variant
	player         *turns.Player
	run            *Run
	stdout, stderr *os.File
	// aside takes the output that is not compared: a server's, and that of -prepare.
	aside *os.File
}

func (l *Lab) run(ctx context.Context, v Variant, invocations [][]string, player *turns.Player) (*Run, error) {
	folder, err := l.Folder()
	if err != nil {
		return nil, err
	}
	// Files, unlike pipes, need no reader that would compete with the target.
	var files [3]*os.File
	for i, name := range []string{"aside", "stdout", "stderr"} {
		if files[i], err = os.Create(filepath.Join(folder, name)); err != nil {
			return nil, err
		}
		defer files[i].Close() //nolint:errcheck // only other processes write to it
	}
	run := &Run{Folder: filepath.Join(folder, "latecc.out"), Stdout: files[1].Name(), Stderr: files[2].Name()}
	t := &trial{Options: l.options, variant: v, player: player, run: run, aside: files[0], stdout: files[1], stderr: files[2]}
	if v.Args != nil {
		invocations = [][]string{v.Args}
	}
	for _, args := range invocations {
		if err = t.invoke(ctx, args); err != nil {
			break
		}
	}
	if l.options.ShowOutput {
		l.progress.clear()
		copyOutput(l.stderr, files[:])
	}
	if ctx.Err() != nil {
		return nil, ErrInterrupted
	} else if err != nil {
		return nil, &Failure{Variant: v.Name, What: err.Error(), Output: tails(files[:])}
	}
	return run, t.readOutput()
}

// invoke runs one process of the target. Its error completes a sentence about the run.
func (t *trial) invoke(ctx context.Context, args []string) error {
	if t.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, t.player.Stretch(t.Timeout), fmt.Errorf("hung: it had not ended after %v (raise -timeout if it needs longer)", t.Timeout))
		defer cancel()
	}
	if t.Prepare != "" {
		if _, err := runShell(ctx, t.Prepare, t.aside, t.aside); err != nil {
			return fmt.Errorf("did not start, as the -prepare command %w", err)
		}
	}
	settings := slices.Concat([]string{"LATECC_MODE=auto", "LATECC_OUT=" + t.run.Folder}, t.variant.Env)
	cmd := t.variant.Binary.Command(context.WithoutCancel(ctx), args, settings...)
	if t.Stdin != "" {
		input, err := os.Open(t.Stdin)
		if err != nil {
			return fmt.Errorf("has no input: %w", err)
		}
		defer input.Close() //nolint:errcheck // read only
		cmd.Stdin = input
	}
	if t.Load != "" {
		return t.serve(ctx, cmd)
	}
	cmd.Stdout, cmd.Stderr = t.stdout, t.stderr
	p, err := runProcess(ctx, cmd, t.player)
	if err != nil {
		return err
	}
	if t.run.Status = cmd.ProcessState.ExitCode(); t.run.Status != t.Status {
		return fmt.Errorf("failed with %v, so it is not timed (-status names the exit status of a good run)", cmd.ProcessState)
	}
	t.run.Wall += float64(p.wall())
	t.charge(p)
	return nil
}

func (t *trial) charge(p *process) {
	t.run.CPU += float64(p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime())
	t.run.PeakMemory = max(t.run.PeakMemory, p.peakMemory())
}

// runShell runs a command line that must succeed.
func runShell(ctx context.Context, line string, stdout, stderr *os.File) (*process, error) {
	cmd := exec.Command("sh", "-c", line)
	if stdout != nil {
		cmd.Stdout, cmd.Stderr = stdout, stderr
	}
	p, err := runProcess(ctx, cmd, nil)
	if err == nil && !cmd.ProcessState.Success() {
		err = fmt.Errorf("failed with %v", cmd.ProcessState)
	}
	return p, err
}
