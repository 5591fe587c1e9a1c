// Package caveats adds the warnings that any view of a profile must show.
package caveats

import (
	"cmp"
	"fmt"
	"slices"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// Add is for a profile that has all of its recordings.
func Add(p *profile.Profile, recordings []*recording.Recording) {
	for _, r := range recordings {
		addLosses(p, r)
		addFaults(p, r)
		if r.BuildID != recordings[0].BuildID && r.Program() != recordings[0].Program() {
			p.Warn("the recordings come from different builds; functions are merged by name")
		}
		if r.Mode != recordings[0].Mode {
			p.Warn("the recordings were made in different modes, so their times are not alike")
		}
		if r.Damage != "" {
			p.Warn(fmt.Sprintf("partial profile: %s is damaged (%s)", r.Path, r.Damage))
		}
		if !r.Alive && r.Ending == layout.EndingNone && r.Faults&layout.FaultDetached == 0 {
			p.Warn("a process ended without notice, as after SIGKILL, or this is a copy made while it ran: counts are whole, and the times of open calls are lower bounds")
		}
		checkSampled(p, r)
	}
	checkNames(p, recordings)
	checkBuilds(p)
	if p.Oversubscribed() {
		p.Warn(fmt.Sprintf(profile.OversubscribedWarning+": threads waited for a core for %.0f%% as long as they ran; that is in wall times and latencies, and not in CPU",
			100*p.OffCPU/max(p.CPU, 1)))
	}
}

// checkSampled holds the CPU that samples stand for against the kernel's figure for the threads that take them.
func checkSampled(p *profile.Profile, r *recording.Recording) {
	const enoughToTell = 100e6
	otherKinds := []layout.SampleKind{layout.SampleAllocation, layout.SampleClockStep, layout.SampleCCode}
	charged, running, sampled := r.CPU-r.WatcherCPU, r.Outside, 0.0
	for i := range r.Calls {
		running += r.Calls[i].Self
	}
	for i := range r.Samples {
		switch s := &r.Samples[i]; {
		case s.Kind == layout.SampleCThreads:
			charged -= s.Amount
		case !s.IsWait() && !slices.Contains(otherKinds, s.Kind):
			sampled += s.Amount
		}
	}
	switch due := min(charged, running); {
	case !r.Timed || due < enoughToTell:
	case r.Costs.Signals == 0:
		p.Warn("no samples arrived, as when a program ignores SIGURG: inlined and untimed functions' time went to their callers")
	case sampled < due/3:
		p.Warn(fmt.Sprintf("samples cover only %.0f%% of the CPU, as when SIGURG is blocked or a sandbox drops it: inlined and untimed functions' times may be misplaced", 100*sampled/due))
	}
}

func addFaults(p *profile.Profile, r *recording.Recording) {
	for _, fault := range []struct {
		layout.Faults
		warning string
	}{
		{layout.FaultDetached, "a process stopped recording early, as its file could no longer be written: all figures end there; free some disk space, or set LATECC_OUT"},
		{layout.FaultClockJump, "the clock jumped, as in a suspend: the calls and waits that spanned the jump have wrong times; LATECC_CLOCK=monotonic avoids that"},
		{layout.FaultCoarseCPU, "this system's CPU clocks advance in coarse steps, as under gVisor: time that threads waited for a core may count as CPU, and that of the scheduler and system calls is rough"},
		{layout.FaultNoTimer, "a thread could get no timer, so it has no samples; raise the limit on pending signals (ulimit -i)"},
	} {
		if r.Faults&fault.Faults != 0 && (r.Timed || fault.Faults == layout.FaultDetached) {
			p.Warn(fault.warning)
		}
	}
}

// linuxError names the errors that growing a file can meet. The reader's own system may number them otherwise.
func linuxError(errno uint64) string {
	return cmp.Or(map[uint64]string{
		1: "operation not permitted", 5: "input/output error", 9: "the program closed its file", 12: "out of memory", 14: "no space left on device",
		27: "file too large", 28: "no space left on device", 30: "read-only file system", 116: "stale file handle", 122: "disk quota exceeded",
	}[errno], fmt.Sprintf("error %d", errno))
}

func addLosses(p *profile.Profile, r *recording.Recording) {
	l := r.Losses
	p.Dropped += l.Calls + l.Samples + l.Events + l.LabelSets + l.Processors + r.NamelessCalls
	cause, remedy := fmt.Sprintf("reached its limit of %d MiB", r.Limit>>20), "raise LATECC_LIMIT"
	if l.GrowthError != 0 {
		cause, remedy = "could not grow ("+linuxError(l.GrowthError)+")", "free some disk space, or set LATECC_OUT"
	}
	if l.Folded+l.Calls+l.Samples > 0 {
		p.Warn(fmt.Sprintf("the recording %s: %d contexts were folded into their innermost caller, and %d timed calls and %d samples dropped; counts are not affected; %s",
			cause, l.Folded, l.Calls, l.Samples, remedy))
	}
	if r.NamelessCalls > 0 || l.Processors > 0 {
		p.Warn(fmt.Sprintf("counts are too low: the recording %s before it could name the functions of %d calls, or hold the counts of %d Ps; %s",
			cause, r.NamelessCalls, l.Processors, remedy))
	}
	if r.LostBenchmarks > 0 {
		p.Warn(fmt.Sprintf("the timed parts of %d benchmarks are missing: the recording %s; %s", r.LostBenchmarks, cause, remedy))
	}
	if l.Periods > 0 {
		p.Warn(fmt.Sprintf("times are too low: the recording %s, and %d times could not save its sums; counts are not affected; %s", cause, l.Periods, remedy))
	}
	if l.Events > 0 && l.GrowthError != 0 {
		p.Warn(fmt.Sprintf("times are too low: the recording %s, and %d events were dropped; counts are not affected; %s", cause, l.Events, remedy))
	} else if l.Events > 0 {
		p.Warn(fmt.Sprintf("%d events were dropped while latecc's thread was held up, so times are a little low; counts are not affected", l.Events))
	}
	if l.GrowthError != 0 && l.Periods+l.Events == 0 {
		p.Warn(fmt.Sprintf("the recording %s, so it may keep less of the past; %s", cause, remedy))
	}
	if l.Lowered > 0 && r.Timed {
		p.Warn(fmt.Sprintf("times are too low: for %s the process only counted, while latecc overhead measured it", display.Duration(l.Lowered)))
	}
	if l.LabelSets > 0 {
		p.Warn(fmt.Sprintf("%d uses of pprof labels count as unlabelled, as there were too many different ones", l.LabelSets))
	}
}
