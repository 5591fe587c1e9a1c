package graft

import "path/filepath"

// timerDeclarations let package testing's hooks call runtime/benchmarks.
const timerDeclarations = `package testing

import _ "unsafe"

//go:linkname lateccRoundBegins runtime.lateccRoundBegins
//go:noescape
func lateccRoundBegins(n *int, name string)

//go:linkname lateccTimerResets runtime.lateccTimerResets
//go:noescape
func lateccTimerResets(n *int)

//go:linkname lateccTimerSwitches runtime.lateccTimerSwitches
//go:noescape
func lateccTimerSwitches(n *int, on bool)

//go:linkname lateccBenchmarkEnds runtime.lateccBenchmarkEnds
//go:noescape
func lateccBenchmarkEnds(n *int, name, pkg string, nanoseconds int64, objects, bytes uint64)
`

// Package is Runtime for either package that has hooks: runtime or testing.
func Package(pkg string, stock []string, dir, arch string) ([]File, error) {
	if pkg == "runtime" {
		return Runtime(stock, dir, arch)
	}
	files, err := withHooks(pkg, stock)
	return append(files, File{Path: filepath.Join(dir, "latecc_timer.go"), Source: []byte(timerDeclarations)}), err
}
