// Package conformance runs Go's own tests plain and under the latecc on PATH, in
// auto and full mode. It keeps each result, so a stopped run resumes.
package conformance

import (
	"io"
	"regexp"
	"time"
)

// Options say what to run and where its results go.
type Options struct {
	// Work keeps results and logs. If empty, a temporary folder stays only after a failure.
	Work string
	// Doc, unless empty, is a page that gets the counts of everything in Work.
	Doc string
	// Only matches the packages and programs to run.
	Only *regexp.Regexp
	// Blocks builds with -blocks.
	Blocks bool
	// Limit, unless 0, stops the run early.
	Limit time.Duration
	// Jobs is how many packages or programs run at once.
	Jobs int
	// RestartArgs make this executable call Run again with the same options, as
	// it must to enter a network namespace.
	RestartArgs    []string
	Stdout, Stderr io.Writer
}
