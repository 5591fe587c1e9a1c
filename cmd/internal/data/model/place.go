package model

import (
	"fmt"

	"latecc/cmd/internal/data/profile"
)

// A Place is a line of a function.
type Place struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.Function
	}
	return fmt.Sprintf("%s at %s:%d", p.Function, p.File, p.Line)
}

// PlaceOf returns a stack's innermost line.
func PlaceOf(s *profile.Stack) Place { return Place{s.Function.Name, s.File, s.Line} }

// Places returns a stack's lines, innermost first.
func Places(stack *profile.Stack) []Place {
	all := []Place{}
	for s := range stack.Frames() {
		all = append(all, PlaceOf(s))
	}
	return all
}

// A Site is the user's line at which something happened. Without one on the stack, it is the innermost that does not merely carry out a wait.
type Site struct {
	Place
	// In is the library's function that the line called, if it happened in there.
	In string `json:"in,omitzero"`
}

// SiteOf returns that of a wait.
func SiteOf(s *profile.Stack) Site {
	own, callee := s.OwnCall()
	if callee == nil || own == s.Owner() {
		return Site{Place: PlaceOf(s.Owner())}
	}
	return Site{PlaceOf(own), callee.Function.Name}
}
