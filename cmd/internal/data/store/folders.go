package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultName is the folder that programs record to in their working directory.
const DefaultName = "latecc.out"

// DefaultFolder is where programs record, and where commands look.
func DefaultFolder() string { return cmp.Or(os.Getenv("LATECC_OUT"), DefaultName) }

// A Folder is a place for recordings as users name it. Those of tests lie in its
// stand-ins, so Path need not exist. It is empty where only they are meant.
type Folder struct {
	Path     string
	StandIns []PrivateEntry
}

// ErrNotFolder is the error of Folders for an argument that names a file.
var ErrNotFolder = errors.New("not a folder")

// TreeRoot returns DIR if arg is DIR/...
func TreeRoot(arg string) (root string, ok bool) {
	root, ok = strings.CutSuffix(filepath.ToSlash(arg), "...")
	return cmp.Or(root, "."), ok && (root == "" || strings.HasSuffix(root, "/"))
}

// Folders returns the folders that arg stands for: itself and then its
// latecc.out, or for DIR/... every folder from DIR down.
func Folders(arg string) ([]Folder, error) {
	standIns := standInsByFolder()
	if root, ok := TreeRoot(arg); ok {
		return foldersBelow(root, standIns)
	}
	named := Folder{filepath.Clean(arg), standIns[realPath(arg)]}
	switch info, err := os.Stat(arg); {
	case len(named.StandIns) > 0:
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is %w", arg, ErrNotFolder)
	}
	inner := Folder{Path: filepath.Join(arg, DefaultName)}
	inner.StandIns = standIns[realPath(inner.Path)]
	if info, err := os.Stat(inner.Path); len(inner.StandIns) > 0 || err == nil && info.IsDir() {
		return []Folder{named, inner}, nil
	}
	return []Folder{named}, nil
}

func foldersBelow(root string, standIns map[string][]PrivateEntry) (folders []Folder, err error) {
	unplaced, realRoot := map[string][]PrivateEntry{}, realPath(root)
	for replaced, entries := range standIns {
		if below, ok := pathBelow(realRoot, replaced); ok {
			unplaced[filepath.Join(root, below)] = entries
		}
	}
	private := privateRoot()
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == root:
			return err
		case err != nil || !entry.IsDir():
			return nil
		case entry.Name() == ".git", entry.Name() == filepath.Base(private) && realPath(path) == realPath(private):
			return filepath.SkipDir
		}
		path = filepath.Clean(path)
		folders = append(folders, Folder{path, unplaced[path]})
		delete(unplaced, path)
		return nil
	})
	for path, entries := range unplaced {
		folders = append(folders, Folder{path, entries})
	}
	slices.SortFunc(folders, func(a, b Folder) int {
		return slices.Compare(strings.Split(a.Path, string(filepath.Separator)), strings.Split(b.Path, string(filepath.Separator)))
	})
	return folders, err
}

// standInsByFolder is keyed by real paths.
func standInsByFolder() map[string][]PrivateEntry {
	asWritten, resolved := map[string][]PrivateEntry{}, map[string][]PrivateEntry{}
	for _, entry := range PrivateEntries() {
		if entry.StandIn && !entry.Abandoned() {
			asWritten[entry.Replaces] = append(asWritten[entry.Replaces], entry)
		}
	}
	for path, entries := range asWritten {
		path = realPath(path)
		resolved[path] = append(resolved[path], entries...)
	}
	return resolved
}

// realPath makes path absolute, and resolves the links in as much of it as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		if filepath.IsAbs(resolved) {
			return resolved
		}
		// The working directory's usual name may have links too.
		if directory, err := os.Getwd(); err == nil {
			return filepath.Join(realPath(directory), resolved)
		}
		return resolved
	}
	if path = filepath.Clean(path); filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

func pathBelow(root, path string) (below string, ok bool) {
	below, err := filepath.Rel(root, path)
	return below, err == nil && filepath.IsLocal(below)
}

// Files returns the paths of the files in f that are named like recordings.
func (f Folder) Files() (paths []string, err error) {
	folders := []string{f.Path}
	for _, standIn := range f.StandIns {
		folders = append(folders, standIn.Path)
	}
	for _, folder := range folders {
		if info, err := os.Stat(folder); os.IsNotExist(err) || err == nil && !info.IsDir() {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), Suffix) && !entry.IsDir() {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths, nil
}
