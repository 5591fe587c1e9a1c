package model

import (
	"time"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/data/profile"
)

// Overhead is the CPU that measuring took. With the functions' self_ns it
// adds up to cpu_ns.
type Overhead struct {
	EstimatedRatio *float64 `json:"estimated_ratio"`
	// MostRatio is the top of the range that starts at EstimatedRatio.
	MostRatio   *float64 `json:"most_ratio"`
	TotalNS     int64    `json:"total_ns"`
	CountingNS  int64    `json:"counting_ns"`
	TimingNS    int64    `json:"timing_ns"`
	SamplingNS  int64    `json:"sampling_ns"`
	SwitchingNS int64    `json:"switching_ns"`
	SetUpNS     int64    `json:"setup_ns"`
	// Measured is null until latecc overhead has run this build with these arguments.
	Measured *Measured `json:"measured"`
}

// Measured is what latecc overhead found. Ratios are to a plain build.
type Measured struct {
	When            time.Time   `json:"when"`
	CPU             stats.Ratio `json:"cpu"`
	Wall            stats.Ratio `json:"wall"`
	Functions       int         `json:"functions"`
	Identical       int         `json:"identical"`
	InliningChanged int         `json:"inlining_changed"`
}

// NewOverhead returns what measuring cost.
func NewOverhead(p *profile.Profile) Overhead {
	o := p.Overhead
	overhead := Overhead{
		TotalNS: Round(o.Total()), CountingNS: Round(o.Counting), TimingNS: Round(o.Timing),
		SamplingNS: Round(o.Sampling), SwitchingNS: Round(o.Switching), SetUpNS: Round(o.SetUp),
	}
	if ratio, known := p.OverheadRatio(); known {
		most, _ := p.MostOverheadRatio()
		overhead.EstimatedRatio, overhead.MostRatio = &ratio, &most
	}
	return overhead
}
