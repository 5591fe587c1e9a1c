//go:build latecc

package runtime_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func TestFoldingKeepsEveryPlaceUnderATrueCaller(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	whole, gapped := 0, 0
	for range 300 {
		// A walk through a program in which each place has a few callers.
		places, stack := 1+random.IntN(1<<random.IntN(10)), []uintptr{1}
		calls := map[[2]uintptr]bool{}
		for range random.IntN(12_000) {
			callee := stack[len(stack)-1]
			caller := 1 + (callee*7+uintptr(random.IntN(3)))%uintptr(places)
			stack, calls[[2]uintptr{callee, caller}] = append(stack, caller), true
		}
		kept := runtime.LateccFoldDeep(stack)
		if kept[0] != stack[0] || kept[len(kept)-1] != stack[len(stack)-1] {
			t.Fatalf("a stack of %d frames lost an end: %v", len(stack), kept)
		}
		for i := 1; i < len(kept); i++ {
			if kept[i-1] != 0 && kept[i] != 0 && !calls[[2]uintptr{kept[i-1], kept[i]}] {
				t.Fatalf("%d does not call %d", kept[i], kept[i-1])
			}
		}
		if slices.Contains(kept, 0) {
			if gapped++; places <= 16 {
				t.Fatalf("a stack of %d places has a gap", places)
			}
			continue
		}
		whole++
		for _, pc := range stack {
			if !slices.Contains(kept, pc) {
				t.Fatalf("place %d is gone, and no gap says so", pc)
			}
		}
	}
	if whole < 100 || gapped == 0 {
		t.Errorf("%d stacks were whole and %d had a gap", whole, gapped)
	}
}
