package gate

import (
	"fmt"
	"slices"
	"strings"
)

// A Check is one way in which a gate can fail.
type Check int

// The checks. All but MoreCalls need block counters.
const (
	MoreInstructions Check = iota
	MoreRuntimeCalls
	MoreAllocations
	MoreWork
	Inlining
	MoreCalls
)

var checkNames = []string{"instructions", "runtime", "allocations", "work", "inlining", "calls"}

func (c Check) String() string { return checkNames[c] }

// MarshalText writes the name that -metric takes.
func (c Check) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a name.
func (c *Check) UnmarshalText(name []byte) error {
	if *c = Check(slices.Index(checkNames, string(name))); *c < 0 {
		return fmt.Errorf("choose from %s", CheckNames())
	}
	return nil
}

// CheckNames lists the checks for a message.
func CheckNames() string { return strings.Join(checkNames, ", ") }
