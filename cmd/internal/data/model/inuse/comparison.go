package inuse

import (
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// A Comparison is the resources to show, and those that they have grown from, if any.
type Comparison struct {
	After, Before *profile.Resources
	// SameProcess says that both have the same samples of what lasted from one to the other.
	SameProcess bool
	// trend says that Before is a whole run's baseline, which nobody asked about. What is gone then gets no row.
	trend bool
}

// ResourcesOf returns p's resources, against those at its start if it is a window, or else its baseline.
func ResourcesOf(p *profile.Profile) Comparison {
	if p.Earlier == nil {
		return Comparison{After: &p.Resources, Before: p.Baseline, trend: true}
	}
	return Comparison{After: &p.Resources, Before: p.Earlier, SameProcess: true}
}

// growthOver is the time since a whole run's baseline, and nil in any other comparison.
func (c Comparison) growthOver() *int64 {
	if !c.trend || c.Before == nil {
		return nil
	}
	return new(model.Round(c.After.BaselineAge))
}

// SameCollection reports whether both sides are of one collection, so that no change can show.
func (c Comparison) SameCollection() bool {
	if c.Before == nil || !c.SameProcess || c.Before.Heap == nil || c.After.Heap == nil {
		return false
	}
	return !c.After.Heap.Uncollected && c.Before.Heap.Collections == c.After.Heap.Collections
}
