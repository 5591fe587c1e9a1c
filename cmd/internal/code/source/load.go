// Package source is the source side of an analysis: a program's functions,
// their calls, and how the compiler's and the profile's names map to them.
package source

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"latecc/cmd/internal/build/overlay"
	"latecc/cmd/internal/build/target"
)

// A Program is some packages and all that they import.
type Program struct {
	Packages  []*Package // imports come first
	Functions []*Function

	ssa      *ssa.Program
	bySyntax map[ast.Node]*Function
	byName   map[string][]*Function
	byFile   map[string][]*Function // by the file's base name
}

// A Package is one import path, with its in-package tests if they are loaded.
type Package struct {
	Path, Name string
	// Named says that the patterns matched it, or its tests.
	Named   bool
	Imports []*Package
	// Tests is the import path of the package that this test binary tests.
	Tests string
}

// Load type-checks the target's packages and their imports from source, so it
// compiles nothing.
func Load(ctx context.Context, t *target.Target) (*Program, error) {
	config := &packages.Config{Context: ctx, Dir: t.Dir, Mode: packages.LoadAllSyntax, Tests: t.Test}
	// A profile changes no source, and would have each package listed once for every command.
	for _, flag := range append(slices.Clone(t.BuildFlags), target.Plain, "-pgo=off") {
		if file, ok := strings.CutPrefix(flag, "-overlay="); ok {
			var err error
			if config.Overlay, err = readOverlay(file); err != nil {
				return nil, fmt.Errorf("-overlay: %w", err)
			}
		} else if !strings.HasPrefix(flag, "-cover") {
			config.BuildFlags = append(config.BuildFlags, flag)
		}
	}
	roots, err := packages.Load(config, t.Sources...)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s matches no packages", strings.Join(t.Sources, " "))
	}
	for pkg := range packages.Postorder(roots) {
		if len(pkg.Errors) > 0 {
			return nil, errors.New(pkg.Errors[0].Error())
		}
	}

	p := &Program{bySyntax: map[ast.Node]*Function{}, byName: map[string][]*Function{}, byFile: map[string][]*Function{}}
	p.ssa, _ = ssautil.AllPackages(roots, ssa.InstantiateGenerics)
	p.ssa.Build()
	p.addPackages(roots)
	return p, nil
}

func (p *Program) addPackages(roots []*packages.Package) {
	byPath := map[string]*Package{}
	for loaded := range packages.Postorder(roots) {
		pkg := byPath[loaded.PkgPath]
		if pkg == nil {
			pkg = &Package{Path: loaded.PkgPath, Name: loaded.Name}
			p.Packages, byPath[pkg.Path] = append(p.Packages, pkg), pkg
		}
		if tested, ok := strings.CutSuffix(pkg.Path, ".test"); ok && pkg.Name == "main" {
			pkg.Tests = tested
		}
		pkg.Named = pkg.Named || slices.Contains(roots, loaded)
		for _, imported := range loaded.Imports {
			pkg.Imports = append(pkg.Imports, byPath[imported.PkgPath])
		}
		p.addFunctions(pkg, loaded)
	}
}

// readOverlay reads the go command's overlay file, of which go/packages knows nothing.
func readOverlay(file string) (map[string][]byte, error) {
	files := overlay.Files{}
	err := files.Read(file)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for name, replacement := range files {
		if name, err = filepath.Abs(name); err != nil {
			return nil, err
		}
		if replacement == "" {
			contents[name] = []byte("//go:build ignore\n\npackage deleted\n")
		} else if contents[name], err = os.ReadFile(replacement); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// ForgetBodies frees the syntax and the SSA, which are nearly all of the memory.
// Functions can still be found; Calls and Graph can no longer be used.
func (p *Program) ForgetBodies() {
	p.ssa, p.bySyntax = nil, nil
	for _, f := range p.Functions {
		f.body = nil
	}
	debug.FreeOSMemory()
}
