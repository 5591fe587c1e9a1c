package filter

import (
	"errors"
	"regexp"

	"latecc/cmd/internal/data/profile"
)

// Frames changes what the stacks of a profile are made of, as pprof's flags of the same
// names do. Its patterns match a frame's function or file. The zero value changes nothing.
type Frames struct {
	Hide, Show *regexp.Regexp
	Lines      bool
}

// Hides reports whether any frames are to be left out.
func (f Frames) Hides() bool { return f.Hide != nil || f.Show != nil }

// Apply returns p with its new stacks. It is an error if none is left.
func (f Frames) Apply(p *profile.Profile) (*profile.Profile, error) {
	if f != (Frames{}) && !p.Timed {
		return nil, errors.New("calls were only counted, so there are no stacks or lines; run with LATECC_MODE=auto, or choose rows with -filter")
	}
	if f.Hides() {
		matches := func(pattern *regexp.Regexp, frame *profile.Frame) bool {
			return pattern.MatchString(frame.Function.Name) || pattern.MatchString(frame.File)
		}
		shown := p.Hide(func(frame *profile.Frame) bool {
			return f.Hide != nil && matches(f.Hide, frame) || f.Show != nil && !matches(f.Show, frame)
		})
		switch {
		case len(shown.Entries) > 0:
			p = shown
		case f.Hide == nil:
			return nil, NoMatch(p, f.Show)
		default:
			return nil, errors.New("every frame is hidden")
		}
	}
	if f.Lines {
		p = p.ByLine()
	}
	return p, nil
}
