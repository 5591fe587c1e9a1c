//go:build !quadratic

package main

type set map[int]record

//go:noinline
func (s *set) add(r record) {
	if *s == nil {
		*s = set{}
	}
	if old, ok := (*s)[r.id]; !ok || !same(old, r) {
		(*s)[r.id] = r
	}
}

func size(s set) int { return len(s) }
