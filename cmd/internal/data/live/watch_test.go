package live

import (
	"testing"
	"time"

	"latecc/cmd/internal/data/recording"
)

func TestALateReadingOfTheDateMovesNoProcessOutOfTheWindow(t *testing.T) {
	const late, opened, after = 6 * time.Millisecond, time.Second, 2 * time.Millisecond
	boot := time.Unix(1e9, 0)
	w := &watch{process: &recording.Process{Uptime: time.Hour, Started: boot.Add(time.Hour + late)}, result: &recording.Recording{}}
	w.result.Started = w.process.Started.Add(opened)
	if got := w.startOf(&recording.Process{Uptime: time.Hour + opened + after, Started: boot.Add(time.Hour + opened + after)}); got != after {
		t.Errorf("it began %v into the window, want %v", got, after)
	}
}
