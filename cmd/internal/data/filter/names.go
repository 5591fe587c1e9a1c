package filter

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/base/pkgpattern"
	"latecc/cmd/internal/data/profile"
)

// NamePattern compiles a regular expression for function names. A name that was
// pasted from a table works too: (*T), [...] and an instance's shapes stand for themselves.
func NamePattern(text string) (*regexp.Regexp, error) {
	const placeholder = "\x00"
	var shapes string
	if open, end := strings.Index(text, "[go.shape."), strings.LastIndexByte(text, ']'); open >= 0 && end > open && !strings.HasSuffix(text[:open], `\`) {
		text, shapes = text[:open]+placeholder+text[end+1:], regexp.QuoteMeta(text[open:end+1])
	}
	text = regexp.MustCompile(`(^|[^\\])\(\*([^()]*)\)`).ReplaceAllString(text, `$1\(\*$2\)`)
	return regexp.Compile(strings.NewReplacer("[...]", `\[\.\.\.\]`, placeholder, shapes).Replace(text))
}

// PackagePattern compiles comma-separated import paths, in which ... stands for anything.
func PackagePattern(patterns string) (*regexp.Regexp, error) {
	var choices []string
	for pattern := range strings.SplitSeq(patterns, ",") {
		if pattern = strings.TrimSpace(pattern); pattern == "" || pattern == "." || strings.HasPrefix(pattern, "./") {
			return nil, fmt.Errorf("%q is no import path, such as main, net/http or example.org/app/... would be", pattern)
		}
		choices = append(choices, pkgpattern.Regexp(pattern))
	}
	return regexp.Compile(strings.Join(choices, "|"))
}

// FindFunction returns the function that a user means: by its whole name, its
// end, or a regular expression that only it matches.
func FindFunction(p *profile.Profile, name string) (*profile.Function, error) {
	if f := p.Function(name); f != nil {
		return f, nil
	}
	// Tracebacks, and other profilers, name each copy of a closure apart.
	for _, f := range p.Functions {
		if slices.Contains(f.Symbols, name) {
			return f, nil
		}
	}
	var all, byEnd, byPattern []string
	pattern, patternErr := NamePattern(name)
	for _, s := range p.Summaries() {
		all = append(all, s.Name)
		if strings.HasSuffix(s.Name, "."+name) || strings.HasSuffix(s.Name, "/"+name) {
			byEnd = append(byEnd, s.Name)
		} else if patternErr == nil && pattern.MatchString(s.Name) {
			byPattern = append(byPattern, s.Name)
		}
	}
	matches := byEnd
	if len(matches) == 0 {
		matches = byPattern
	}
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("no function %s ran in this recording%s", name, display.DidYouMean(name, all))
	case 1:
		return p.Function(matches[0]), nil
	}
	return nil, fmt.Errorf("%d functions match %s; name one, such as:\n  %s", len(matches), name, strings.Join(matches[:min(len(matches), 8)], "\n  "))
}

// NoMatch is the error for a pattern that matches no function of p.
func NoMatch(p *profile.Profile, pattern *regexp.Regexp) error {
	var names []string
	for _, s := range p.Summaries() {
		names = append(names, s.Name)
	}
	return fmt.Errorf("no function that ran matches %s%s", pattern, display.DidYouMean(pattern.String(), names))
}
