package target

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/build"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/base/pkgpattern"
)

// list runs go list, and returns its lines.
func (t *Target) list(ctx context.Context, patterns []string, flags ...string) ([]string, error) {
	output, err := t.goCommand(ctx, []string{"list"}, flags, t.BuildFlags, []string{Plain, "-pgo=off", "--"}, patterns).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(string(bytes.TrimSpace(failed.Stderr)))
	}
	if err != nil {
		return nil, fmt.Errorf("go list %s: %w", strings.Join(patterns, " "), err)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' }), nil
}

// TestedPackages returns the import paths of those of the Sources that have tests.
func (t *Target) TestedPackages(ctx context.Context) ([]string, error) {
	return t.list(ctx, t.Sources, "-find", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}")
}

// Dependencies returns the import paths of all that the target is built from.
func (t *Target) Dependencies(ctx context.Context) ([]string, error) {
	return t.list(ctx, t.Sources, "-deps", fmt.Sprint("-test=", t.Test), "-f", "{{.ImportPath}}")
}

// ImportPaths expands package patterns as -gcflags matches them.
func (t *Target) ImportPaths(ctx context.Context, patterns []string) ([]string, error) {
	paths, err := t.list(ctx, patterns, "-e", "-find")
	if err != nil || !strings.Contains(strings.Join(patterns, " "), "...") {
		return paths, err
	}
	// go list does not look in folders such as testdata, but a build's flags reach them.
	built, err := t.list(ctx, t.Sources, "-e", "-deps", fmt.Sprint("-test=", t.Test), "-f", "{{.ImportPath}}\t{{.Dir}}")
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		local := build.IsLocalImport(pattern)
		if local {
			if pattern, err = filepath.Abs(filepath.Join(t.Dir, pattern)); err != nil {
				return nil, err
			}
		}
		matcher, err := regexp.Compile(pkgpattern.Regexp(pattern))
		if err != nil {
			return nil, err
		}
		for _, line := range built {
			path, dir, _ := strings.Cut(line, "\t")
			path, _, _ = strings.Cut(path, " [") // compiled again for a test
			if (local && matcher.MatchString(dir) || !local && matcher.MatchString(path)) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}
