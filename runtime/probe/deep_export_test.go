//go:build latecc

package runtime

// LateccFoldDeep returns what is kept of a stack.
func LateccFoldDeep(pcs []uintptr) (kept []uintptr) {
	s := new(lateccStack)
	for i := 0; i < len(pcs) && s.push(lateccPC(pcs[i])); i++ {
	}
	s.finish()
	for _, pc := range s.frames() {
		kept = append(kept, uintptr(pc))
	}
	return kept
}
