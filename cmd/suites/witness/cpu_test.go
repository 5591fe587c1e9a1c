//go:build linux

package witness

import (
	"cmp"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/suites/testbed"
)

// CPU is compared in shares of the program's own, since latecc takes out what its probes cost.

// unseenByPprof is the flag that leaves out the one thread for which runtime/pprof has no timer.
const unseenByPprof = "-ignore=^" + sysmon + "$"

const sysmon = "runtime.sysmon"

// leastShare leaves out what is small on both sides, which would only widen the other intervals.
const leastShare = 0.02

// A cpuProfile is runtime/pprof's samples, less those in latecc's runtime and any that stray to sysmon.
type cpuProfile struct {
	samples []*pprof.Sample
	count   float64
	// period is the CPU that a sample stands for, in ns.
	period float64
}

func readCPU(t *testing.T, w testimony) cpuProfile {
	data, err := os.ReadFile(w.profile)
	check(t, err)
	parsed, err := pprof.ParseData(data)
	check(t, err)
	all := cpuProfile{samples: parsed.Sample, period: float64(parsed.Period)}
	return all.without(func(f *pprof.Function) bool { return f.Name == sysmon || strings.HasPrefix(f.Name, "runtime.latecc") })
}

// markWorker runs in bursts shorter than the kernel's tick where the heap is small. runtime/pprof
// sees as little as two thirds of what the thread's clock measures there, and gives the rest to others.
const markWorker = "runtime.gcBgMarkWorker"

func isMarkWorker(f *pprof.Function) bool { return f.Name == markWorker }

// without leaves out the samples that have such a function.
func (p cpuProfile) without(matches func(*pprof.Function) bool) cpuProfile {
	rest := cpuProfile{period: p.period}
	for _, sample := range p.samples {
		if !slices.ContainsFunc(functionsOf(sample), matches) {
			rest.samples, rest.count = append(rest.samples, sample), rest.count+float64(sample.Value[0])
		}
	}
	return rest
}

// markingCPU holds the CPU of markWorker between what runtime/pprof saw of it, and the time that it ran by the trace.
func markingCPU(r *testbed.Report, p cpuProfile, tr trace) figure {
	samples, period := p.count-p.without(isMarkWorker).count, p.period/1e6
	f := figure{name: markWorker, unit: " ms", low: samples * period, high: milliseconds(tr.Marking), variance: max(samples, 1) * square(period)}
	if worker := r.Find(markWorker); worker != nil && worker.TotalNS != nil {
		f.ours, f.variance = float64(*worker.TotalNS)/1e6, f.variance+square(float64(*worker.TotalErrorNS)/1e6/z95)
	}
	return f
}

func functionsOf(sample *pprof.Sample) (functions []*pprof.Function) {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			functions = append(functions, line.Function)
		}
	}
	return functions
}

// sharesBy returns the share of the samples that have each key.
func (p cpuProfile) sharesBy(keysOf func(*pprof.Sample) []string) map[string]float64 {
	shares := map[string]float64{}
	for _, sample := range p.samples {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keysOf(sample)))) {
			shares[key] += float64(sample.Value[0]) / p.count
		}
	}
	return shares
}

// shareVariance is that of a share of n samples. It takes the less favourable of two estimates of the share.
func shareVariance(a, b, n float64) float64 { return max(a*(1-a), b*(1-b), 1/n) / n }

func programCPU(r *testbed.Report) (ns float64) {
	for _, f := range r.Functions {
		if f.SelfNS != nil {
			ns += float64(*f.SelfNS)
		}
	}
	return ns
}

// namer returns what latecc calls a function of runtime/pprof's. They name closures and
// generic instances differently, and those are found by their first lines.
func namer(r *testbed.Report) func(*pprof.Function) string {
	type place struct {
		file string
		line int
	}
	listed, byPlace := map[string]bool{}, map[place]string{}
	for _, f := range r.Functions {
		listed[f.Name], byPlace[place{f.File, f.Line}] = true, f.Name
	}
	return func(f *pprof.Function) string {
		if listed[f.Name] {
			return f.Name
		}
		return cmp.Or(byPlace[place{f.Filename, int(f.StartLine)}], f.Name)
	}
}

