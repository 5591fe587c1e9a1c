package model

import (
	"errors"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
)

// A Benchmark is one result. Its figures are of the timed part, for one operation.
type Benchmark struct {
	Name       string `json:"name"`
	Package    string `json:"package"`
	Procs      int    `json:"procs"`
	Operations uint64 `json:"operations"`
	// WallNS is what go test prints, with the probes' cost in it. CPUNS is without, and has that cost's error.
	WallNS       float64             `json:"wall_ns"`
	CPUNS        float64             `json:"cpu_ns"`
	CPUErrorNS   float64             `json:"cpu_error_ns"`
	Calls        float64             `json:"calls"`
	Instructions *float64            `json:"instructions"`
	AllocBytes   float64             `json:"alloc_bytes"`
	AllocObjects float64             `json:"alloc_objects"`
	Functions    []BenchmarkFunction `json:"functions"`
}

// A BenchmarkFunction is a function's part of one operation.
type BenchmarkFunction struct {
	Name            string   `json:"name"`
	Calls           *float64 `json:"calls"`
	Instructions    *float64 `json:"instructions"`
	SelfNS          *float64 `json:"self_ns"`
	SelfErrorNS     *float64 `json:"self_error_ns"`
	TotalNS         *float64 `json:"total_ns"`
	TotalErrorNS    *float64 `json:"total_error_ns"`
	AllocBytes      *float64 `json:"alloc_bytes"`
	AllocErrorBytes *float64 `json:"alloc_error_bytes"`
}

// Operations sums those of a profile's benchmarks. It is nil if there are none.
func Operations(p *profile.Profile) *uint64 {
	var sum uint64
	for _, b := range p.Benchmarks {
		sum += b.Operations
	}
	if sum == 0 {
		return nil
	}
	return &sum
}

// Benchmarks returns the results in the order in which they ran, with the selected functions of each.
func Benchmarks(p *profile.Profile, sel filter.Selection) (all []Benchmark, err error) {
	if len(p.Benchmarks) == 0 {
		return nil, filter.ErrNoBenchmark
	} else if p.Filtered {
		return nil, errors.New("the figures for one operation are of whole benchmarks; leave out the filters by stack and label")
	}
	for _, b := range p.Benchmarks {
		part, err := b.TimedPart()
		if err != nil {
			return nil, err
		}
		all = append(all, newBenchmark(b, merge.Build(part), sel))
	}
	return all, nil
}

func newBenchmark(b *recording.Benchmark, p *profile.Profile, sel filter.Selection) Benchmark {
	n := float64(b.Operations)
	calls, _ := Calls(p)
	row := Benchmark{
		Name: b.Name, Package: b.Package, Procs: b.Procs, Operations: b.Operations,
		WallNS: b.Wall / n, CPUNS: p.ProgramCPU() / n, CPUErrorNS: p.Excess.OverheadError / n, Calls: calls / n,
		AllocBytes: float64(b.Heap.Bytes) / n, AllocObjects: float64(b.Heap.Objects) / n, Functions: []BenchmarkFunction{},
	}
	if p.Work != nil {
		row.Instructions = new(float64(p.Work.Instructions.All) / n)
	}
	order := "self"
	if !p.Timed {
		order = "calls"
	}
	summaries, _ := sel.Apply(p.Summaries(), order)
	for i := range summaries {
		f := NewFunction(p, &summaries[i])
		each := BenchmarkFunction{
			Name: f.Name, Calls: over(f.Calls, n), SelfNS: over(f.SelfNS, n), SelfErrorNS: over(f.SelfErrorNS, n),
			TotalNS: over(f.TotalNS, n), TotalErrorNS: over(f.TotalErrorNS, n), AllocBytes: over(f.AllocBytes, n), AllocErrorBytes: over(f.AllocErrorBytes, n),
		}
		if p.Work != nil && summaries[i].Work.Self.All > 0 {
			each.Instructions = new(float64(summaries[i].Work.Self.All) / n)
		}
		row.Functions = append(row.Functions, each)
	}
	return row
}

func over[Number int64 | uint64](sum *Number, operations float64) *float64 {
	if sum == nil {
		return nil
	}
	return new(float64(*sum) / operations)
}
