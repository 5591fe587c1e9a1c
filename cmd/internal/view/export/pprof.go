// Package export writes a profile for other tools.
package export

import (
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/words"
)

// Pprof writes the profile in pprof's format.
func Pprof(w io.Writer, p *profile.Profile) error { return ToPprof(p).Write(w) }

// ToPprof converts the profile. It needs no binary to be symbolized.
func ToPprof(p *profile.Profile) *pprof.Profile {
	c := newConverter(p)
	for _, t := range sampleTypes {
		if !t.InUse || p.Heap != nil {
			c.out.SampleType = append(c.out.SampleType, &pprof.ValueType{Type: t.Name, Unit: t.unit})
		}
	}
	c.out.DefaultSampleType = DefaultSampleType(p).Name
	for i := range p.Entries {
		e := &p.Entries[i]
		rest := e.Values
		rest.Calls = 0
		c.addSample(e, e.Stack.Frame, &rest, false)
		// Calls belong to no line.
		c.addSample(e, &profile.Frame{Function: e.Stack.Function, Inlined: e.Stack.Inlined}, &profile.Values{Calls: e.Calls}, false)
	}
	for _, e := range p.InUse().Entries {
		c.addSample(&e, e.Stack.Frame, &e.Values, true)
	}
	return c.out
}

// addSample adds some of an entry's values, with top in place of its innermost frame.
func (c *converter) addSample(e *profile.Entry, top *profile.Frame, values *profile.Values, inUse bool) {
	var rounded [len(sampleTypes)]int64
	for i, t := range sampleTypes {
		if value := t.of(values); value != 0 && t.InUse == inUse {
			owed := &c.owed[top.Function.ID][i]
			rounded[i] = max(int64(math.Round(*owed+value)), 0)
			*owed += value - float64(rounded[i])
		}
	}
	if slices.Max(rounded[:]) > 0 {
		c.addStack(top, e.Stack.Caller, e.Labels, slices.Clone(rounded[:len(c.out.SampleType)])...)
	}
}

func (c *converter) addStack(top *profile.Frame, caller *profile.Stack, labels *recording.LabelSet, values ...int64) *pprof.Sample {
	sample := &pprof.Sample{Value: values, Location: []*pprof.Location{c.location(top, caller)}}
	covered := top.Inlined
	for s := range caller.Frames() {
		if !covered {
			sample.Location = append(sample.Location, c.locationOf(s))
		}
		covered = s.Inlined
	}
	for _, label := range labels.List() {
		if sample.Label == nil {
			sample.Label = map[string][]string{}
		}
		sample.Label[plain(label.Key)] = []string{plain(label.Value)}
	}
	c.out.Sample = append(c.out.Sample, sample)
	return sample
}

type converter struct {
	out       *pprof.Profile
	functions map[functionKey]*pprof.Function
	byFrames  map[locationKey]*pprof.Location
	byStack   []*pprof.Location
	// Each function's values are rounded as a running sum, so that its totals stay right.
	owed [][len(sampleTypes)]float64
}

// A functionKey is a function's lines in one file. pprof's lines have no file of their own.
type functionKey struct {
	function *profile.Function
	file     string
}

// A locationKey is a frame, and the location that it was inlined into.
type locationKey struct {
	outer *pprof.Location
	functionKey
	line int
}

func newConverter(p *profile.Profile) *converter {
	first, comments := p.Processes[0], []string{words.OverheadLine(p)}
	for _, warning := range p.Warnings {
		comments = append(comments, plain(warning))
	}
	return &converter{
		out: &pprof.Profile{
			TimeNanos: first.Started.UnixNano(), DurationNanos: int64(p.Wall),
			PeriodType: &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}, Period: 1,
			Comments: comments,
			Mapping: []*pprof.Mapping{{
				ID: 1, File: plain(first.Executable), HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
			}},
		},
		functions: map[functionKey]*pprof.Function{},
		byFrames:  map[locationKey]*pprof.Location{},
		byStack:   make([]*pprof.Location, len(p.Stacks)),
		owed:      make([][len(sampleTypes)]float64, len(p.Functions)),
	}
}

func (c *converter) locationOf(s *profile.Stack) *pprof.Location {
	if c.byStack[s.ID] == nil {
		c.byStack[s.ID] = c.location(s.Frame, s.Caller)
	}
	return c.byStack[s.ID]
}

// location covers a frame and those that it was inlined into.
func (c *converter) location(s *profile.Frame, caller *profile.Stack) *pprof.Location {
	key := locationKey{functionKey: functionKey{s.Function, s.File}, line: s.Line}
	if s.Line == 0 {
		key.file, key.line = s.Function.File, s.Function.StartLine
	}
	if s.Inlined && caller != nil {
		key.outer = c.locationOf(caller)
	}
	location := c.byFrames[key]
	if location == nil {
		location = &pprof.Location{
			ID: uint64(len(c.out.Location) + 1), Mapping: c.out.Mapping[0],
			Line: []pprof.Line{{Function: c.function(key.functionKey), Line: int64(key.line)}},
		}
		if key.outer != nil {
			location.Line = append(location.Line, key.outer.Line...)
		}
		c.out.Location, c.byFrames[key] = append(c.out.Location, location), location
	}
	return location
}

func (c *converter) function(key functionKey) *pprof.Function {
	out := c.functions[key]
	if out == nil {
		out = &pprof.Function{ID: uint64(len(c.out.Function) + 1), Name: plain(key.function.Name), Filename: plain(key.file)}
		if key.file == key.function.File {
			out.StartLine = int64(key.function.StartLine)
		}
		c.out.Function, c.functions[key] = append(c.out.Function, out), out
	}
	return out
}

// plain makes a string valid UTF-8, as protocol buffers demand, and spells out control
// characters, which pprof would pass on to the terminal.
func plain(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, display.Steers) {
		return text
	}
	return display.Clean(text)
}
