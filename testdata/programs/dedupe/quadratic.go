//go:build quadratic

package main

type set []record

//go:noinline
func (s *set) add(r record) {
	for _, old := range *s {
		if same(old, r) {
			return
		}
	}
	*s = append(*s, r)
}

//go:noinline
func size(s set) int { return len(s) }
