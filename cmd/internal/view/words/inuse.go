package words

import (
	"fmt"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/inuse"
)

// HeapFacts are the sentences above the rows: how much is in use, and how old that figure is.
func HeapFacts(h *inuse.Heap) []string {
	bytes := func(n int64) string { return display.Bytes(float64(n)) }
	inUse := fmt.Sprintf("%s ±%s in use", bytes(h.Bytes), bytes(h.ErrorBytes))
	var facts []string
	if h.AgeNS == nil {
		facts = append(facts, inUse+", garbage included: no garbage collection has finished.")
	} else {
		facts = append(facts,
			fmt.Sprintf("%s as of garbage collection %s, %s before the last sign of life.", inUse, display.Count(float64(h.Collections)), display.Duration(float64(*h.AgeNS))),
			fmt.Sprintf("The collector counted %s in all. %s was allocated since, and may be garbage.", bytes(*h.MarkedBytes), bytes(h.RecentBytes)))
	}
	if h.GrowthBytes != nil {
		facts = append(facts, fmt.Sprintf("That is a change of %s ±%s%s.", Signed(display.Bytes, *h.GrowthBytes), bytes(*h.GrowthErrorBytes), inTheLast(h.GrowthOverNS)))
	}
	if h.StackBytes != nil {
		stacks := "Goroutines' stacks have " + bytes(*h.StackBytes) + " more"
		if h.LargestStacks != "" && *h.StackBytes > h.Bytes/10 {
			stacks += ", mostly those in " + h.LargestStacks
		}
		facts = append(facts, fmt.Sprintf("%s. With garbage and its own needs, Go has taken %s.", stacks, bytes(*h.GoBytes)))
	}
	if h.ResidentBytes != nil {
		resident := fmt.Sprintf("%s is resident, of which %s is in mapped files", bytes(*h.ResidentBytes), bytes(*h.FileBytes))
		if *h.OtherBytes > *h.ResidentBytes/10 {
			resident += ", and at least " + bytes(*h.OtherBytes) + " is C's, mapped by the program, or latecc's"
		}
		facts = append(facts, resident+".")
	}
	return facts
}

func inTheLast(ns *int64) string {
	if ns == nil {
		return ""
	}
	return " in the last " + duration(*ns)
}

// Signed writes a change with its sign.
func Signed(format func(float64) string, change int64) string {
	if change > 0 {
		return "+" + format(float64(change))
	}
	return format(float64(change))
}

// Stale says so if both sides are of the same collection, and is otherwise empty.
func Stale(c inuse.Comparison) string {
	if !c.SameCollection() {
		return ""
	}
	return "No garbage collection finished in between, so no change can show; -gc has the process run one."
}

// CensusFacts are the sentences above the groups.
func CensusFacts(c inuse.Census) []string {
	count := display.Count(float64(c.Count)) + " goroutines"
	if c.Count == 1 {
		count = "1 goroutine"
	}
	const aWhile = 1e9
	if c.AgeNS > aWhile {
		count += fmt.Sprintf(", as of %s before the last sign of life", display.Duration(float64(c.AgeNS)))
	}
	if c.Growth != nil {
		count += ", a change of " + Signed(display.Count, int64(*c.Growth)) + inTheLast(c.GrowthOverNS)
	}
	if c.Exact {
		return []string{count + "."}
	}
	return []string{"About " + count + ".", "The process was killed, or could not be asked for a list. Goroutines that had not started are missing, as are the stacks and creators of the newest."}
}
