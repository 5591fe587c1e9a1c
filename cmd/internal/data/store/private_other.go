//go:build !unix

package store

import "io/fs"

// isOwn is false, as no instrumented program runs on this system.
func isOwn(fs.FileInfo) bool { return false }
