//go:build latecc

package runtime

// LateccFoldDeep returns what is kept of a stack, and whether it was cut.
func LateccFoldDeep(pcs []uintptr) (kept []uintptr, cut bool) {
	s := new(lateccStack)
	for i := 0; i < len(pcs) && s.push(pcs[i]); i++ {
	}
	s.finish()
	return s.pcs[:s.depth], s.cut
}
