// Package wrapper is latecc as the go command's -toolexec program. It swaps the
// compiler, adds latecc's files to package runtime, tells the linker where the
// program records, and passes on the rest. It can share the flag with another wrapper.
package wrapper

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"latecc"
	"latecc/cmd/internal/build/graft"
	"latecc/cmd/internal/build/toolchain"
)

// Invoked reports whether args come from the go command rather than from a person.
func Invoked(args []string) bool {
	// The go command asks the C compiler for its version with -###.
	return os.Getenv("TOOLEXEC_IMPORTPATH") != "" || slices.Contains(args, "-V=full") || slices.Contains(args, "-###") ||
		slices.ContainsFunc(args[:min(len(args), 1)], isGoTool) ||
		len(args) > 1 && strings.HasPrefix(args[0], "-") && slices.ContainsFunc(args, isGoTool)
}

func isGoTool(arg string) bool {
	return filepath.IsAbs(arg) && filepath.Base(filepath.Join(arg, "..", "..")) == "tool"
}

// Run carries out one tool's run. It returns only if that fails to start, or on
// a system that cannot replace a process.
func Run(args []string) error {
	var options Options
	flags := flag.NewFlagSet("latecc", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	options.Register(flags)
	flags.Func("delay", "", functionInto(&options.Delay))
	out, behind := flags.String("out", "", ""), flags.String("behind", "", "")
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("in -toolexec: %w (see latecc help build)", err)
	}
	if flags.NArg() == 0 {
		return errors.New("no tool to run (see latecc help build)")
	}
	own, command := args[:len(args)-flags.NArg()], flags.Args()
	at := max(slices.IndexFunc(command, isGoTool), 0)
	other, tool, args := command[:at], command[at], command[at+1:]
	var err error
	switch {
	case !slices.Contains(wrappedTools, toolName(tool)) || toolchain.InMirror(tool):
		return replaceProcess(command[0], command[1:], nil)
	case len(other) > 0:
		return runThrough(other, tool, args, own)
	case *behind != "":
		err = leaveMirror(tool, args)
	case asksVersion(args):
		err = refuseWrongOrder()
	}
	if err != nil {
		return err
	}
	switch toolName(tool) {
	case "compile":
		return compile(tool, args, *behind, &options)
	case "asm":
		return assemble(tool, args)
	}
	return link(tool, args, *out, &options)
}

func asksVersion(args []string) bool { return slices.Equal(args, []string{"-V=full"}) }

func targetArch() string { return cmp.Or(os.Getenv("GOARCH"), runtime.GOARCH) }

func checkTarget() error {
	system, supported := cmp.Or(os.Getenv("GOOS"), runtime.GOOS), graft.Architectures()
	if system != "linux" || !slices.Contains(supported, targetArch()) {
		return fmt.Errorf("%s/%s is not supported; build for linux/%s", system, targetArch(), strings.Join(supported, " or linux/"))
	}
	return nil
}

func compile(tool string, args []string, behind string, options *Options) error {
	if err := checkTarget(); err != nil {
		return err
	}
	if err := refuseDynamicLinking(args); err != nil {
		return err
	}
	chain, err := toolchain.OfTool(tool)
	if err != nil {
		return err
	}
	compiler, err := chain.Compiler(userStderr)
	if err != nil {
		return err
	}
	if asksVersion(args) {
		options.Own = nil // only the linker needs it
		return printVersion(tool, append(options.Flags(), toolchain.Digest(latecc.Sources, "."), toolchain.Digest(graft.Logic, ".")+behind)...)
	}
	pkg := flagValue(args, "-p")
	if pkg == "runtime" {
		announceFirstBuild()
	}
	if pkg == "runtime" || pkg == "testing" {
		if args, err = withGraftedFiles(args, pkg, chain); err != nil {
			return err
		}
	}
	return replaceProcess(compiler, args, append(options.environment(), "LATECC_PASS_GOROOT="+chain.Root))
}

// Each P's table mirrors the cells of one module, and the probes use R15.
func refuseDynamicLinking(args []string) error {
	if slices.Contains(args, "-dynlink") || slices.Contains(args, "-linkshared") {
		return errors.New("plugins, -buildmode=shared and -linkshared are not supported; link the code into one executable")
	}
	return nil
}

const identityKey = " latecc="

// printVersion adds latecc's identity to the tool's. That line is all that
// the go command's cache knows of the wrapper.
func printVersion(tool string, identity ...string) error {
	cmd := exec.Command(tool, "-V=full")
	cmd.Stderr = os.Stderr
	line, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s -V=full: %w", tool, err)
	}
	_, err = fmt.Printf("%s%s%s\n", bytes.TrimSpace(line), identityKey, toolchain.ShortHash(identity...))
	return err
}

func withGraftedFiles(args []string, pkg string, chain *toolchain.Toolchain) ([]string, error) {
	first := len(args)
	for first > 0 && strings.HasSuffix(args[first-1], ".go") {
		first--
	}
	stock := slices.Clone(args[first:])
	// The go command may know GOROOT by another name, and trims only that.
	folder := filepath.Join(chain.Root, "src", pkg)
	for i := range stock {
		var err error
		if stock[i], err = filepath.Abs(stock[i]); err != nil {
			return nil, err
		}
		if dir := filepath.Dir(stock[i]); strings.HasSuffix(dir, filepath.Join("src", pkg)) {
			folder = dir
		}
	}
	files, err := graft.Package(pkg, stock, folder, targetArch())
	if _, missing := errors.AsType[*graft.MissingPlaceError](err); missing {
		return nil, fmt.Errorf("%s is not supported: %w", chain.Version, err)
	} else if err != nil {
		return nil, err
	}
	names, err := graft.Write(files, filepath.Dir(flagValue(args, "-o")))
	return append(args[:first:first], names...), err
}

// assemble adds the slow paths to the run that lists the runtime's symbols, and
// to one run that assembles. The go command archives only the objects it knows.
func assemble(tool string, args []string) error {
	host := "sys_linux_" + targetArch() + ".s"
	if flagValue(args, "-p") == "runtime" && slices.ContainsFunc(args, func(arg string) bool { return filepath.Base(arg) == host }) {
		if err := refuseDynamicLinking(args); err != nil {
			return err
		}
		file, err := graft.Assembly(filepath.Dir(flagValue(args, "-o")), targetArch())
		if err == nil {
			err = os.WriteFile(file.Path, file.Source, 0o666)
		}
		if err != nil {
			return err
		}
		args = append(args, file.Path)
	}
	return replaceProcess(tool, args, nil)
}

func flagValue(args []string, name string) string {
	if i := slices.Index(args, name); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}
