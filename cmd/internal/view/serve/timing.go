package serve

import (
	"context"
	"fmt"
	"time"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// keepTiming has the running processes time every call of s.Time until ctx ends, so
// that the whole run has those calls too. It warns once of each process that it cannot
// ask. A process in count mode complies only while it is raised.
func (s *Server) keepTiming(ctx context.Context) {
	warned := map[string]bool{}
	for renew := time.Tick(live.Lease / 6); ; {
		processes, _ := live.Running(s.Finder, s.Paths) // there may be some later
		for _, p := range processes {
			if err := askToTime(p, s.Time); err != nil && !warned[p.Path] {
				warned[p.Path] = true
				s.Warn(fmt.Sprintf("cannot have %s time %s: %v", live.Name(p), s.Time, err))
			}
		}
		select {
		case <-renew:
		case <-ctx.Done():
			return
		}
	}
}

func askToTime(p *recording.Process, names string) error {
	handle, err := store.OpenHandle(p.Path)
	if err != nil {
		return err
	}
	defer handle.Close()
	if err := handle.Time(names, live.Lease); err != nil && handle.Alive() {
		return err
	}
	return nil
}
