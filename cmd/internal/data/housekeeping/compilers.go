// Package housekeeping lists and removes what latecc leaves on a disk. It
// touches only files that it can tell are latecc's own.
package housekeeping

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// A Compiler is one folder of the cache.
type Compiler struct {
	Folder    string `json:"folder"`
	GoVersion string `json:"go_version"`
	Bytes     int64  `json:"bytes"`
	// Built is nil if its build is under way or was stopped.
	Built *time.Time `json:"built"`
	// Current says that this latecc uses it with the go command on PATH.
	Current bool `json:"current"`
}

// Compilers lists the cache. current is the path of the compiler in use, if known.
func Compilers(cache, current string) ([]Compiler, error) {
	entries, err := os.ReadDir(cache)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	folderName := regexp.MustCompile(`^(go1\..+)-[0-9a-f]{20}$`)
	compilers := []Compiler{}
	for _, entry := range entries {
		name := folderName.FindStringSubmatch(entry.Name())
		if name == nil || !entry.IsDir() {
			continue
		}
		c := Compiler{Folder: filepath.Join(cache, entry.Name()), GoVersion: name[1]}
		// Every build makes the lock first.
		if _, err := os.Lstat(filepath.Join(c.Folder, "lock")); err != nil {
			continue
		}
		c.Current = c.Folder == filepath.Dir(current)
		if info, err := os.Stat(filepath.Join(c.Folder, "compile")); err == nil {
			c.Bytes, c.Built = info.Size(), new(info.ModTime())
		}
		compilers = append(compilers, c)
	}
	return compilers, nil
}

// Remove waits for a build that is under way, and leaves the folder if
// somebody else's file is in it.
func (c Compiler) Remove() error {
	lock := filepath.Join(c.Folder, "lock")
	unlock, err := lockedfile.MutexAt(lock).Lock()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(c.Folder)
	scratchName := regexp.MustCompile(`^(building\d+|mirror[0-9a-f]+)$`)
	for _, entry := range entries {
		if entry.Name() == "compile" && !entry.IsDir() || scratchName.MatchString(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.Folder, entry.Name())))
		}
	}
	unlock()
	if err != nil {
		return err
	}
	err = os.Remove(lock)
	_ = os.Remove(c.Folder) // fails unless it is empty
	return err
}
