package compare

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/lab/experiment"
)

// The variants, in the order of their series.
const (
	plainA = iota
	plainB
	probedA
	probedB
)

// mergedRounds bounds the memory for recordings. Later rounds only add to the
// whole-run figures.
const mergedRounds = 12

// A measured build is what its runs with probes have shown so far.
type measured struct {
	cpu        []float64 // of each run, without the probes' cost
	recordings []*recording.Recording
	runs       float64 // how many runs the recordings hold
	profile    *profile.Profile
}

// Run builds and measures the pair. The mode is auto, or full for exact call sites.
func Run(ctx context.Context, flags *experiment.Options, pair Pair, mode string, stderr io.Writer) (*Result, error) {
	ctx, lab, err := experiment.Open(ctx, flags, stderr)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	if err := pair.checkOut(ctx, lab); err != nil {
		return nil, err
	}
	variants, err := build(ctx, lab, flags, &pair, mode)
	if err != nil {
		return nil, err
	}
	first := pair.A.target(&flags.Target)
	if err := pair.checkPatterns(ctx, first); err != nil {
		return nil, err
	}

	var a, b measured
	var readErr error
	series, stop, err := lab.Rounds(ctx, variants, func(series []experiment.Series) float64 {
		if readErr = cmp.Or(readErr, checkSameBenchmarks(series[plainA][0], series[plainB][0]), a.add(series[probedA]), b.add(series[probedB])); readErr != nil {
			return 0
		}
		var sofar Result
		if sofar.setRatios(series, &a, &b) != nil {
			return math.Inf(1)
		}
		return max(sofar.Time.Margin(), sofar.PlainTime.Margin())
	})
	if err = cmp.Or(err, readErr); err != nil {
		return nil, err
	}

	r := &Result{Rounds: len(series[plainA]), Stop: stop, CallCost: measureCallCost(), Warnings: append([]string{}, pair.warnings...)}
	if err := r.setRatios(series, &a, &b); err != nil {
		return nil, err
	}
	a.profile, b.profile = merge.Build(a.recordings...), merge.Build(b.recordings...)
	r.Title = a.profile.Processes[0].Command()
	r.A, r.B = a.summarize(pair.A, series[plainA]), b.summarize(pair.B, series[plainB])
	r.Functions = joinFunctions(&a, &b, len(pair.uninlined) > 0)
	sameSource := !pair.ofRevisions()
	r.CallSites, r.Allocations = joinCallSites(&a, &b, sameSource), joinAllocations(&a, &b, sameSource)
	r.addWarnings(series, &a, &b, flags.Slice != 0)

	if !pair.ofRevisions() {
		lab.Say("asking the compiler why calls were not inlined")
		if err := r.advise(ctx, &a, first); err != nil {
			r.warn("there is no advice: " + err.Error())
		}
	}
	return r, nil
}

func build(ctx context.Context, lab *experiment.Lab, flags *experiment.Options, pair *Pair, mode string) ([]experiment.Variant, error) {
	variants := make([]experiment.Variant, 4)
	for i := range variants {
		v, side := &variants[i], [...]Side{pair.A, pair.B}[i%2]
		v.Name = "the plain build, " + side.Name
		if i >= probedA {
			v.Name, v.Env = "the build with probes, "+side.Name, []string{"LATECC_MODE=" + mode}
		}
		var err error
		v.Binary, err = side.build(ctx, lab, flags, v.Name, i >= probedA)
		if err == nil && i == plainA {
			err = pair.checkProfile(v.Binary)
		}
		if err != nil {
			return nil, err
		}
	}
	return variants, pair.skipUnsharedTests(ctx, flags, variants)
}

// add reads the latest run.
func (m *measured) add(series experiment.Series) error {
	run := series[len(series)-1]
	defer run.Discard()
	recordings, err := run.Recordings()
	if err != nil {
		return err
	}
	m.cpu = append(m.cpu, merge.Build(recordings...).ProgramCPU())
	if m.runs < mergedRounds {
		m.recordings, m.runs = append(m.recordings, recordings...), m.runs+1
	}
	return nil
}

func (m *measured) perRun(sum float64) int64 { return int64(math.Round(sum / m.runs)) }

func (m *measured) summarize(side Side, plain experiment.Series) Side {
	var calls, bytes, objects uint64
	for _, f := range m.profile.Functions {
		calls += f.Calls
	}
	for _, r := range m.recordings {
		bytes, objects = bytes+r.Heap.Bytes, objects+r.Heap.Objects
	}
	cpu, _ := stats.Mean(m.cpu)
	plainCPU, _ := stats.Mean(plain.Values(experiment.CPU))
	return Side{
		Name: side.Name, Commit: side.Commit, Flags: append([]string{}, side.Flags...), CPUNS: int64(cpu), PlainCPUNS: int64(plainCPU),
		RunsNS: m.cpu, PlainRunsNS: plain.Values(experiment.CPU),
		Calls: m.perRun(float64(calls)), AllocBytes: m.perRun(float64(bytes)), AllocObjects: m.perRun(float64(objects)),
	}
}

func (r *Result) setRatios(series []experiment.Series, a, b *measured) error {
	var profiled, plain []float64
	for i := range a.cpu {
		profiled = append(profiled, b.cpu[i]/a.cpu[i])
		plain = append(plain, series[plainB][i].CPU/series[plainA][i].CPU)
	}
	var errs [4]error
	r.Time, errs[0] = stats.PairedRatio(a.cpu, b.cpu)
	r.PlainTime, errs[1] = series[plainB].Over(series[plainA], experiment.CPU)
	r.PlainWall, errs[2] = series[plainB].Over(series[plainA], experiment.Wall)
	r.Realism, errs[3] = stats.PairedRatio(plain, profiled)
	if err := cmp.Or(errs[:]...); err != nil {
		return fmt.Errorf("cannot compare the runs' times; give the target more work: %w", err)
	}
	return nil
}

// leastCPU is the run below which starting a process is much of what is measured.
const leastCPU = 50e6

func (r *Result) addWarnings(series []experiment.Series, a, b *measured, sliced bool) {
	for _, warning := range slices.Concat(a.profile.Warnings, b.profile.Warnings) {
		// A recording cannot tell a pause from a wait for a core.
		if !sliced || !strings.HasPrefix(warning, profile.OversubscribedWarning) {
			r.warn(warning)
		}
	}
	if sliced {
		r.warn("with -slice, the wall times and latencies of functions include the other runs' turns; CPU times do not")
	}
	if r.A.PlainCPUNS < leastCPU {
		r.warn("a run takes under 50ms of CPU, so starting the process weighs on the ratios; give the target more work")
	}
	steady := func(s experiment.Series) bool {
		return !slices.ContainsFunc(s, func(run *experiment.Run) bool { return run.Output != s[0].Output })
	}
	if steady(series[plainA]) && steady(series[plainB]) && series[plainA][0].Output != series[plainB][0].Output {
		r.warn("the two builds print different output, so they may not be doing the same work")
	}
}

// warn drops a message that differs from an earlier one only in its details.
func (r *Result) warn(message string) {
	gist, _, _ := strings.Cut(message, ":")
	if !slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.HasPrefix(w, gist) }) {
		r.Warnings = append(r.Warnings, message)
	}
}
