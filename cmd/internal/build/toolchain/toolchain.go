// Package toolchain finds the user's Go installation, and builds and caches its
// compiler with the pass inside.
package toolchain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Releases are the Go releases whose compiler and runtime latecc knows.
var Releases = []string{"go1.26", "go1.27"}

// A Toolchain is one installed Go.
type Toolchain struct {
	Root    string // GOROOT, without symbolic links
	Version string // such as go1.26.8
	// stockCompiler tells apart two builds of one version, as distributions make.
	stockCompiler string
}

// OfTool returns the toolchain of one of its tools, such as compile. PATH's go
// may be another version.
func OfTool(tool string) (*Toolchain, error) {
	root := RootOf(tool)
	if _, err := os.Stat(filepath.Join(root, "src", "cmd", "compile")); err != nil && os.Getenv("GOROOT") != "" {
		root = os.Getenv("GOROOT")
	}
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, fmt.Errorf("cannot find the Go installation of %s: %w", tool, err)
	}
	t := &Toolchain{Root: root, Version: "a development version of Go", stockCompiler: filepath.Join(filepath.Dir(tool), "compile")}
	if text, err := os.ReadFile(filepath.Join(root, "VERSION")); err == nil && len(text) > 0 {
		t.Version, _, _ = strings.Cut(string(text), "\n")
	}
	release, _, _ := strings.Cut(t.Version, " ")
	if strings.Contains(t.Version, "devel") || !slices.Contains(Releases, version.Lang(release)) {
		return nil, fmt.Errorf("%s is not supported; use a release of %s", t.Version, strings.Join(Releases, " or "))
	}
	if _, err := os.Stat(filepath.Join(root, "src", "cmd", "compile", "main.go")); err != nil {
		return nil, fmt.Errorf("the compiler's source is missing from %s; install a complete Go distribution", root)
	}
	return t, nil
}

// RootOf returns the GOROOT that a tool lies in, by the name that the go command has for it.
func RootOf(tool string) string { return filepath.Join(tool, "..", "..", "..", "..") }

// Digest names the content of some embedded files, tests apart.
func Digest(files fs.FS, dir string) string {
	hash := sha256.New()
	// An embedded file system cannot fail to read.
	_ = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			content, _ := fs.ReadFile(files, name)
			fmt.Fprintf(hash, "%s %d\n%s", name, len(content), content)
		}
		return nil
	})
	return hex.EncodeToString(hash.Sum(nil))
}

// ShortHash names a list of strings.
func ShortHash(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:10])
}
