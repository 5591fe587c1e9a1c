// Package graft joins runtime/ to the user's own package runtime: it writes the
// added files, and copies of the few stock files that receive a hook.
package graft

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"latecc"
)

// Logic is this package's source. It shapes the runtime as much as runtime/
// does, so it is part of a build's identity.
//
//go:embed graft.go hooks.go ordinary.go testing.go
var Logic embed.FS

const (
	hooksFile      = "runtime/hooks.go"
	assemblyPrefix = "runtime/probe/probes_"
)

// Architectures are those that runtime/ has slow paths for.
func Architectures() []string {
	files, _ := fs.Glob(latecc.Sources, assemblyPrefix+"*.s") // the pattern is well formed
	for i, file := range files {
		files[i] = strings.TrimSuffix(strings.TrimPrefix(file, assemblyPrefix), ".s")
	}
	return files
}

// Assembly returns the slow paths of arch.
func Assembly(runtimeDir, arch string) (File, error) {
	name := assemblyPrefix + arch + ".s"
	source, err := latecc.Sources.ReadFile(name)
	return AddedFile(runtimeDir, name, source), err
}

// A File is one that the compiler should read.
type File struct {
	// Path is where positions say it is: a stock file, or beside them.
	Path string
	// Source is nil for a stock file that is unchanged.
	Source []byte
	// Origin is the name in the repository of one of latecc's own.
	Origin string
}

// Runtime returns the Go files of package runtime with latecc in it, given the
// absolute paths of the stock ones.
func Runtime(stock []string, runtimeDir, arch string) ([]File, error) {
	files, err := withHooks("runtime", stock)
	if err != nil {
		return nil, err
	}
	var ordinary []string
	for _, name := range RuntimeFiles() {
		switch {
		case strings.HasSuffix(name, "_test.go") || forAnotherArch(name, arch):
		case IsOrdinary(name):
			ordinary = append(ordinary, name)
		default:
			source, err := latecc.Sources.ReadFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, AddedFile(runtimeDir, name, source))
		}
	}
	renamed, err := intoRuntime(ordinary, runtimeDir)
	return append(files, renamed...), err
}

// RuntimeFiles returns the names of the Go files in runtime/ and its folders.
func RuntimeFiles() []string {
	top, _ := fs.Glob(latecc.Sources, "runtime/*.go") // the patterns are well formed
	below, _ := fs.Glob(latecc.Sources, "runtime/*/*.go")
	return append(top, below...)
}

func withHooks(pkg string, stock []string) (files []File, err error) {
	hooks, err := readHooks(pkg)
	if err != nil {
		return nil, err
	}
	for _, name := range stock {
		source, err := hooks.apply(name)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: name, Source: source})
	}
	return files, hooks.checkAllPlaced()
}

// AddedFile flattens a file of runtime/ into Go's own folder.
func AddedFile(runtimeDir, name string, source []byte) File {
	flat := strings.ReplaceAll(strings.TrimPrefix(name, "runtime/"), "/", "_")
	return File{Path: filepath.Join(runtimeDir, "latecc_"+flat), Source: source, Origin: name}
}

func forAnotherArch(name, arch string) bool {
	for _, other := range Architectures() {
		if other != arch && strings.HasSuffix(name, "_"+other+".go") {
			return true
		}
	}
	return false
}

// Write saves the changed and added files in dir, and returns the names to compile.
func Write(files []File, dir string) ([]string, error) {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Path
		if file.Source == nil {
			continue
		}
		names[i] = filepath.Join(dir, fmt.Sprintf("latecc%d_%s", i, filepath.Base(file.Path)))
		source := append(fmt.Appendf(nil, "//line %s:1:1\n", file.Path), file.Source...)
		if err := os.WriteFile(names[i], source, 0o666); err != nil {
			return nil, err
		}
	}
	return names, nil
}
