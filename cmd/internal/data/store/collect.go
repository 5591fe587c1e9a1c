package store

import (
	"context"
	"errors"
	"time"
	"unsafe"

	"latecc/runtime/layout"
)

// Collect has the process collect its garbage, and returns when that is done or the process has ended.
// With leaks, the collection finds the goroutines that can never run again.
func (h *Handle) Collect(ctx context.Context, leaks bool) error {
	header, err := readHeader(h.file)
	switch {
	case err != nil || !h.Alive():
		return err
	case header.Version < layout.Version:
		return ErrOlder
	}
	ask := max(header.CollectAsked, header.CollectDone) + 1
	if leaks {
		if err := h.request(unsafe.Offsetof(header.LeaksAsked), ask); err != nil {
			return err
		}
	}
	if err := h.request(unsafe.Offsetof(header.CollectAsked), ask); err != nil {
		return err
	}
	const patience, silence = time.Minute, 5 * time.Second
	for began, beats, heard := time.Now(), header.BeatCount, time.Now(); ; time.Sleep(5 * time.Millisecond) {
		header, err = readHeader(h.file)
		switch {
		case err != nil || header.CollectDone >= ask || !h.Alive():
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case header.BeatCount != beats:
			beats, heard = header.BeatCount, time.Now()
		case time.Since(heard) > silence:
			return errors.New("it shows no life; it may be stopped, or frozen with its container")
		}
		if time.Since(began) > patience {
			return errors.New("the collection has not ended within a minute")
		}
	}
}
