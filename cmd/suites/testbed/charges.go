package testbed

import (
	"os/exec"
	"sync"
	"time"

	"latecc/cmd/internal/data/model"
)

// charges are the CPU of the processes that tests ran, for the rules to hold their recordings to.
var charges = struct {
	sync.Mutex
	byPID map[uint64][]charge
}{byPID: map[uint64][]charge{}}

// A charge is the kernel's CPU for a process that started between two times, which tell it from others of its PID.
type charge struct {
	from, to time.Time
	cpu      time.Duration
}

// noteCPU keeps what the kernel charged a command, if it has been waited for. It did not start before from.
func noteCPU(cmd *exec.Cmd, from time.Time) {
	if state := cmd.ProcessState; state != nil {
		charges.Lock()
		defer charges.Unlock()
		pid := uint64(state.Pid())
		charges.byPID[pid] = append(charges.byPID[pid], charge{from, time.Now(), KernelCPU(state)})
	}
}

// Charged returns the CPU of a recorded process, or 0 if no test waited for it.
func Charged(p model.Process) time.Duration {
	charges.Lock()
	defer charges.Unlock()
	for _, c := range charges.byPID[p.PID] {
		if p.Started.After(c.from) && p.Started.Before(c.to) {
			return c.cpu
		}
	}
	return 0
}
