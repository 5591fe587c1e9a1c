package model

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// A Process is one recorded process.
type Process struct {
	Recording string    `json:"recording"`
	PID       uint64    `json:"pid"`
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
		Recording: process.Path, PID: process.PID(), Arguments: process.Arguments, BuildID: process.BuildID,
		GoVersion: process.GoVersion, Mode: profile.ModeName(process.Mode), Started: process.Started, Ending: ending,
	}
}

// Title names the profiled command.
func Title(p *profile.Profile) string {
	first := p.Processes[0]
	command := strings.Join(append([]string{path.Base(first.Arguments[0])}, first.Arguments[1:]...), " ")
	if runes := []rune(command); len(runes) > 60 {
		command = string(runes[:59]) + "…"
	}
	facts := []string{profile.ModeName(first.Mode) + " mode", first.Started.Format("2006-01-02 15:04:05")}
	if len(p.Processes) > 1 && !p.TimedParts {
		facts = append(facts, fmt.Sprintf("%d processes", len(p.Processes)))
	}
	for _, process := range p.Processes {
		if process.Alive && !slices.Contains(facts, "still running") {
			facts = append(facts, "still running")
		}
	}
	return command + " (" + strings.Join(facts, ", ") + ")"
}

// Calls sums those of all functions, and those of them that were timed.
func Calls(p *profile.Profile) (counted, timed float64) {
	for _, f := range p.Functions {
		counted, timed = counted+float64(f.Calls), timed+float64(f.Timed)
	}
	return counted, timed
}
