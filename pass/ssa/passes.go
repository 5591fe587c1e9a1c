//go:build latecc

// This file joins cmd/compile/internal/ssa, for the sake of its unexported tables.
package ssa

// LateccWatchPasses has each pass run by watch, which must not change the function.
func LateccWatchPasses(watch func(f *Func, name string, run func(*Func))) {
	for i := range passes {
		name, run := passes[i].name, passes[i].fn
		passes[i].fn = func(f *Func) { watch(f, name, run) }
	}
}

// LateccForgetOrder drops the cached postorder and dominators, which a plain build would not have yet.
func (f *Func) LateccForgetOrder() { f.invalidateCFG() }

// LateccChecksNil reports whether the operation is a nil check, lowered or not.
func (o Op) LateccChecksNil() bool { return opcodeTable[o].nilCheck }
