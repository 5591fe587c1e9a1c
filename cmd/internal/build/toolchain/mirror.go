package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A mirror is a GOROOT made of links to the real one, in which scripts take the place of some
// tools. Whoever is given it runs those scripts, as do the go commands that they start.
const (
	mirrorPrefix = "mirror"
	mirrorMark   = ".latecc-mirror"
)

// InMirror reports whether a tool is one of a mirror's.
func InMirror(tool string) bool {
	_, err := os.Lstat(filepath.Join(RootOf(tool), mirrorMark))
	return err == nil
}

// Mirror returns the root and the tool folder of a mirror, in which each of the named tools
// runs command, followed by the real tool and its arguments. It is kept beside the compiler.
func (t *Toolchain) Mirror(names, command []string) (root, tools string, err error) {
	compiler, err := t.CompilerPath()
	if err != nil {
		return "", "", err
	}
	stock := filepath.Dir(t.stockCompiler)
	root = filepath.Join(filepath.Dir(compiler), mirrorPrefix+ShortHash(slices.Concat([]string{t.Root, stock}, names, command)...))
	below := filepath.Join("pkg", "tool", filepath.Base(stock))
	tools = filepath.Join(root, below)
	if _, err := os.Stat(root); err == nil {
		return root, tools, nil
	}
	scratch, err := os.MkdirTemp(filepath.Dir(root), mirrorPrefix)
	if err != nil {
		return "", "", fmt.Errorf("%w; set LATECC_CACHE to a writable folder", err)
	}
	defer os.RemoveAll(scratch)
	made := filepath.Join(scratch, "root")
	err = errors.Join(os.MkdirAll(filepath.Join(made, below), 0o777), os.WriteFile(filepath.Join(made, mirrorMark), nil, 0o666))
	for _, name := range names {
		script := "#!/bin/sh\nexec " + shellWords(command...) + " " + shellWords(filepath.Join(stock, name)) + ` "$@"` + "\n"
		err = errors.Join(err, os.WriteFile(filepath.Join(made, below, name), []byte(script), 0o777))
	}
	err = errors.Join(err, linkRest(t.Root, made), linkRest(filepath.Join(t.Root, "pkg"), filepath.Join(made, "pkg")), linkRest(stock, filepath.Join(made, below)))
	if err == nil {
		// Another build may have been quicker.
		if err = os.Rename(made, root); errors.Is(err, os.ErrExist) {
			err = nil
		}
	}
	return root, tools, err
}

// linkRest links each entry of a folder that its twin lacks.
func linkRest(folder, twin string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if failure := os.Symlink(filepath.Join(folder, entry.Name()), filepath.Join(twin, entry.Name())); !errors.Is(failure, os.ErrExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
