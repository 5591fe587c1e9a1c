package target

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A toolRule is one -gcflags or -ldflags. An empty pattern means the packages
// on the command line.
type toolRule struct{ pattern, flags string }

// AddToolFlags returns build flags that give the matching packages extra
// compiler ("gcflags") or linker ("ldflags") flags on top of the target's own.
// The go command obeys only the last flag that matches a package.
func (t *Target) AddToolFlags(ctx context.Context, name string, patterns []string, extra string) ([]string, error) {
	rules, err := t.toolRules(ctx, name)
	if err != nil {
		return nil, err
	}
	var flags []string
	add := func(own string, patterns ...string) {
		for _, pattern := range patterns {
			if pattern != "" {
				pattern += "="
			}
			flags = append(flags, "-"+name+"="+pattern+strings.TrimSpace(own+" "+extra))
		}
	}
	add("", patterns...)
	for _, rule := range rules {
		switch {
		case rule.pattern == "all":
			add(rule.flags, patterns...)
		case slices.Contains(patterns, "all"):
			add(rule.flags, rule.pattern)
		default:
			shared, err := t.matchingBoth(ctx, rule, patterns)
			if err != nil {
				return nil, err
			}
			add(rule.flags, shared...)
		}
	}
	return flags, nil
}

func (t *Target) toolRules(ctx context.Context, name string) (rules []toolRule, err error) {
	inherited, err := exec.CommandContext(ctx, "go", "env", "GOFLAGS").Output()
	if err != nil {
		return nil, fmt.Errorf("latecc needs the go command: %w", err)
	}
	inheritedFlags, err := SplitFlags(string(inherited))
	if err != nil {
		return nil, fmt.Errorf("in GOFLAGS: %w", err)
	}
	for _, flag := range slices.Concat(inheritedFlags, t.BuildFlags) {
		value, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), name+"=")
		if !ok {
			continue
		}
		rule := toolRule{flags: strings.TrimSpace(value)}
		if !strings.HasPrefix(rule.flags, "-") {
			rule.pattern, rule.flags, _ = strings.Cut(rule.flags, "=")
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func (t *Target) matchingBoth(ctx context.Context, rule toolRule, patterns []string) ([]string, error) {
	ruled := []string{rule.pattern}
	if rule.pattern == "" {
		ruled = t.Sources
	}
	first, err := t.ImportPaths(ctx, ruled)
	if err != nil {
		return nil, err
	}
	second, err := t.ImportPaths(ctx, patterns)
	return slices.DeleteFunc(first, func(path string) bool { return !slices.Contains(second, path) }), err
}

// SplitFlags splits text at spaces. Quotes keep the spaces inside them.
func SplitFlags(text string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	for _, r := range text + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 || !strings.ContainsRune(" \t\r\n", r):
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed", quote)
	}
	return words, nil
}
