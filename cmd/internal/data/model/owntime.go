package model

import (
	"cmp"
	"maps"
	"slices"

	"latecc/cmd/internal/data/profile"
)

// An OwnFrame is a stack's innermost frame of a main module, and the one that it called. Either may be nil.
type OwnFrame struct{ Own, Callee *profile.Function }

// OwnFrames has one for each stack, by ID.
func OwnFrames(p *profile.Profile) []OwnFrame {
	frames := make([]OwnFrame, len(p.Stacks))
	for id, s := range p.Stacks {
		if s.Function.Own {
			frames[id].Own = s.Function
		} else if s.Caller != nil {
			frames[id] = frames[s.Caller.ID]
			frames[id].Callee = cmp.Or(frames[id].Callee, s.Function)
		}
	}
	return frames
}

// A Measure is what OwnFunctions sums.
type Measure struct {
	Of    func(profile.Values) float64
	Error func(profile.Errors) float64
}

// The measures.
var (
	ByCPU   = Measure{func(v profile.Values) float64 { return v.CPU }, func(e profile.Errors) float64 { return e.CPU }}
	ByBytes = Measure{func(v profile.Values) float64 { return v.AllocatedBytes }, func(e profile.Errors) float64 { return e.Bytes }}
)

// An OwnFunction is one of the user's own, with all other code that it calls.
type OwnFunction struct {
	*profile.Function
	Amount, Error float64
	// Largest is the callee with the most of that, or the function itself.
	Largest       *profile.Function
	LargestAmount float64
}

// OwnFunctions returns them from the largest down, and the amount of their own instructions.
func OwnFunctions(p *profile.Profile, by Measure) (functions []OwnFunction, self float64) {
	type sum struct {
		profile.Values
		variances profile.Variances
		parts     map[*profile.Function]float64
	}
	frames, sums := OwnFrames(p), map[*profile.Function]*sum{}
	sumOf := func(f *profile.Function) *sum {
		if sums[f] == nil {
			sums[f] = &sum{parts: map[*profile.Function]float64{f: 0}}
		}
		return sums[f]
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		frame := frames[e.Stack.ID]
		if by.Of(e.Values) <= 0 || frame.Own == nil {
			continue
		}
		own, _ := e.Stack.OwnCall()
		s, variances := sumOf(frame.Own), e.Variances(int(e.Stack.Depth-own.Depth))
		s.Add(e.Values)
		s.variances.Add(variances)
		// What samples give to an untimed function, they take from the timed one around it.
		if stratum := e.Evidence.Stratum; stratum != nil && stratum.Owner != nil && stratum.Owner != frame.Own && stratum.Owner.Own {
			sumOf(stratum.Owner).variances.Add(variances)
		}
		s.parts[cmp.Or(frame.Callee, frame.Own)] += by.Of(e.Values)
	}
	for f, s := range sums {
		largest := slices.MaxFunc(slices.Collect(maps.Keys(s.parts)), func(a, b *profile.Function) int { return cmp.Or(cmp.Compare(s.parts[a], s.parts[b]), b.ID-a.ID) })
		functions, self = append(functions, OwnFunction{f, by.Of(s.Values), by.Error(s.variances.Errors(s.Values)), largest, s.parts[largest]}), self+s.parts[f]
	}
	slices.SortFunc(functions, func(a, b OwnFunction) int {
		return cmp.Or(cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.Name, b.Name))
	})
	return functions, self
}

// An OwnRow is an OwnFunction, in ns of CPU or in bytes.
type OwnRow struct {
	Name          string `json:"function"`
	Amount        int64  `json:"amount"`
	Error         int64  `json:"error"`
	Largest       string `json:"largest"`
	LargestAmount int64  `json:"largest_amount"`
}

// Own has the user's functions, from the largest down, each with the library and runtime code that it calls.
type Own struct {
	CPU   []OwnRow `json:"cpu_ns"`
	Bytes []OwnRow `json:"alloc_bytes"`
}

// NewOwn has null for what the profile does not know.
func NewOwn(p *profile.Profile) (own Own) {
	rows := func(by Measure) []OwnRow {
		all, _ := OwnFunctions(p, by)
		rows := make([]OwnRow, len(all))
		for i, f := range all {
			rows[i] = OwnRow{f.Name, Round(f.Amount), Round(f.Error), f.Largest.Name, Round(f.LargestAmount)}
		}
		return rows
	}
	if p.Timed {
		own.CPU = rows(ByCPU)
	}
	if p.Timed && !p.AllocationsUnknown {
		own.Bytes = rows(ByBytes)
	}
	return own
}
