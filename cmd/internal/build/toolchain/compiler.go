package toolchain

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"latecc"
	"latecc/cmd/internal/build/overlay"
)

// CacheDir is where built compilers are kept, each in a folder of its own.
func CacheDir() (string, error) {
	if dir := os.Getenv("LATECC_CACHE"); dir != "" {
		// The go command runs tools in each package's folder.
		if !filepath.IsAbs(dir) {
			return "", fmt.Errorf("LATECC_CACHE=%s must be an absolute path", dir)
		}
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place to keep the compiler (%w); set LATECC_CACHE", err)
	}
	return filepath.Join(dir, "latecc"), nil
}

// CompilerPath is where this toolchain's compiler with the pass is, once built.
func (t *Toolchain) CompilerPath() (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	stock, err := os.Stat(t.stockCompiler)
	if err != nil {
		return "", err
	}
	release, _, _ := strings.Cut(t.Version, " ")
	key := ShortHash(t.Version, fmt.Sprint(stock.Size()), Digest(latecc.Sources, "pass"))
	// A tool takes the name in its messages from its file.
	return filepath.Join(cache, release+"-"+key, "compile"), nil
}

// Compiler returns the compiler with the pass, and builds it if it is not in
// the cache. It tells progress when that makes the user wait.
func (t *Toolchain) Compiler(progress func() io.Writer) (string, error) {
	compiler, err := t.CompilerPath()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(compiler); err == nil {
		return compiler, nil
	}
	dir := filepath.Dir(compiler)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("%w; set LATECC_CACHE to a writable folder", err)
	}
	fmt.Fprintf(progress(), "latecc: building the instrumenting compiler for %s; this happens once and takes a minute or two\n", t.Version)
	// The kernel releases the lock of a killed build.
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "lock")).Lock()
	if err != nil {
		return "", fmt.Errorf("%w; set LATECC_CACHE to a writable folder", err)
	}
	defer unlock()
	if _, err := os.Stat(compiler); err == nil {
		return compiler, nil
	}
	if err := t.build(compiler); err != nil {
		return "", fmt.Errorf("cannot build the compiler of %s: %w", t.Version, err)
	}
	return compiler, nil
}

// build publishes the compiler by renaming it, so that it is whole or absent.
func (t *Toolchain) build(compiler string) error {
	// The children of a killed build may still write to its folder.
	leftovers, _ := filepath.Glob(filepath.Join(filepath.Dir(compiler), "building*"))
	for _, dir := range leftovers {
		_ = os.RemoveAll(dir)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(compiler), "building")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	list, err := t.writeOverlay(scratch)
	if err != nil {
		return err
	}
	built := filepath.Join(scratch, "compile")
	cmd := t.hostGo(scratch, "build", "-trimpath", "-tags=latecc", "-ldflags=-w", "-overlay="+list, "-o", built, "cmd/compile")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(output))
	}
	binary, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	if !bytes.Contains(binary, []byte("LATECC_PASS_INCLUDE")) {
		return errors.New("the go command ignored the overlay, so the compiler has no pass")
	}
	return os.Rename(built, compiler)
}

// PassFiles maps the places in GOROOT where the files of pass/ go to their names in latecc.Sources.
func (t *Toolchain) PassFiles() map[string]string {
	files := map[string]string{}
	folders := map[string]string{
		"pass/*.go": "cmd/compile", "pass/obj/*.go": "cmd/internal/obj",
		"pass/ssa/*.go": "cmd/compile/internal/ssa", "pass/blockmap/*.go": "cmd/compile/internal/blockmap", "pass/dump/*.go": "cmd/compile/internal/dump",
	}
	for pattern, into := range folders {
		names, _ := fs.Glob(latecc.Sources, pattern) // the patterns are well formed
		for _, name := range names {
			files[filepath.Join(t.Root, "src", into, "latecc_"+path.Base(name))] = name
		}
	}
	return files
}

func (t *Toolchain) writeOverlay(dir string) (string, error) {
	replace := overlay.Files{}
	for place, name := range t.PassFiles() {
		source, err := latecc.Sources.ReadFile(name)
		if err != nil {
			return "", err
		}
		replace[place] = filepath.Join(dir, strings.ReplaceAll(name, "/", "_"))
		if err := os.WriteFile(replace[place], source, 0o666); err != nil {
			return "", err
		}
	}
	list := filepath.Join(dir, "overlay.json")
	return list, replace.Write(list)
}

// hostGo returns a go command that builds for this machine, whatever the user's
// build asked for. Only the build cache and the temporary folder carry over.
func (t *Toolchain) hostGo(scratch string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(t.Root, "bin", "go"), args...)
	cmd.Dir = scratch
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return (strings.HasPrefix(name, "GO") || strings.HasPrefix(name, "CGO_")) &&
			!slices.Contains([]string{"GOCACHE", "GOCACHEPROG", "GOTMPDIR", "GOMAXPROCS"}, name)
	})
	cmd.Env = append(cmd.Env,
		"GOROOT="+t.Root, "GOENV=off", "GOTOOLCHAIN=local", "GOWORK=off", "CGO_ENABLED=0",
		// The go command refuses overlays under GOMODCACHE, where downloaded toolchains are.
		"GOMODCACHE="+filepath.Join(scratch, "modules"), "GOPATH="+filepath.Join(scratch, "gopath"))
	return cmd
}
