package model

import "latecc/cmd/internal/data/profile"

// A Peek is one function with its callers and callees.
type Peek struct {
	Function string           `json:"function"`
	Callers  []Neighbour      `json:"callers"`
	Callees  []Neighbour      `json:"callees"`
	Summary  *profile.Summary `json:"-"`
}

// Peeks is Neighbours for many functions.
func Peeks(p *profile.Profile, summaries []profile.Summary, by Clock) []Peek {
	edges, peeks := heaviestEdges(p, by), make([]Peek, len(summaries))
	for i := range summaries {
		s := &summaries[i]
		callers, callees := neighboursAmong(p, edges, s.Function)
		peeks[i] = Peek{s.Name, callers, callees, s}
	}
	return peeks
}
