package filter

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/recording"
)

// A BenchmarkPattern has an expression for each level of a name, as go test -bench does.
// The empty one matches all.
type BenchmarkPattern []*regexp.Regexp

// ParseBenchmarkPattern splits text at its slashes.
func ParseBenchmarkPattern(text string) (pattern BenchmarkPattern, err error) {
	for level := range strings.SplitSeq(text, "/") {
		expression, err := regexp.Compile(level)
		if err != nil {
			return nil, err
		}
		pattern = append(pattern, expression)
	}
	return pattern, nil
}

func (p BenchmarkPattern) matches(name string) bool {
	levels := strings.Split(name, "/")
	for i, expression := range p {
		if i >= len(levels) || !expression.MatchString(levels[i]) {
			return false
		}
	}
	return true
}

// ErrNoBenchmark says that no recording has a benchmark's result.
var ErrNoBenchmark = errors.New("no benchmark ran to its end in this recording; record one with latecc run -bench, or go test -bench -toolexec=latecc")

// TimedParts returns a recording for each result of the benchmarks that match.
func (p BenchmarkPattern) TimedParts(recordings []*recording.Recording) (parts []*recording.Recording, err error) {
	var names []string
	for _, r := range recordings {
		for _, b := range r.Benchmarks {
			if names = append(names, b.Name); !p.matches(b.Name) {
				continue
			}
			part, err := b.TimedPart()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.Path, err)
			}
			parts = append(parts, part)
		}
	}
	switch {
	case len(names) == 0:
		return nil, ErrNoBenchmark
	case len(parts) == 0:
		return nil, fmt.Errorf("-bench matches none of the benchmarks that ran: %s", display.Clean(strings.Join(names[:min(len(names), 8)], ", ")))
	}
	return parts, nil
}
