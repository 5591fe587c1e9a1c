package model

import (
	"time"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// A Process is one recorded process.
type Process struct {
	Recording string    `json:"recording"`
	PID       uint64    `json:"pid"`
	Replica   string    `json:"replica,omitzero"`
	Arguments []string  `json:"arguments"`
	BuildID   string    `json:"build_id"`
	GoVersion string    `json:"go_version"`
	Mode      string    `json:"mode"`
	Started   time.Time `json:"started"`
	Ending    string    `json:"ending"`
}

// NewProcess describes one process.
func NewProcess(process *recording.Process) Process {
	ending := [...]string{"killed", "exit", "crash", "signal", "exec"}[process.Ending%5]
	if process.Alive {
		ending = "running"
	}
	return Process{
		Recording: process.Path, PID: process.PID(), Replica: process.Replica, Arguments: process.Arguments, BuildID: process.BuildID,
		GoVersion: process.GoVersion, Mode: profile.ModeName(process.Mode), Started: process.Started, Ending: ending,
	}
}

// Calls sums those of all functions, and those of them that were timed.
func Calls(p *profile.Profile) (counted, timed float64) {
	for _, f := range p.Functions {
		counted, timed = counted+float64(f.Calls), timed+float64(f.Timed)
	}
	return counted, timed
}
