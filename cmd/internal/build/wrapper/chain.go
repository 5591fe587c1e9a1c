package wrapper

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"latecc/cmd/internal/build/toolchain"
)

// latecc replaces the compiler, so it must be the last of a build's wrappers. Given another
// to run, it hands that one a mirror of GOROOT, whose tools are latecc again:
//
//	latecc FLAGS other GOROOT/…/compile ARGS
//	└─ other MIRROR/…/compile ARGS
//	   └─ latecc FLAGS -behind=ID GOROOT/…/compile ARGS
//
// The other wrapper sees a tool with its usual name, and the builds that it starts itself get probes too.

var wrappedTools = []string{"compile", "asm", "link"}

func toolName(tool string) string { return strings.TrimSuffix(filepath.Base(tool), ".exe") }

// runThrough runs a tool by way of another wrapper. flags are latecc's own.
func runThrough(other []string, tool string, args, flags []string) error {
	if runtime.GOOS == "windows" {
		return fmt.Errorf("on Windows latecc cannot run another wrapper; if %s only passes tools on, put it first in -toolexec", other[0])
	}
	chain, err := toolchain.OfTool(tool)
	if err != nil {
		return err
	}
	// The mirror lies beside the compiler.
	if _, err := chain.Compiler(userStderr); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// What the other wrapper makes of a package must not be cached as latecc's alone.
	id := toolchain.ShortHash(other...)
	root, tools, err := chain.Mirror(wrappedTools, slices.Concat([]string{self, "-behind=" + id}, flags))
	if err != nil {
		return err
	}
	mirrored := filepath.Join(tools, toolName(tool))
	command := slices.Concat(other[1:], []string{mirrored}, args)
	settings := []string{"GOROOT=" + root, mirrorVariable + "=" + root, rootVariable + "=" + os.Getenv("GOROOT")}
	if !asksVersion(args) && toolName(tool) != "link" {
		return replaceProcess(other[0], command, settings)
	}

	cmd := exec.Command(other[0], command...)
	cmd.Env, cmd.Stderr = append(os.Environ(), settings...), os.Stderr
	output, err := cmd.Output()
	if err == nil && asksVersion(args) {
		output, err = withIdentity(output, mirrored)
	}
	if _, failure := os.Stdout.Write(output); err != nil || failure != nil {
		return fmt.Errorf("%s, the other wrapper in -toolexec: %w", other[0], errors.Join(err, failure))
	}
	if !asksVersion(args) && !fileContains(flagValue(args, "-o"), stampKey) {
		return fmt.Errorf("%s does not run the linker that it is given, which latecc needs; build with only one of it and latecc", other[0])
	}
	return nil
}

// withIdentity puts latecc's identity back into a version from which the other wrapper has
// dropped it. GOCACHE would otherwise mix builds with and without probes.
func withIdentity(version []byte, mirrored string) ([]byte, error) {
	if bytes.Contains(version, []byte(identityKey)) {
		return version, nil
	}
	own, err := exec.Command(mirrored, "-V=full").Output()
	if _, identity, found := bytes.Cut(own, []byte(identityKey)); found {
		version = slices.Concat(bytes.TrimSpace(version), []byte(identityKey), identity)
	}
	return version, err
}

// These tell the latecc behind another wrapper how to undo the mirror.
const (
	mirrorVariable = "LATECC_CHAIN_MIRROR"
	rootVariable   = "LATECC_CHAIN_GOROOT"
)

// leaveMirror gives Go's files their real names, so that a package comes out
// the same in the user's build and in one that the other wrapper starts.
func leaveMirror(tool string, args []string) error {
	mirror, root := os.Getenv(mirrorVariable), toolchain.RootOf(tool)
	if mirror == "" {
		return nil
	}
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], mirror, root)
	}
	if toolName(tool) == "link" {
		root = os.Getenv(rootVariable) // -trimpath clears it
	}
	return os.Setenv("GOROOT", root)
}

// refuseWrongOrder knows that Orchestrion goes by the name of the program after it.
// It passes latecc on as an unknown tool, and silently does nothing of its own.
func refuseWrongOrder() error {
	if process(os.Getppid()).name() == "orchestrion" {
		return errors.New("orchestrion does nothing when latecc follows it in -toolexec; put latecc and its flags first, as in -toolexec='latecc orchestrion toolexec'")
	}
	return nil
}
