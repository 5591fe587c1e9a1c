//go:build !unix

package store

import "os"

// isHeld is false, as no instrumented program runs on this system.
func isHeld(*os.File) bool { return false }
