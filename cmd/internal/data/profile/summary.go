package profile

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Summary is one function over all of its stacks.
type Summary struct {
	*Function
	// Self has the function on top of the stack. Total has it anywhere, and
	// counts recursion once.
	Self, Total Values
	// The same for the memory in use, if the profile has a Heap.
	InUse, TotalInUse HeapValues
	// Waits is the part of Total.Wall that was not running.
	Waits recording.Waits
	// The half-widths of 95% intervals for Self.CPU, Total.CPU, Total.Wall and the blocked class of Waits.
	SelfError, TotalError, WallError, BlockedError float64
	// Of the allocations in Self and Total.
	SelfAllocated, TotalAllocated Errors
	// Kept is the latency of the calls that the filters keep, or nil if that is not known.
	Kept *Latency
	// WallKnown is false where Total.Wall would lack waits.
	WallKnown bool

	// compiledCPU is the part of Total.CPU under the compiled copy, which Calls counts.
	compiledCPU float64
}

// sums is what adds up from a stack's entries to its callers.
type sums struct {
	Values
	waits recording.Waits
	// The variances of what no stratum bounds.
	cpuVariance, wallVariance, blockedVariance float64
	deviation                                  float64
	allocated                                  Variances
	used                                       bool
}

func sumsOf(e *Entry) sums {
	s := sums{Values: e.Values, deviation: e.Evidence.Deviation.value(), used: true}
	if e.Evidence.Stratum == nil {
		s.cpuVariance, s.wallVariance = float64(e.Evidence.CPUVariance), float64(e.Evidence.WallVariance)
	}
	if e.AllocatedObjects > 0 {
		s.allocated = e.beyondSplit()
	}
	if s.waits = e.WaitsByClass(); e.Wait != layout.NoWait && layout.ClassOf(e.Wait) == layout.WaitOther {
		s.blockedVariance = s.wallVariance
	}
	return s
}

func (s *sums) add(other *sums) {
	s.Add(other.Values)
	s.waits.Add(other.waits, 1)
	s.cpuVariance += other.cpuVariance
	s.wallVariance += other.wallVariance
	s.blockedVariance += other.blockedVariance
	s.deviation += other.deviation
	s.allocated.Add(other.allocated)
	s.used = s.used || other.used
}

// Summaries returns the functions that the entries touch, by descending self CPU.
func (p *Profile) Summaries() []Summary {
	self, total, compiledCPU := p.sumByFunction()
	selfSplit, totalSplit := p.splitVariances()
	// A share of CPU carries the same share of the probes and of the time off the CPU.
	stretch := max((p.CPU+p.OffCPU)/max(p.ProgramCPU(), 1), 1)
	inUse, totalInUse := p.Heap.ByFunction(len(p.Functions))
	_, undrawn := p.UnseenVariances()
	var summaries []Summary
	for id, f := range p.Functions {
		own, all := &self[id], &total[id]
		if !all.used && (p.Filtered || !f.Work.Counted && !f.Work.Called) {
			continue
		}
		summaries = append(summaries, Summary{
			Function: f, Self: own.Values, Total: all.Values, Waits: all.waits, compiledCPU: compiledCPU[id],
			InUse: inUse[id], TotalInUse: totalInUse[id],
			SelfError:    min(Margin(own.deviation*own.deviation+selfSplit[id]+own.cpuVariance), p.CPU),
			TotalError:   min(Margin(all.deviation*all.deviation+totalSplit[id]+all.cpuVariance), p.CPU),
			WallError:    Margin(totalSplit[id]*stretch*stretch + all.wallVariance + undrawn),
			BlockedError: Margin(all.blockedVariance + undrawn),
			WallKnown:    p.Timed && (p.WaitsHaveStacks || f.AlwaysTimed()),

			SelfAllocated: own.allocated.Errors(own.Values), TotalAllocated: all.allocated.Errors(all.Values),
		})
		s := &summaries[len(summaries)-1]
		// Entries have a call under the labels that it began with, and latencies under all that it had.
		if s.Kept = p.LatencyOf(f); s.Kept != nil && p.keepsLabels != nil && f.AlwaysTimed() {
			s.Self.Calls = min(max(s.Self.Calls, s.Kept.Calls-float64(f.OpenBefore)), s.Kept.Calls+float64(f.Open))
		}
		if f.ObjectsExact && p.Work != nil && !p.Filtered {
			callees := all.allocated
			callees.objects = max(callees.objects-own.allocated.objects, 0)
			s.SelfAllocated.Objects, s.TotalAllocated.Objects = 0, callees.Errors(Values{AllocatedObjects: all.AllocatedObjects - own.AllocatedObjects}).Objects
		}
	}
	slices.SortFunc(summaries, func(a, b Summary) int {
		return cmp.Or(cmp.Compare(b.Self.CPU, a.Self.CPU), cmp.Compare(b.Self.Calls, a.Self.Calls), cmp.Compare(a.Name, b.Name))
	})
	return summaries
}

// Percentile is that of the calls that the filters keep.
func (s *Summary) Percentile(q float64) (time float64, known bool) {
	if s.Kept == nil {
		return 0, false
	}
	return s.Kept.Percentile(q)
}

// Running is the part of Total.Wall that was no kind of waiting.
func (s *Summary) Running() float64 {
	running := s.Total.Wall
	for _, wait := range s.Waits {
		running -= wait
	}
	return max(running, 0)
}

// Mean returns the CPU of one call, with its callees, and the half-width of its interval.
func (s *Summary) Mean() (time, margin float64, known bool) {
	if s.Calls == 0 || s.compiledCPU == 0 {
		return 0, 0, false
	}
	return s.compiledCPU / float64(s.Calls), s.TotalError / float64(s.Calls), true
}
