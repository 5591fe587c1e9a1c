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
