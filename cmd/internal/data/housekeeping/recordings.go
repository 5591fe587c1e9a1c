package housekeeping

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// A Policy says which runs are old. A run with a live process never is.
type Policy struct {
	// Keep is how many of the latest runs stay, for each working directory:
	// go test ./... may send every package's run to one folder.
	Keep int
	// OlderThan spares runs that were written to more recently.
	OlderThan time.Duration
	// Warn hears of files that are named like recordings and cannot be read.
	Warn func(message string)
}

// A File is one recording.
type File struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// hasGivenName reports whether a recording has the name that its process gave it,
// PROGRAM-SECONDS-PID-ATTEMPT. Any other is a user's snapshot or copy.
func hasGivenName(p *recording.Process) bool {
	const longestProgram = 100
	program := cmp.Or(p.Arguments[0], "program")
	program = program[strings.LastIndexByte(program, '/')+1:]
	rest, ours := strings.CutPrefix(filepath.Base(p.Path), fmt.Sprintf("%s-%d-%d-", program[:min(len(program), longestProgram)], p.Started.Unix(), p.PID()))
	_, err := strconv.ParseUint(strings.TrimSuffix(rest, store.Suffix), 10, 64)
	return ours && err == nil
}

// Sort divides the recordings that programs made in a folder into old ones and those that stay.
func (p Policy) Sort(folder store.Folder) (old, kept []File, err error) {
	paths, err := folder.Files()
	if err != nil {
		return nil, nil, err
	}
	var processes []*recording.Process
	infos := map[*recording.Process]fs.FileInfo{}
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		process, err := store.ReadProcess(path)
		if err != nil {
			p.Warn("left " + err.Error())
			continue
		}
		if hasGivenName(process) {
			processes, infos[process] = append(processes, process), info
		}
	}
	inUse := func(process *recording.Process) bool {
		return process.Alive || p.OlderThan > 0 && time.Since(infos[process].ModTime()) < p.OlderThan
	}
	later := map[string]int{}
	for _, run := range slices.Backward(store.GroupIntoRuns(processes)) {
		into := &old
		if later[run[0].Directory] < p.Keep || slices.ContainsFunc(run, inUse) {
			into = &kept
		}
		later[run[0].Directory]++
		for _, process := range run {
			*into = append(*into, File{Path: process.Path, Bytes: infos[process].Size()})
		}
	}
	return old, kept, nil
}
