package profile

import (
	"cmp"
	"slices"
	"strings"
)

// CarriesOutWaits reports whether a function waits, ends a wait or starts a goroutine only because its caller asked.
func (f *Function) CarriesOutWaits() bool {
	pkg := f.Package()
	return slices.Contains([]string{"", "runtime", "sync", "sync/atomic", "time", "iter"}, pkg) || strings.HasPrefix(pkg, "internal/") || strings.Contains(pkg, "golang.org/x/sync/")
}

// Owner returns the innermost frame that does not merely carry out a wait. A goroutine of
// the runtime has none, and gets its outermost.
func (s *Stack) Owner() *Stack {
	for s.Caller != nil && s.Function.CarriesOutWaits() {
		s = s.Caller
	}
	return s
}

// OwnCall returns the innermost frame of the user's own code, and the one that it called. Either may be nil.
func (s *Stack) OwnCall() (own, callee *Stack) {
	for at := range s.Frames() {
		if at.Function.Own {
			return at, callee
		}
		callee = at
	}
	return nil, nil
}

// InOwnCode returns the innermost frame of the user's own code, or else the Owner.
func (s *Stack) InOwnCode() *Stack {
	own, _ := s.OwnCall()
	return cmp.Or(own, s.Owner())
}
