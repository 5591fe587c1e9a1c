package times

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A region is the running time of one timed function in one context. There can be millions.
type region struct {
	// Its Self is what the clock measured. time starts as that, and ends as the program's CPU.
	*recording.Call
	offCPU, time float64
	// context is its Caller, converted.
	context *profile.Stack
	// calibratedProbes is the cost of the slow paths that did not measure themselves.
	calibratedProbes float64
	// calls are those that no entry has yet.
	calls float64
	*hits
}

// hits are the samples that landed in a region.
type hits struct {
	samples []*recording.Sample
	// count is their number, and weight the CPU that they stand for.
	count, weight float64
}

// noHits is shared by most regions, and never written.
var noHits = &hits{}

func (reg *region) hit(s *recording.Sample) {
	if reg.hits == noHits {
		reg.hits = &hits{}
	}
	reg.samples, reg.count, reg.weight = append(reg.samples, s), reg.count+float64(s.Count), reg.weight+s.Amount
}

// A pool is all the regions of one function, or the time outside timed calls.
type pool struct {
	function *recording.Symbol
	regions  []*region
	// strays are samples whose region the recording does not have.
	strays []*recording.Sample
	// The weight of its samples in the slow paths, in the hooks, and elsewhere.
	slow, hooks, code                    float64
	offCPUInSlowPaths, samplesInNoRegion float64
	// least is what its calls would take at the very least. A tiny function runs
	// in the shadow of its probes, which would otherwise get all of its time.
	least float64
	// variance is that of all that has been taken out of its time.
	variance float64
}

func (p *pool) sampled() float64 { return p.code + p.slow + p.hooks }

func (p *pool) time() (time float64) {
	for _, reg := range p.regions {
		time += reg.time
	}
	return time
}

func (p *pool) offCPU() (time float64) {
	for _, reg := range p.regions {
		time += reg.offCPU
	}
	return time
}

func (p *pool) calibratedProbes() (time float64) {
	for _, reg := range p.regions {
		time += reg.calibratedProbes
	}
	return time
}

func (a *attribution) gatherRegions() {
	r := a.r
	outside := &region{Call: &recording.Call{Self: r.Outside, Probes: r.OutsideProbes}, time: r.Outside, hits: noHits}
	a.pools = []*pool{{regions: []*region{outside}}}
	poolOf := map[*recording.Symbol]*pool{nil: a.pools[0]}
	sampled := newSampledRegions(r.Samples, outside)

	callsOfSymbol := map[*recording.Symbol]int{}
	for i := range r.Calls {
		callsOfSymbol[r.Calls[i].Symbol]++
	}
	// Every stage goes through the regions by pool, so those of a pool lie together.
	stores := map[*pool][]region{}
	outermostCalls := 0.0
	for i := range r.Calls {
		call := &r.Calls[i]
		if call.Self == 0 {
			continue
		}
		p := poolOf[call.Symbol]
		if p == nil {
			p = &pool{function: call.Symbol, regions: make([]*region, 0, callsOfSymbol[call.Symbol])}
			a.pools, poolOf[call.Symbol], stores[p] = append(a.pools, p), p, make([]region, cap(p.regions))
		}
		reg := &stores[p][len(p.regions)]
		*reg = region{
			Call: call, context: a.Stack(call.Caller), time: call.Self, calls: a.callsOf(call), hits: noHits,
			calibratedProbes: float64(call.Timed)*r.Costs.TimedInside + float64(call.Children)*r.Costs.TimedAround,
		}
		p.least += float64(call.Timed) * r.Costs.Unprobed
		outermostCalls += float64(call.Timed) - float64(call.Children)
		p.regions = append(p.regions, reg)
		sampled.offer(call.Symbol, reg)
	}
	outside.calibratedProbes = max(outermostCalls, 0) * r.Costs.TimedAround

	for i := range r.Samples {
		if s := &r.Samples[i]; poolOf[s.Function] != nil && s.Amount+s.OffCPU > 0 {
			a.addToPool(poolOf[s.Function], s, sampled)
		}
	}
}

func (a *attribution) addToPool(p *pool, s *recording.Sample, sampled sampledRegions) {
	switch {
	case s.Kind == layout.SampleClockStep:
		p.variance += s.Variance
		return
	case s.Kind == layout.SampleHook:
		p.hooks += s.Amount
	// Where every call is timed, the inline probes and their stubs are part of that cost.
	case s.Kind == layout.SampleSlowProbe, s.Kind == layout.SampleFastProbe && a.r.Mode == layout.ModeFull:
		p.slow += s.Amount
	case s.Kind == layout.SampleCode, s.Kind == layout.SampleFastProbe:
		p.code += s.Amount
		if reg := sampled.of(s); reg != nil {
			reg.hit(s)
			a.Samples += s.Count
			return
		}
		p.strays = append(p.strays, s)
	default:
		return
	}
	a.Samples += s.Count
	p.offCPUInSlowPaths, p.samplesInNoRegion = p.offCPUInSlowPaths+s.OffCPU, p.samplesInNoRegion+float64(s.Count)
}

// callSites are a stack's few innermost call sites, to sort by.
type callSites [3]uint64

type keyedRegion struct {
	callers  callSites
	position int
	*region
}

// sortByCallers is stable.
func (a *attribution) sortByCallers(regions []*region) {
	a.sorting = slices.Grow(a.sorting[:0], len(regions))
	sorted := a.sorting[:len(regions)]
	for i, reg := range regions {
		sorted[i] = keyedRegion{innermostSites(reg.Caller), i, reg}
	}
	slices.SortFunc(sorted, func(a, b keyedRegion) int {
		for i := range a.callers {
			if a.callers[i] != b.callers[i] {
				return cmp.Compare(a.callers[i], b.callers[i])
			}
		}
		return a.position - b.position
	})
	for i := range sorted {
		regions[i] = sorted[i].region
	}
}

func innermostSites(s *recording.Stack) (sites callSites) {
	for i := 0; i < len(sites) && s != nil; i, s = i+1, s.Caller {
		if len(s.Frames) > 0 {
			sites[i] = uint64(s.Frames[0].Symbol.ID)<<32 | uint64(uint32(s.Frames[0].Line))
		}
	}
	return sites
}

type regionKey struct {
	function *recording.Symbol
	context  *recording.Stack
	labels   *recording.LabelSet
}

// sampledRegions finds a sample's region. It keeps only those that samples ask
// for, as they are few among all.
type sampledRegions struct {
	exact map[regionKey]*region
	// A sample has other labels than its call if they changed on the way.
	longest map[regionKey]*region
}

func newSampledRegions(samples []recording.Sample, outside *region) sampledRegions {
	found := sampledRegions{exact: map[regionKey]*region{}, longest: map[regionKey]*region{}}
	for i := range samples {
		found.longest[regionKey{function: samples[i].Function, context: samples[i].Caller}] = nil
	}
	found.longest[regionKey{}] = outside
	return found
}

func (found sampledRegions) offer(function *recording.Symbol, reg *region) {
	key := regionKey{function: function, context: reg.Caller}
	longest, wanted := found.longest[key]
	if !wanted {
		return
	}
	if longest == nil || longest.time < reg.time {
		found.longest[key] = reg
	}
	found.exact[regionKey{function, reg.Caller, reg.Labels}] = reg
}

// of returns nil if the recording has no region for s.
func (found sampledRegions) of(s *recording.Sample) *region {
	if reg := found.exact[regionKey{s.Function, s.Caller, s.Labels}]; reg != nil {
		return reg
	}
	return found.longest[regionKey{function: s.Function, context: s.Caller}]
}
