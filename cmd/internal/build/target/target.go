// Package target builds and starts the program that a command's TARGET names.
package target

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/build/wrapper"
)

// A Target is a main package or a package's tests, and how to run it.
type Target struct {
	// Sources is one package, or the .go files of one.
	Sources    []string
	BuildFlags []string
	Args       []string
	Test       bool
	Probes     wrapper.Options
	// TestFlags are what SetArguments puts first for a test binary.
	TestFlags []string
	// Vet is go test's -vet, if it is set.
	Vet string
	// Dir is where the go command runs, if not in the working directory.
	Dir string
	// Env has more NAME=value settings for it.
	Env []string
}

func (t *Target) goCommand(ctx context.Context, args ...[]string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", slices.Concat(args...)...)
	cmd.Dir = t.Dir
	cmd.Env = append(cmd.Environ(), t.Env...)
	return cmd
}

// SetArguments sets Args to what the user passed, spelled as a test binary needs if it is one.
func (t *Target) SetArguments(passed []string) {
	t.Args = slices.Clone(passed)
	if t.Test = t.Test || len(t.TestFlags) > 0; !t.Test {
		return
	}
	for i, arg := range t.Args {
		t.Args[i] = withTestPrefix(arg)
	}
	t.Args = slices.Concat(t.TestFlags, t.Args)
	if slices.ContainsFunc(t.TestFlags, func(f string) bool { return strings.HasPrefix(f, "-test.bench=") }) {
		t.Args = slices.Insert(t.Args, 0, "-test.run=^$")
	}
}

// withTestPrefix lets a test binary have the flags that go test would translate.
func withTestPrefix(arg string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	known := []string{"bench", "benchmem", "benchtime", "count", "cpu", "failfast", "parallel", "run", "short", "shuffle", "skip", "timeout", "v"}
	if strings.HasPrefix(arg, "-") && slices.Contains(known, name) {
		return "-test." + strings.TrimLeft(arg, "-")
	}
	return arg
}

// A Binary is a built target.
type Binary struct {
	Path string
	// Dir is where it runs: the package's folder for a test, or else empty.
	Dir string
}

// Instrumented returns the build flag that gives a target these probes.
func Instrumented(probes wrapper.Options) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return probes.Toolexec(self)
}

// Plain is the build flag that overrides any -toolexec in GOFLAGS.
const Plain = "-toolexec="

// Build builds the target into dir, with more flags after its own. The go
// command's messages go to stderr.
func (t *Target) Build(ctx context.Context, dir string, stderr io.Writer, flags ...string) (*Binary, error) {
	pkg, err := t.Describe(ctx)
	if err != nil {
		return nil, err
	}
	binary := &Binary{Path: filepath.Join(dir, path.Base(pkg.ImportPath))}
	if pkg.ImportPath == "command-line-arguments" {
		binary.Path = filepath.Join(dir, strings.TrimSuffix(filepath.Base(t.Sources[0]), ".go"))
	}
	verb := []string{"build"}
	if t.Test {
		binary.Path, binary.Dir, verb = binary.Path+".test", pkg.Dir, []string{"test", "-c"}
		if t.Vet != "" {
			verb = append(verb, "-vet="+t.Vet)
		}
	}
	cmd := t.goCommand(ctx, verb, t.BuildFlags, flags, []string{"-o", binary.Path}, t.Sources)
	cmd.Stdout, cmd.Stderr = stderr, stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("cannot build %s: go %s: %w", pkg.ImportPath, verb[0], err)
	}
	return binary, nil
}

// Compile is Build without the linker, for the sake of what the compiler prints.
func (t *Target) Compile(ctx context.Context, stderr io.Writer, flags ...string) error {
	cmd := t.goCommand(ctx, []string{"list", "-export", fmt.Sprint("-test=", t.Test)}, t.BuildFlags, flags, []string{"--"}, t.Sources)
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second
	return cmd.Run()
}

// A Package is the one that a target names.
type Package struct{ ImportPath, Name, Dir string }

// Describe finds the target's package, and checks that it can run.
func (t *Target) Describe(ctx context.Context) (*Package, error) {
	const format = "{{.ImportPath}}\t{{.Name}}\t{{len .TestGoFiles}}{{len .XTestGoFiles}}\t{{.Dir}}"
	cmd := t.goCommand(ctx, []string{"list", "-find", "-f", format}, t.BuildFlags, []string{Plain, "--"}, t.Sources)
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(string(bytes.TrimSpace(failed.Stderr)))
	} else if err != nil {
		return nil, fmt.Errorf("latecc needs the go command: %w", err)
	}
	name := strings.Join(t.Sources, " ")
	fields := strings.SplitN(strings.TrimSuffix(string(output), "\n"), "\t", 4)
	switch packages := bytes.Count(output, []byte("\n")); {
	case packages != 1 || len(fields) != 4:
		return nil, fmt.Errorf("%s matches %d packages; name one, or use go test -toolexec=latecc and then latecc report ./... for many", name, packages)
	case t.Test && fields[2] == "00" && fields[1] == "main":
		return nil, fmt.Errorf("%s has no test files; a flag of go test implies -test, and the program's own flags go after --", name)
	case t.Test && fields[2] == "00":
		return nil, fmt.Errorf("%s has no test files", name)
	case !t.Test && fields[1] != "main":
		return nil, fmt.Errorf("%s is not a main package; add -test to run its tests, or -bench=. for its benchmarks", name)
	}
	return &Package{ImportPath: fields[0], Name: fields[1], Dir: fields[3]}, nil
}

// Command returns a run of the binary, with more NAME=value settings in its environment.
func (b *Binary) Command(ctx context.Context, args []string, settings ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.Path, args...)
	cmd.Dir = b.Dir
	cmd.Env = append(cmd.Environ(), settings...)
	return cmd
}
