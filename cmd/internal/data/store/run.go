package store

import (
	"errors"

	"latecc/cmd/internal/data/recording"
)

// A Run is a process and its descendants, oldest first.
type Run []*recording.Process

// Read reads each process's whole recording.
func (run Run) Read() ([]*recording.Recording, error) { return run.Answer(recording.Query{}) }

// Answer leaves out the processes that have nothing of the query's range. It is an error if none has.
func (run Run) Answer(q recording.Query) (recordings []*recording.Recording, err error) {
	defer run.boundGarbage()()
	err = run.inRange(func(p *recording.Process) error {
		r, err := read(p.Path, q)
		if err == nil {
			recordings = append(recordings, r)
		}
		return err
	})
	return recordings, err
}

// inRange calls use for each process, and lets all but one be out of range.
func (run Run) inRange(use func(*recording.Process) error) error {
	out := 0
	for _, p := range run {
		err := use(p)
		if _, is := errors.AsType[recording.OutOfRangeError](err); is {
			out++
		} else if err != nil {
			return err
		}
		if out == len(run) && out > 1 {
			return recording.OutOfRangeError(run.Span())
		} else if out == len(run) {
			return err
		}
	}
	return nil
}

// Span is from the first process's start to the last sign of life of any.
func (run Run) Span() (span recording.Range) {
	for i, p := range run {
		if i == 0 || p.Started.Before(span.Since) {
			span.Since = p.Started
		}
		if p.Seen.After(span.Until) {
			span.Until = p.Seen
		}
	}
	return span
}
