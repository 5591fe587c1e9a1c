// Package latecc carries the sources that are compiled into the user's Go
// toolchain. The command itself is in cmd/latecc.
package latecc

import "embed"

// Sources holds pass/, which joins the Go compiler, and runtime/, which joins
// package runtime.
//
//go:embed pass/*.go pass/obj/*.go pass/ssa/*.go pass/dump/dump.go runtime
//go:embed pass/blockmap/blockmap.go pass/blockmap/encoding.go pass/blockmap/tree.go
var Sources embed.FS
