package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"latecc/cmd/internal/build/overlay"
)

// A build is one way to compile a program.
type build struct {
	name    string
	flags   []string
	overlay func(*bench, program) (overlay.Files, error)
	pgo     bool // guided by a CPU profile of gofmt
}

const (
	withProbes      = "-toolexec=latecc"
	withoutInlining = "-gcflags=all=-l"
)

var (
	plainBuild          = &build{name: "plain"}
	lateccBuild         = &build{name: "latecc", flags: []string{withProbes}}
	blocksBuild         = &build{name: "blocks", flags: []string{withProbes + " -blocks"}}
	observedBuild       = &build{name: "observed", overlay: (*bench).observerOverlay}
	witnessedBuild      = &build{name: "witnessed", flags: []string{withProbes}, overlay: (*bench).observerOverlay}
	coverCountBuild     = &build{name: "cover-count", flags: []string{"-cover", "-covermode=count", "-coverpkg=all"}}
	coverAtomicBuild    = &build{name: "cover-atomic", flags: []string{"-cover", "-covermode=atomic", "-coverpkg=all"}}
	earlyBuild          = &build{name: "early", overlay: (*bench).earlyOverlay}
	plainNoInlineBuild  = &build{name: "plain-l", flags: []string{withoutInlining}}
	lateccNoInlineBuild = &build{name: "latecc-l", flags: []string{withProbes, withoutInlining}}
	earlyNoInlineBuild  = &build{name: "early-l", flags: []string{withoutInlining}, overlay: (*bench).earlyOverlay}
	plainPGOBuild       = &build{name: "plain-pgo", pgo: true}
	lateccPGOBuild      = &build{name: "latecc-pgo", flags: []string{withProbes}, pgo: true}
)

func (b *bench) binary(p program, kind *build) string { return b.path("bin", kind.name, string(p)) }

// locate returns the module to build p in, and p's name there.
func (b *bench) locate(p program) (module, pkg string) {
	if folder, pkg, found := p.ownModule(); found {
		return filepath.Join(b.root, folder), pkg
	}
	if p.thirdParty() {
		return b.path("programs"), string(p)
	}
	return b.root, string(p)
}

// buildEnvironment allows cgo only where it is the subject.
func (p program) buildEnvironment() []string {
	if p == micro {
		return append(environment(), "CGO_ENABLED=1")
	}
	return environment()
}

// suits is false where early instrumentation would have to rewrite cgo files or the module cache.
func (p program) suits(kind *build) bool {
	_, _, usesCache := p.ownModule()
	return kind != earlyBuild || p != micro && !usesCache
}

// vendor copies the third parties' source, since an overlay may not replace
// files in the module cache.
func (b *bench) vendor() error {
	module := b.path("programs")
	if b.built[module] {
		return nil
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(b.source("programs", name))
		if err == nil {
			err = writeFile(filepath.Join(module, name), text)
		}
		if err != nil {
			return err
		}
	}
	_, err := outputOf(b.command("go", "-C", module, "mod", "vendor"))
	b.built[module] = err == nil
	return err
}

// buildArgs are the go command's. The compiler's source comes with a profile,
// which -pgo=off keeps from tripling the time of every build. Without a VCS
// stamp, a commit leaves the binaries up to date.
func (b *bench) buildArgs(p program, kind *build, flags ...string) []string {
	module, pkg := b.locate(p)
	return slices.Concat([]string{"-C", module, "build", "-buildvcs=false", "-pgo=off", "-o", b.binary(p, kind)}, kind.flags, flags, []string{pkg})
}

// need brings binaries up to date. The go command's cache spares those that are.
func (b *bench) need(p program, kinds ...*build) error {
	if p.thirdParty() {
		if err := b.vendor(); err != nil {
			return err
		}
	}
	for _, kind := range kinds {
		binary := b.binary(p, kind)
		if b.built[binary] {
			continue
		}
		flags, err := b.prepare(p, kind)
		if err != nil {
			return err
		}
		fmt.Fprintf(b.progress, "building %s, %s\n", p.name(), kind.name)
		cmd := b.command("go", b.buildArgs(p, kind, flags...)...)
		cmd.Env = p.buildEnvironment()
		if _, err := outputOf(cmd); err != nil {
			return err
		}
		b.built[binary] = true
	}
	return nil
}

// prepare writes the overlay and the profile that a build needs, and returns their flags.
func (b *bench) prepare(p program, kind *build) (flags []string, err error) {
	if kind.overlay != nil {
		files, err := kind.overlay(b, p)
		if err != nil {
			return nil, err
		}
		path := b.path("overlays", kind.name+"-"+p.name()+".json")
		if err := files.Write(path); err != nil {
			return nil, err
		}
		flags = append(flags, "-overlay="+path)
	}
	if kind.pgo {
		profile, err := b.gofmtProfile()
		if err != nil {
			return nil, err
		}
		flags = append(flags, "-pgo="+profile)
	}
	return flags, nil
}

// gofmtProfile takes the profile once, since a new one would rebuild everything.
func (b *bench) gofmtProfile() (string, error) {
	path := b.path("inputs", "gofmt.pgo")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := b.need(gofmt, plainBuild); err != nil {
		return "", err
	}
	if _, err := outputOf(b.command(b.binary(gofmt, plainBuild), "-cpuprofile", path+".part", "-l", filepath.Join(b.goroot, "src", "net"))); err != nil {
		return "", fmt.Errorf("profiling gofmt: %w", err)
	}
	return path, os.Rename(path+".part", path)
}
