//go:build !amd64

package main

// Only amd64 keeps return addresses where assembly can hide them.
var pushes, aligns, borrowsFramePointer = spin, spin, spin
