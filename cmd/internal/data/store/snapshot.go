package store

import (
	"errors"
	"io"
	"os"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/recording/segments"
	"latecc/runtime/layout"
)

// Snapshots returns a copy of each process's recording that has some of a range, as of its next beat.
func (run Run) Snapshots(within recording.Range) (readings []*Reading, err error) {
	err = run.inRange(func(p *recording.Process) error {
		reading, err := readingOf(p.Path)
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

// WriteTo writes the reading's bytes.
func (r *Reading) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(r.data)
	return int64(n), err
}

// Save writes the reading to a new file.
func (r *Reading) Save(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(r.data)
	return errors.Join(err, file.Close())
}

// Between returns what the processes of a later snapshot did after an earlier one.
func Between(earlier, later Run) (recordings []*recording.Recording, err error) {
	for _, p := range later {
		i := slices.IndexFunc(earlier, func(q *recording.Process) bool { return q.Lineage[0] == p.Lineage[0] && q.Started.Equal(p.Started) })
		var r *recording.Recording
		if i < 0 {
			r, err = Read(p.Path)
		} else {
			r, err = between(earlier[i].Path, p.Path)
		}
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, r)
	}
	return recordings, nil
}

func between(earlier, later string) (*recording.Recording, error) {
	first, err := readingOf(earlier)
	if err != nil {
		return nil, err
	}
	last, err := readingOf(later)
	if err != nil {
		return nil, err
	}
	return last.Since(first, recording.Query{})
}

func readingOf(path string) (*Reading, error) {
	handle, err := OpenHandle(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	return handle.Read()
}
