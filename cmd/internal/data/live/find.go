package live

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// ResolvePIDs replaces each REC argument that is a number, and names no file,
// with that process's recording.
func ResolvePIDs(args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		pid, notNumber := strconv.ParseUint(arg, 10, 31)
		if _, noFile := os.Stat(arg); notNumber != nil || noFile == nil {
			continue
		}
		var err error
		if args[i], err = RecordingOf(pid); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// RecordingOf returns the path of a process's recording.
func RecordingOf(pid uint64) (string, error) {
	folder := fmt.Sprintf("/proc/%d/fd", pid)
	descriptors, procErr := os.ReadDir(folder)
	for _, descriptor := range descriptors {
		link := filepath.Join(folder, descriptor.Name())
		name, _ := os.Readlink(link) // it may have been closed
		if !strings.HasSuffix(strings.TrimSuffix(name, " (deleted)"), store.Suffix) {
			continue
		}
		// Only the link reaches a file that was removed, or is in another container.
		if sameFile(name, link) {
			return name, nil
		}
		return link, nil
	}

	// The process has ended, or is hidden from this user or namespace.
	runs, _ := store.Finder{All: true}.Find(nil) // no folder is no match
	for _, p := range slices.Backward(slices.Concat(runs...)) {
		if p.PID() == pid && (procErr != nil || p.Alive) {
			return p.Path, nil
		}
	}
	switch {
	case procErr == nil:
		return "", fmt.Errorf("process %d is not recording; build it with -toolexec=latecc, and run it without LATECC_MODE=off", pid)
	case os.IsPermission(procErr):
		return "", fmt.Errorf("process %d belongs to another user; run latecc as that user, or name the folder that it records to", pid)
	}
	return "", fmt.Errorf("there is no file or process %d, and %s has no recording of one", pid, store.DefaultFolder())
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Running returns the running processes that REC arguments name. A folder means
// its latest run that has one, so a short job does not hide the service beside it.
func Running(finder store.Finder, args []string) (store.Run, error) {
	if len(args) == 0 {
		args = []string{store.DefaultFolder()}
	}
	var running store.Run
	for _, arg := range args {
		runs, err := store.Finder{All: true, Warn: finder.Warn}.Find([]string{arg})
		if err != nil {
			return nil, err
		}
		found := false
		for _, run := range slices.Backward(runs) {
			if found && !finder.All && !strings.HasSuffix(arg, "...") {
				break
			}
			for _, p := range run {
				found = found || p.Alive
				if p.Alive && !slices.ContainsFunc(running, func(known *recording.Process) bool { return sameFile(known.Path, p.Path) }) {
					running = append(running, p)
				}
			}
		}
		if !found {
			return nil, NotRunningError(arg)
		}
	}
	return running, nil
}

// A NotRunningError is a REC argument whose processes have all ended.
type NotRunningError string

func (e NotRunningError) Error() string {
	return fmt.Sprintf("no process of %s is running, so there is no window to take; latecc report without -for shows the whole run", string(e))
}

// newcomers returns the processes that began to record beside p after it did.
func newcomers(p *recording.Process) store.Run {
	if strings.HasPrefix(p.Path, "/proc/") {
		return nil
	}
	runs, _ := store.Finder{All: true}.Find([]string{store.FolderOf(p.Path)}) // the folder may be gone
	return slices.DeleteFunc(slices.Concat(runs...), func(other *recording.Process) bool { return !other.Started.After(p.Started) })
}
