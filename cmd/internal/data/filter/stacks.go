// Package filter chooses the part of a profile, and the functions, that a user asks for.
package filter

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// Stacks keeps a part of a profile, chosen by stack and by pprof label, as pprof's
// flags of the same names do. The zero value keeps everything.
type Stacks struct {
	Focus, Ignore       *regexp.Regexp
	TagFocus, TagIgnore []Tag
}

// A Tag matches pprof labels.
type Tag struct {
	key   string // empty for any
	value *regexp.Regexp
}

// ParseTag reads [key=]regexp.
func ParseTag(text string) (Tag, error) {
	key, value, keyed := strings.Cut(text, "=")
	if !keyed {
		key, value = "", text
	}
	pattern, err := regexp.Compile(value)
	return Tag{key, pattern}, err
}

func (t Tag) matches(labels []recording.Label) bool {
	return slices.ContainsFunc(labels, func(l recording.Label) bool {
		if t.key == "" {
			return t.value.MatchString(l.Value) || t.value.MatchString(l.Key+":"+l.Value)
		}
		return l.Key == t.key && t.value.MatchString(l.Value)
	})
}

// IsSet reports whether the filter may drop anything.
func (f *Stacks) IsSet() bool {
	return f.Focus != nil || f.Ignore != nil || len(f.TagFocus)+len(f.TagIgnore) > 0
}

// Apply returns the part of p that the filter keeps. It is an error if that is nothing.
func (f *Stacks) Apply(p *profile.Profile) (*profile.Profile, error) {
	if !f.IsSet() {
		return p, nil
	}
	if !p.Timed {
		return nil, errors.New("calls were only counted, so there are no stacks or labels to filter by; run with LATECC_MODE=auto")
	}
	for _, tag := range slices.Concat(f.TagFocus, f.TagIgnore) {
		if slices.Contains(p.WideKeys, tag.key) {
			return nil, fmt.Errorf("%s; filter by another label", profile.WideKeysText([]string{tag.key}))
		}
	}
	focused, ignored := stacksWith(p, f.Focus), stacksWith(p, f.Ignore)
	var keepsLabels func(*recording.LabelSet) bool
	if len(f.TagFocus)+len(f.TagIgnore) > 0 {
		keepsLabels = f.keepsLabels
	}
	part := p.Filter(func(s *profile.Stack) bool { return (f.Focus == nil || focused[s.ID]) && !ignored[s.ID] }, keepsLabels)
	switch {
	case len(part.Entries) > 0:
		return part, nil
	case f.Focus != nil && !slices.Contains(focused, true):
		return nil, NoMatch(p, f.Focus)
	case len(f.TagFocus) > 0:
		return nil, fmt.Errorf("the filters keep nothing; %s", describeLabels(p))
	}
	return nil, errors.New("the filters keep nothing")
}

func (f *Stacks) keepsLabels(set *recording.LabelSet) bool {
	return !slices.ContainsFunc(f.TagFocus, func(t Tag) bool { return !t.matches(set.List()) }) &&
		!slices.ContainsFunc(f.TagIgnore, func(t Tag) bool { return t.matches(set.List()) })
}

// stacksWith says, by stack ID, whether any frame's function matches.
func stacksWith(p *profile.Profile, pattern *regexp.Regexp) []bool {
	found := make([]bool, len(p.Stacks))
	if pattern == nil {
		return found
	}
	matches := make([]bool, len(p.Functions))
	for id, f := range p.Functions {
		matches[id] = pattern.MatchString(f.Name)
	}
	for id, s := range p.Stacks {
		found[id] = matches[s.Function.ID] || s.Caller != nil && found[s.Caller.ID]
	}
	return found
}

func describeLabels(p *profile.Profile) string {
	seen := map[string]bool{}
	for i := range p.Entries {
		for _, l := range p.Entries[i].Labels.List() {
			seen[l.Key+"="+l.Value] = true
		}
	}
	if len(seen) == 0 {
		return "this recording has no labels, which a program sets with pprof.Do"
	}
	labels := slices.Sorted(maps.Keys(seen))
	if len(labels) > 10 {
		labels = append(labels[:10], "… (-labels lists them)")
	}
	return "this recording's labels are " + strings.Join(labels, ", ")
}
