package store

import (
	"fmt"
	"path/filepath"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// Suffix ends the name of every recording.
const Suffix = ".latecc"

// A Finder resolves the REC arguments of commands.
type Finder struct {
	// All takes every run of a folder, not only the latest.
	All bool
	// Warn hears of unreadable files in a folder.
	Warn func(message string)
}

// Find returns the runs that the arguments name. None means the default folder.
func (f Finder) Find(args []string) ([]Run, error) {
	if len(args) == 0 {
		args = []string{DefaultFolder()}
	}
	var runs []Run
	seen := map[string]bool{}
	for _, arg := range args {
		found, err := f.find(arg)
		if err != nil {
			return nil, err
		}
		for _, run := range found {
			// A recording that is named twice must not count twice.
			run = slices.DeleteFunc(run, func(p *recording.Process) bool {
				key := p.Identity()
				repeated := seen[key]
				seen[key] = true
				return repeated
			})
			if len(run) > 0 {
				runs = append(runs, run)
			}
		}
	}
	return runs, nil
}

// Load reads every process of the runs that the arguments name.
func (f Finder) Load(args []string) ([]*recording.Recording, error) {
	runs, err := f.Find(args)
	if err != nil {
		return nil, err
	}
	return slices.Concat(runs...).Read()
}

func (f Finder) find(arg string) ([]Run, error) {
	if root, ok := TreeRoot(arg); ok {
		return f.findBelow(arg, root)
	}
	folders, err := Folders(arg)
	if err != nil {
		process, err := ReadProcess(arg)
		return []Run{{process}}, err
	}
	// A package's folder stands for the recordings of its tests, unless it has its own.
	for _, folder := range folders {
		if runs, err := f.findIn(folder); err != nil || len(runs) > 0 {
			return runs, err
		}
	}
	return nil, fmt.Errorf("%s holds no recording; build with go build -toolexec=latecc and run the program, or use latecc run", arg)
}

func (f Finder) findBelow(arg, root string) (runs []Run, err error) {
	// With one absolute folder for all packages, their working directories tell them apart.
	if folder := DefaultFolder(); filepath.IsAbs(folder) {
		if runs = f.findSharing(folder, realPath(root)); len(runs) > 0 {
			return runs, nil
		}
	}
	folders, err := Folders(arg)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		found, err := f.findIn(folder)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("no recording below %s; run go test -count=1 -toolexec=latecc ./... first", root)
	}
	return runs, nil
}

func (f Finder) findSharing(folder, root string) (runs []Run) {
	all, err := Finder{All: true, Warn: f.Warn}.find(folder)
	if err != nil {
		return nil // that leaves the other folders to search
	}
	taken := map[string]bool{}
	for _, run := range slices.Backward(all) {
		dir := run[0].Directory
		if _, below := pathBelow(root, dir); below && (f.All || !taken[dir]) {
			runs, taken[dir] = append(runs, run), true
		}
	}
	slices.Reverse(runs)
	return runs
}

func (f Finder) findIn(folder Folder) ([]Run, error) {
	paths, err := folder.Files()
	if err != nil {
		return nil, err
	}
	var processes []*recording.Process
	var unreadable []error
	for _, path := range paths {
		if process, err := ReadProcess(path); err != nil {
			unreadable = append(unreadable, err)
		} else {
			processes = append(processes, process)
		}
	}
	if len(processes) == 0 && len(unreadable) > 0 {
		return nil, unreadable[0]
	}
	for _, err := range unreadable {
		if f.Warn != nil {
			f.Warn("skipped " + err.Error())
		}
	}
	runs := GroupIntoRuns(processes)
	if !f.All && len(runs) > 1 {
		runs = runs[len(runs)-1:]
	}
	return runs, nil
}

// GroupIntoRuns puts each process with its recorded ancestors. The runs are in
// the order in which they started.
func GroupIntoRuns(processes []*recording.Process) (runs []Run) {
	processes = slices.Clone(processes)
	slices.SortStableFunc(processes, func(a, b *recording.Process) int { return a.Started.Compare(b.Started) })
	runOf := map[layout.ProcessID]int{}
	for _, p := range processes {
		run := len(runs)
		// The first in a lineage is the process itself, which is known already after exec.
		for _, id := range p.Lineage {
			if known, ok := runOf[id]; ok && id.Started != 0 {
				run = known
				break
			}
		}
		if run == len(runs) {
			runs = append(runs, nil)
		}
		runs[run], runOf[p.Lineage[0]] = append(runs[run], p), run
	}
	return runs
}
