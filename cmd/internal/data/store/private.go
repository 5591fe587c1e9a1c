package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"latecc/runtime/layout"
)

// A PrivateEntry is what one process made in the private root, which package layout describes.
type PrivateEntry struct {
	Path string
	// StandIn says that it is a folder of recordings, and not a link to one.
	StandIn bool
	// Directory is a stand-in's working directory, and Replaces the folder whose
	// recordings it holds. Both are absolute, or empty if they are not yet written.
	Directory, Replaces string

	pid string
}

func privateRoot() string { return fmt.Sprint(layout.PrivateRootPrefix, os.Geteuid()) }

// PrivateEntries lists the private root, unless it is one that no program would record in.
func PrivateEntries() (entries []PrivateEntry) {
	root := privateRoot()
	if info, err := os.Lstat(root); err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 || !isOwn(info) {
		return nil
	}
	listing, _ := os.ReadDir(root) // what could be read is still of use
	for _, file := range listing {
		if entry, ok := readPrivateEntry(filepath.Join(root, file.Name()), file.Type()); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

func readPrivateEntry(path string, kind fs.FileMode) (PrivateEntry, bool) {
	pid, started, _ := strings.Cut(filepath.Base(path), "-")
	for _, number := range []string{pid, started} {
		if _, err := strconv.ParseUint(number, 10, 64); err != nil {
			return PrivateEntry{}, false
		}
	}
	entry := PrivateEntry{Path: path, StandIn: kind.IsDir(), pid: pid}
	if !entry.StandIn {
		return entry, kind == fs.ModeSymlink
	}
	directory, err := os.Readlink(filepath.Join(path, layout.DirectoryLink))
	if err != nil {
		return entry, true
	}
	replaced, _ := os.Readlink(filepath.Join(path, layout.ReplacedLink)) // it was written first
	if !filepath.IsAbs(replaced) {
		replaced = filepath.Join(directory, replaced)
	}
	entry.Directory, entry.Replaces = directory, replaced
	return entry, true
}

// Abandoned reports whether e is a stand-in whose working directory is gone.
func (e PrivateEntry) Abandoned() bool {
	_, err := os.Stat(e.Directory)
	return e.StandIn && os.IsNotExist(err)
}

// InUse reports whether e's process may still start children that look for it.
func (e PrivateEntry) InUse() bool {
	_, err := os.Stat(filepath.Join("/proc", e.pid))
	return err == nil
}

// FolderOf returns the folder that a recording is found under.
func FolderOf(path string) string {
	folder := filepath.Dir(path)
	if filepath.Dir(folder) == privateRoot() {
		if entry, ok := readPrivateEntry(folder, fs.ModeDir); ok && !entry.Abandoned() {
			return entry.Replaces
		}
	}
	return folder
}
