package live

import (
	"context"
	"fmt"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// Collect has those of the processes that are running collect their garbage.
func Collect(ctx context.Context, processes store.Run) error {
	return collectAll(ctx, processes, false)
}

// FindLeaks is Collect, with a search for goroutines that can never run again.
func FindLeaks(ctx context.Context, processes store.Run) error {
	return collectAll(ctx, processes, true)
}

func collectAll(ctx context.Context, processes store.Run, leaks bool) error {
	for _, p := range processes {
		handle, err := store.OpenHandle(p.Path)
		if err != nil {
			return err
		}
		err = collect(ctx, p, handle, leaks)
		if handle.Close(); err != nil {
			return err
		}
	}
	return nil
}

func collect(ctx context.Context, p *recording.Process, handle *store.Handle, leaks bool) error {
	if err := handle.Collect(ctx, leaks); err != nil {
		return fmt.Errorf("cannot have %s collect its garbage: %w", Name(p), err)
	}
	return nil
}
