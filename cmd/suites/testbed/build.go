package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Instrumented is the usual build flag.
const Instrumented = "-toolexec=latecc"

// Build builds a package, given by import path or as ./testdata/..., and returns the binary.
func Build(t testing.TB, pkg string, flags ...string) string {
	t.Helper()
	return BuildIn(t, ".", pkg, flags...)
}

// BuildIn is Build for a module of its own, whose folder is given from Root.
func BuildIn(t testing.TB, module, pkg string, flags ...string) string {
	t.Helper()
	return buildOnce(t, append([]string{module, pkg}, flags...), func(folder string) string {
		binary := filepath.Join(folder, filepath.Base(filepath.Join(module, pkg)))
		cmd := exec.Command("go", slices.Concat([]string{"build", "-o", binary}, flags, []string{pkg})...)
		cmd.Dir = filepath.Join(Root, module)
		Succeed(t, cmd)
		return binary
	})
}

// BuildVariant builds a program as one of the benchmark's variants, and returns the binary.
func BuildVariant(t testing.TB, variant, pkg string) string {
	t.Helper()
	return buildOnce(t, []string{"variant", variant, pkg}, func(folder string) string {
		return strings.TrimSpace(Succeed(t, devIn(folder, "variant", variant, pkg)).Stdout)
	})
}

// A build is shared by a suite's tests.
type build struct {
	sync.Mutex
	binary string
}

// builds are by their arguments and environment.
var builds sync.Map

// buildOnce returns a copy, which the test may change or remove.
func buildOnce(t testing.TB, args []string, makeIn func(folder string) string) string {
	t.Helper()
	known, _ := builds.LoadOrStore(fmt.Sprintf("%q %q", args, os.Environ()), new(build))
	b := known.(*build)
	b.Lock()
	defer b.Unlock()
	if b.binary == "" {
		folder, err := os.MkdirTemp(Shared, "build")
		if err != nil {
			t.Fatal(err)
		}
		b.binary = makeIn(folder)
	}
	// A file that this process wrote could still be open in another test's child, and then would not run.
	folder := t.TempDir()
	Succeed(t, exec.Command("cp", b.binary, folder))
	return filepath.Join(folder, filepath.Base(b.binary))
}
