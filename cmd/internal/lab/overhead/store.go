package overhead

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

func storedPath(folder, buildID, mode string, arguments []string) string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", buildID, mode, arguments))
	return filepath.Join(folder, fmt.Sprintf("overhead-%x.json", key[:8]))
}

// Save keeps the result in a folder of recordings, once for each mode that records.
func (r *Result) Save(folder string) error {
	if r.BuildID == "" {
		return nil
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	// As the runtime does: a folder with files in it is the user's.
	if entries, err := os.ReadDir(folder); err == nil && len(entries) == 0 {
		if err := os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o644); err != nil {
			return err
		}
	}
	for _, mode := range r.Modes {
		if mode.Mode == "off" {
			continue
		}
		one := *r
		one.Modes, one.Time = []Mode{mode}, mode.Wall.Ratio
		content, err := json.Marshal(one)
		if err != nil {
			return err
		}
		if err := replaceFile(storedPath(folder, r.BuildID, mode.Mode, r.Arguments), content); err != nil {
			return err
		}
	}
	return nil
}

func replaceFile(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".overhead")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to tell
	}
	return err
}

// Lookup returns what latecc overhead measured for the process's build, mode and
// arguments, from beside its recording, or nil. The result has that one mode.
func Lookup(p *recording.Process) *Result {
	if len(p.Arguments) == 0 {
		return nil
	}
	// go test adds flags of its own to those that the user gave.
	arguments := slices.DeleteFunc(slices.Clone(p.Arguments[1:]), func(argument string) bool {
		return argument == "-test.paniconexit0" || argument == "-test.timeout=10m0s"
	})
	content, err := os.ReadFile(storedPath(store.FolderOf(p.Path), p.BuildID, profile.ModeName(p.Mode), arguments))
	var r Result
	if err != nil || json.Unmarshal(content, &r) != nil || len(r.Modes) != 1 {
		return nil
	}
	return &r
}
