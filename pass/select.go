//go:build latecc

package main

import (
	"cmd/compile/internal/base"
	"cmd/internal/obj"
	"cmd/internal/objabi"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// config is the wrapper's flags. They arrive in the environment, as lines.
type config struct {
	include, exclude []func(importPath string) bool
	skipFunctions    []string
	delayFunctions   []string
	// importPath is the go command's name for the package being compiled. The
	// compiler calls every command "main".
	importPath string
}

func configFromEnvironment() *config {
	lines := func(name string) []string {
		return strings.FieldsFunc(os.Getenv(name), func(r rune) bool { return r == '\n' })
	}
	importPath, _, _ := strings.Cut(os.Getenv("TOOLEXEC_IMPORTPATH"), " ")
	return &config{
		include:        matchers(lines("LATECC_PASS_INCLUDE")),
		exclude:        matchers(lines("LATECC_PASS_EXCLUDE")),
		skipFunctions:  lines("LATECC_PASS_SKIP"),
		delayFunctions: lines("LATECC_PASS_DELAY"),
		importPath:     importPath,
	}
}

// matchers takes package patterns that the wrapper has made regular expressions of.
func matchers(patterns []string) (all []func(string) bool) {
	for _, pattern := range patterns {
		switch pattern {
		case "^all$":
			all = append(all, func(string) bool { return true })
		case "^std$":
			all = append(all, inStandardLibrary)
		default:
			all = append(all, regexp.MustCompile(pattern).MatchString)
		}
	}
	return all
}

// inStandardLibrary looks in GOROOT, as only the path is known of the package
// that a generic instance comes from.
func inStandardLibrary(path string) bool {
	if first, _, _ := strings.Cut(path, "/"); first == "cmd" || strings.Contains(first, ".") {
		return false
	}
	_, err := os.Stat(filepath.Join(os.Getenv("LATECC_PASS_GOROOT"), "src", path))
	return err == nil
}

// calibrationPrefix starts the only functions of the runtime that get probes:
// it calls them to learn what probes cost.
const calibrationPrefix = "runtime.lateccProbed"

// reasonToSkip says why fn gets no probes, or is empty if it gets them.
func (c *config) reasonToSkip(fn *function) string {
	sym := fn.sym
	switch {
	case strings.HasPrefix(sym.Name, calibrationPrefix):
		return ""
	case partOfRuntime(base.Ctxt.Pkgpath) || partOfRuntime(fn.definedIn):
		return "part of the runtime"
	case strings.HasPrefix(sym.Name, "type:"):
		return "generated for a type"
	case sym.ABIWrapper() || fn.tailCalls || sym.Wrapper() && !c.countsWrapped(fn):
		return "a wrapper"
	case sym.ABI() != obj.ABIInternal:
		return "uses the assembly calling convention"
	case fn.declaredNosplit || sym.CFunc():
		return "marked go:nosplit"
	case fn.vectorRegisters:
		return "passes vectors in registers"
	case !sym.Wrapper() && !c.selects(fn.definedIn):
		return "its package is not selected"
	case slices.Contains(c.skipFunctions, tracebackName(sym.Name)), slices.Contains(c.skipFunctions, tracebackName(originalName(sym.Name))):
		return "named by -skip"
	}
	return ""
}

// countsWrapped reports whether a function that would have probes is inlined into a
// wrapper, such as that of a method value or a go statement. No other code then
// runs for its call, so the wrapper gets the probes. The runtime finds its name.
func (c *config) countsWrapped(fn *function) bool {
	if fn.wrapped == nil {
		return false
	}
	path, err := objabi.PrefixToPath(fn.wrapped.Pkg)
	return err == nil && !partOfRuntime(path) && c.selects(path) && !slices.Contains(c.skipFunctions, tracebackName(fn.wrapped.Name))
}

// explain adds the pass's decision to those that -m prints.
func explain(fn *function, skipped string) {
	switch at := fn.sym.Func().Text.Pos; {
	case base.Flag.LowerM == 0:
	case skipped == "" && fn.sym.Wrapper():
		base.WarnfAt(at, "latecc: probed %s: a wrapper", fn.sym.Name)
	case skipped == "":
		base.WarnfAt(at, "latecc: probed %s", fn.sym.Name)
	default:
		base.WarnfAt(at, "latecc: skipped %s: %s", fn.sym.Name, skipped)
	}
}

// partOfRuntime reports whether the runtime itself may run the package's code,
// at moments when a probe could not.
func partOfRuntime(path string) bool {
	switch path {
	case "runtime/cgo", "runtime/race", "runtime/msan", "runtime/asan",
		"internal/race", "internal/msan", "internal/asan", "internal/trace/tracev2", "math/bits":
		return true
	}
	return objabi.LookupPkgSpecial(path).Runtime || strings.HasPrefix(path, "internal/runtime/")
}

func (c *config) selects(path string) bool {
	names := []string{path}
	if path == base.Ctxt.Pkgpath && c.importPath != "" {
		// A package's external tests and its test main go with it.
		names = append(names, strings.TrimSuffix(strings.TrimSuffix(c.importPath, ".test"), "_test"))
	}
	matches := func(match func(string) bool) bool { return slices.ContainsFunc(names, match) }
	return (len(c.include) == 0 || slices.ContainsFunc(c.include, matches)) && !slices.ContainsFunc(c.exclude, matches)
}

// tracebackName spells a symbol as tracebacks and reports do, without the
// shapes of a generic instance.
func tracebackName(symbol string) string {
	open, end := strings.IndexByte(symbol, '['), strings.LastIndexByte(symbol, ']')
	if open < 0 || end < open {
		return symbol
	}
	return symbol[:open] + "[...]" + symbol[end+1:]
}
