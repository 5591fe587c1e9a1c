//go:build latecc

package main

import (
	"cmd/compile/internal/ssa"
	"slices"
)

// A loop is guessed to go round so often, and an unlikely branch to be taken once in as many times.
const usualRounds = 8

// guessFrequencies returns how often each block may run in one call, by ID. A bad guess only costs time.
func guessFrequencies(f *ssa.Func) []float64 {
	frequency, done := make([]float64, f.NumBlocks()), make([]bool, f.NumBlocks())
	frequency[f.Entry.ID] = 1
	for _, b := range slices.Backward(f.Postorder()) {
		if slices.ContainsFunc(b.Preds, func(e ssa.Edge) bool { return !done[e.Block().ID] }) {
			frequency[b.ID] *= usualRounds
		}
		done[b.ID] = true
		odds, total := make([]float64, len(b.Succs)), 0.0
		for i, e := range b.Succs {
			switch {
			case e.Block().Kind == ssa.BlockExit || b.Kind == ssa.BlockDefer && i == 1:
				odds[i] = 1e-6
			case b.Likely == ssa.BranchLikely && i == 0 || b.Likely == ssa.BranchUnlikely && i == 1:
				odds[i] = usualRounds - 1
			default:
				odds[i] = 1
			}
			total += odds[i]
		}
		for i, e := range b.Succs {
			if !done[e.Block().ID] {
				// Rounded apart, since a fused multiply-add would make builds differ between hosts.
				frequency[e.Block().ID] += float64(frequency[b.ID] * (odds[i] / total))
			}
		}
	}
	return frequency
}
