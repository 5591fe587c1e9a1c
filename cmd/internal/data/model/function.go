// Package model sums a profile into the rows that views show: functions, groups, the
// call tree, waits and listings. Rows are also the JSON, where unknown is null.
// Its folders hold the subjects that stand apart, and view/words has the sentences.
package model

import (
	"math"

	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

// A Function is one row of the table, with every column.
type Function struct {
	Name           string           `json:"name"`
	File           string           `json:"file"`
	Line           int              `json:"line"`
	Inlined        profile.Inlining `json:"inlined"`
	Calls          *uint64          `json:"calls"`
	TimedCalls     *uint64          `json:"timed_calls"`
	OpenCalls      *uint64          `json:"open_calls"`
	SelfNS         *int64           `json:"self_ns"`
	SelfErrorNS    *int64           `json:"self_error_ns"`
	TotalNS        *int64           `json:"total_ns"`
	TotalErrorNS   *int64           `json:"total_error_ns"`
	MeanNS         *int64           `json:"mean_ns"`
	WallErrorNS    *int64           `json:"wall_error_ns"`
	BlockedErrorNS *int64           `json:"blocked_error_ns"`
	WallNS         *int64           `json:"wall_ns"`
	RunningNS      *int64           `json:"running_ns"`
	RunnableNS     *int64           `json:"runnable_ns"`
	OffCPUNS       *int64           `json:"off_cpu_ns"` // a part of RunnableNS
	BlockedNS      *int64           `json:"blocked_ns"`
	SyscallNS      *int64           `json:"syscall_ns"`
	GCNS           *int64           `json:"gc_ns"`
	P50NS          *int64           `json:"p50_ns"`
	P99NS          *int64           `json:"p99_ns"`
	MaxNS          *int64           `json:"max_ns"`

	AllocBytes             *int64 `json:"alloc_bytes"`
	AllocObjects           *int64 `json:"alloc_objects"`
	TotalAllocBytes        *int64 `json:"total_alloc_bytes"`
	TotalAllocObjects      *int64 `json:"total_alloc_objects"`
	AllocErrorBytes        *int64 `json:"alloc_error_bytes"`
	AllocErrorObjects      *int64 `json:"alloc_error_objects"`
	TotalAllocErrorBytes   *int64 `json:"total_alloc_error_bytes"`
	TotalAllocErrorObjects *int64 `json:"total_alloc_error_objects"`
	InUseErrorBytes        *int64 `json:"inuse_error_bytes"`
	InUseBytes             *int64 `json:"inuse_bytes"`
	InUseObjects           *int64 `json:"inuse_objects"`
	TotalInUseBytes        *int64 `json:"total_inuse_bytes"`

	FunctionWork
}

// NewFunction returns the row of one of p's summaries.
func NewFunction(p *profile.Profile, s *profile.Summary) Function {
	f := Function{
		Name: s.Name, File: s.File, Line: s.StartLine, Inlined: s.Inlining(),
		AllocBytes: allocated(p, s.Self.AllocatedBytes), AllocObjects: allocated(p, s.Self.AllocatedObjects),
		TotalAllocBytes: allocated(p, s.Total.AllocatedBytes), TotalAllocObjects: allocated(p, s.Total.AllocatedObjects),
		AllocErrorBytes: allocated(p, s.SelfAllocated.Bytes), AllocErrorObjects: allocated(p, s.SelfAllocated.Objects),
		TotalAllocErrorBytes: allocated(p, s.TotalAllocated.Bytes), TotalAllocErrorObjects: allocated(p, s.TotalAllocated.Objects),
		InUseErrorBytes: inUse(p, profile.CountMargin(s.InUse.Bytes, s.InUse.Variance)),
		InUseBytes:      inUse(p, s.InUse.Bytes), InUseObjects: inUse(p, s.InUse.Objects), TotalInUseBytes: inUse(p, s.TotalInUse.Bytes),
	}
	f.FunctionWork = NewFunctionWork(p, s.Function)
	ns := func(time float64) *int64 { return new(Round(time)) }
	switch {
	case !p.CallsKnown(s):
	case p.Filtered:
		f.Calls = new(uint64(Round(s.Self.Calls)))
	default:
		f.Calls, f.TimedCalls, f.OpenCalls = new(s.Calls), new(s.Timed), new(s.Open)
		// The log and the counts are cut a moment apart.
		if p.Part != nil {
			*f.TimedCalls = min(s.Timed, s.Calls)
		}
	}
	if !p.Timed {
		return f
	}
	f.SelfNS, f.SelfErrorNS, f.TotalNS, f.TotalErrorNS = ns(s.Self.CPU), ns(s.SelfError), ns(s.Total.CPU), ns(s.TotalError)
	if mean, _, known := s.Mean(); known && !p.Filtered {
		f.MeanNS = ns(mean)
	}
	if s.WallKnown {
		f.WallNS, f.RunningNS, f.WallErrorNS, f.BlockedErrorNS = ns(s.Total.Wall), ns(s.Running()), ns(s.WallError), ns(s.BlockedError)
		f.RunnableNS, f.BlockedNS = ns(s.Waits[layout.WaitRunnable]), ns(s.Waits[layout.WaitOther])
		f.SyscallNS, f.GCNS, f.OffCPUNS = ns(s.Waits[layout.WaitSyscall]), ns(s.Waits[layout.WaitGC]), ns(s.Total.OffCPU)
	}
	f.P50NS, f.P99NS, f.MaxNS = Known(s.Percentile(0.5)), Known(s.Percentile(0.99)), Known(s.Percentile(1))
	return f
}

// Known rounds a figure, or is nil.
func Known(x float64, known bool) *int64 {
	if !known {
		return nil
	}
	return new(Round(x))
}

// Round makes a whole number of a time or a scaled count.
func Round(x float64) int64 { return int64(math.Round(x)) }

// allocated is bytes or objects, or nil if p has no heap samples to tell them by.
func allocated(p *profile.Profile, amount float64) *int64 {
	if p.AllocationsUnknown {
		return nil
	}
	return new(Round(amount))
}

// inUse is bytes or objects, or nil if p does not know its memory in use.
func inUse(p *profile.Profile, amount float64) *int64 {
	if p.Heap == nil {
		return nil
	}
	return new(Round(amount))
}
