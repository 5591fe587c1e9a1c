package housekeeping

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"latecc/cmd/internal/data/store"
	"latecc/runtime/layout"
)

// Folders returns those of arg's folders that may be cleaned. One that was not
// named must be a latecc.out and no link: recordings elsewhere were put by.
func Folders(arg string) (folders []store.Folder, err error) {
	all, err := store.Folders(arg)
	if errors.Is(err, store.ErrNotFolder) {
		return nil, fmt.Errorf("%w; name the folder that holds the recordings", err)
	}
	_, tree := store.TreeRoot(arg)
	for i, folder := range all {
		info, err := os.Lstat(folder.Path)
		if named := i == 0 && !tree; named || err != nil || info.IsDir() && filepath.Base(folder.Path) == store.DefaultName {
			folders = append(folders, folder)
		} else if len(folder.StandIns) > 0 {
			folders = append(folders, store.Folder{StandIns: folder.StandIns})
		}
	}
	return folders, err
}

// Abandoned returns, as one folder, what no argument leads to: the stand-ins
// whose working directory is gone, and the links that tests left for their children.
func Abandoned() (folder store.Folder, links []store.PrivateEntry) {
	for _, entry := range store.PrivateEntries() {
		if entry.Abandoned() {
			folder.StandIns = append(folder.StandIns, entry)
		} else if !entry.StandIn {
			links = append(links, entry)
		}
	}
	return folder, links
}

// A Leftover is a folder or link that a program made for its recordings.
type Leftover struct {
	Path string
	// contents are the names that the program put in it besides recordings.
	contents []string
}

const gitIgnore, ignoreAll = ".gitignore", "*\n"

// Leftovers returns what a folder and its stand-ins no longer need, once some recordings are gone.
//
// The folder itself is among them only if it is a latecc.out that has just lost its last recording.
// One with another name is the user's, and so may its .gitignore be.
func Leftovers(folder store.Folder, gone []File) []Leftover {
	all := Unused(folder.StandIns, gone)
	info, err := os.Lstat(folder.Path)
	if here, _ := os.Stat("."); err != nil || !info.IsDir() || os.SameFile(info, here) || filepath.Base(folder.Path) != store.DefaultName {
		return all
	}
	own := Leftover{folder.Path, []string{gitIgnore}}
	content, _ := os.ReadFile(filepath.Join(folder.Path, gitIgnore))
	if string(content) == ignoreAll && own.isEmptyWithout(gone) && slices.ContainsFunc(gone, func(f File) bool { return filepath.Dir(f.Path) == folder.Path }) {
		all = append(all, own)
	}
	return all
}

// Unused returns the entries whose process has ended, and that have no recordings but those that are gone.
func Unused(entries []store.PrivateEntry, gone []File) (all []Leftover) {
	for _, entry := range entries {
		l := Leftover{Path: entry.Path}
		if entry.StandIn {
			l.contents = []string{layout.DirectoryLink, layout.ReplacedLink}
		}
		if !entry.InUse() && (!entry.StandIn || l.isEmptyWithout(gone)) {
			all = append(all, l)
		}
	}
	return all
}

func (l Leftover) isEmptyWithout(gone []File) bool {
	entries, err := os.ReadDir(l.Path)
	if err != nil {
		return false
	}
	others := map[string]bool{}
	for _, entry := range entries {
		if !slices.Contains(l.contents, entry.Name()) {
			others[filepath.Join(l.Path, entry.Name())] = true
		}
	}
	for _, file := range gone {
		delete(others, file.Path)
	}
	return len(others) == 0
}

// Remove reports whether l is gone. A mount point stays, as does a folder that a program has just entered.
func (l Leftover) Remove() bool {
	for _, name := range l.contents {
		_ = os.Remove(filepath.Join(l.Path, name)) // if it stays, so does the folder
	}
	gone := os.Remove(l.Path) == nil
	if !gone && slices.Contains(l.contents, gitIgnore) {
		_ = os.WriteFile(filepath.Join(l.Path, gitIgnore), []byte(ignoreAll), 0o644) // as it was
	}
	return gone
}