// cpuByFunction compares each function's CPU with its callees. An inlined function counts only in its caller:
// runtime/pprof blames the instruction after a stall, which is often another inlined function's.
func cpuByFunction(r *testbed.Report, p cpuProfile) (figures []figure) {
	// compiled has every function, and says whether both sides saw only its compiled copy.
	nameOf, compiled, whole := namer(r), map[string]bool{}, programCPU(r)
	note := func(name string, inlined bool) {
		soFar, seen := compiled[name]
		compiled[name] = !inlined && (soFar || !seen)
	}
	theirs := p.sharesBy(func(sample *pprof.Sample) (names []string) {
		for _, location := range sample.Location {
			for i, line := range location.Line {
				name := nameOf(line.Function)
				note(name, i < len(location.Line)-1)
				names = append(names, name)
			}
		}
		return names
	})
	// runtime/pprof keeps only so many frames, and any function may be among the rest.
	const deepest = 64
	var cut float64
	for _, sample := range p.samples {
		if len(functionsOf(sample)) >= deepest {
			cut += float64(sample.Value[0]) / p.count
		}
	}
	ours, variances := map[string]float64{}, map[string]float64{}
	for _, f := range r.Functions {
		if f.TotalNS != nil {
			note(f.Name, f.Inlined != profile.NeverInlined)
			ours[f.Name], variances[f.Name] = float64(*f.TotalNS)/whole, square(float64(*f.TotalErrorNS)/whole/z95)
		}
	}
	for name, onlyCompiled := range compiled {
		if onlyCompiled && max(ours[name], theirs[name]) >= leastShare && !slices.Contains(scaffolding, name) {
			figures = append(figures, inPercent(name, ours[name], theirs[name], cut, variances[name]+shareVariance(ours[name], theirs[name], p.count)))
		}
	}
	slices.SortFunc(figures, func(a, b figure) int { return cmp.Or(cmp.Compare(b.low, a.low), cmp.Compare(a.name, b.name)) })
	return figures
}

// scaffolding are frames that profilers may show or leave out. Their callers and callees are compared.
var scaffolding = []string{
	// These start a goroutine, change stacks or preempt.
	"runtime.goexit", "runtime.systemstack", "runtime.mcall", "runtime.morestack", "runtime.mstart", "runtime.asyncPreempt",
	// latecc gives a system call to the function that told the scheduler of it.
	"syscall.RawSyscall6", "internal/runtime/syscall/linux.Syscall6",
}

// cpuByLabel compares the CPU of each value of a label.
func cpuByLabel(r *testbed.Report, p cpuProfile, key string) (figures []figure) {
	theirs, ours := p.sharesBy(func(sample *pprof.Sample) []string { return sample.Label[key] }), map[string]float64{}
	for _, label := range r.Labels {
		if value, found := strings.CutPrefix(label.Name, key+"="); found && label.TotalNS != nil {
			ours[value] = float64(*label.TotalNS) / programCPU(r)
		}
	}
	values := slices.AppendSeq(slices.Collect(maps.Keys(theirs)), maps.Keys(ours))
	slices.Sort(values)
	for _, value := range slices.Compact(values) {
		// A label's row has no error. It is allowed that of a sampler at runtime/pprof's rate.
		variance := shareVariance(ours[value], theirs[value], p.count) + shareVariance(ours[value], theirs[value], math.Ceil(programCPU(r)/p.period))
		figures = append(figures, inPercent(key+"="+value, ours[value], theirs[value], 0, variance))
	}
	return figures
}

func inPercent(name string, ours, theirs, unseen, variance float64) figure {
	return figure{name: name, unit: "%", ours: 100 * ours, low: 100 * theirs, high: 100 * (theirs + unseen), variance: square(100) * variance}
}
