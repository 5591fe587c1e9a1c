package profile

import (
	"slices"
	"strings"
)

// CarriesOutWaits reports whether a function waits, or ends a wait, only because its caller asked.
func (f *Function) CarriesOutWaits() bool {
	pkg := f.Package()
	return slices.Contains([]string{"", "runtime", "sync", "sync/atomic", "time"}, pkg) || strings.HasPrefix(pkg, "internal/")
}

// Owner returns the innermost frame that does not merely carry out a wait. A goroutine of
// the runtime has none, and gets its outermost.
func (s *Stack) Owner() *Stack {
	for s.Caller != nil && s.Function.CarriesOutWaits() {
		s = s.Caller
	}
	return s
}

// InOwnCode returns the innermost frame of the main module, or else the Owner.
func (s *Stack) InOwnCode() *Stack {
	for at := range s.Frames() {
		if at.Function.Own {
			return at
		}
	}
	return s.Owner()
}
