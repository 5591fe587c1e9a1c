package model

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/base/display"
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

// Facts are the lines under the title.
func Facts(p *profile.Profile) []string {
	facts := []string{
		fmt.Sprintf("%s wall, %s CPU, %s calls counted, %s timed, %s samples", display.Duration(p.Wall), display.Duration(p.CPU),
			display.Count(sumOver(p, calls)), display.Count(sumOver(p, timedCalls)), display.Count(float64(p.Samples))),
		OverheadLine(p),
	}
	if len(p.Benchmarks) > 0 {
		facts = append(facts, benchmarkFact(p))
	}
	facts = append(facts, workFacts(p)...)
	if !p.Timed {
		facts = append(facts, "Calls were only counted; run with LATECC_MODE=auto for times.")
	}
	if p.Filtered {
		var kept float64
		for i := range p.Entries {
			kept += p.Entries[i].CPU
		}
		facts = append(facts, fmt.Sprintf("The filters keep %s of CPU (%s). Shares are of the whole run.", display.Duration(kept), display.Percent(kept, p.ProgramCPU())))
	}
	return facts
}

func calls(f *profile.Function) uint64 { return f.Calls }

func timedCalls(f *profile.Function) uint64 { return f.Timed }

func sumOver(p *profile.Profile, count func(*profile.Function) uint64) (sum float64) {
	for _, f := range p.Functions {
		sum += float64(count(f))
	}
	return sum
}
