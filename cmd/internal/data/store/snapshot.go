package store

import (
	"errors"
	"os"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/recording/segments"
	"latecc/runtime/layout"
)

// Snapshots returns a copy of each process's recording that has some of a range, as of its next beat.
func (run Run) Snapshots(within recording.Range) (readings []*Reading, err error) {
	err = run.inRange(func(p *recording.Process) error {
		handle, err := OpenHandle(p.Path)
		if err != nil {
			return err
		}
		defer handle.Close()
		reading, err := handle.Read()
		if err == nil && !within.IsWhole() {
			err = reading.Cut(within)
		}
		if err == nil {
			readings = append(readings, reading)
		}
		return err
	})
	return readings, err
}

// Cut has the reading show only a range.
func (r *Reading) Cut(within recording.Range) error {
	if headerOf(r.data).Version < layout.Version {
		return recording.ErrNoPeriods
	}
	return segments.Cut(r.data, within)
}

// CutToWindow has the reading show the periods since the one that was under way in an earlier
// reading. raised says that the process has run in auto mode for those.
func (r *Reading) CutToWindow(earlier *Reading, raised bool) error {
	if headerOf(r.data).Version < layout.Version {
		return ErrOlder
	} else if raised {
		addFaults(r.data, layout.CopiedRaised)
	}
	return r.Cut(recording.Range{Since: segments.LastPeriodStart(earlier.data)})
}

// PID is the process's, in its own namespace.
func (r *Reading) PID() uint64 { return headerOf(r.data).Lineage[0].PID }

// Save writes the reading to a new file.
func (r *Reading) Save(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(r.data)
	return errors.Join(err, file.Close())
}
