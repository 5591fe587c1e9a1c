package compare

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/lab/experiment"
)

// A Pair says how the two builds differ.
type Pair struct {
	A, B Side
	// uninlined holds the patterns of the packages that b compiles without inlining.
	uninlined []string
	needsPGO  bool
	// warnings are about the sources, and what was left out of them.
	warnings []string
}

// WithoutInlining is the usual build against one without inlining in the
// matching packages, or in all if there are no patterns.
func WithoutInlining(ctx context.Context, t *target.Target, patterns []string) (pair Pair, err error) {
	pair = Pair{A: Side{Name: "with inlining"}, B: Side{Name: "without inlining"}, uninlined: []string{"all"}}
	if len(patterns) > 0 {
		pair.B.Name, pair.uninlined = "without inlining in "+strings.Join(patterns, ", "), patterns
	}
	pair.B.Flags, err = t.AddToolFlags(ctx, "gcflags", pair.uninlined, "-l")
	return pair, err
}

// WithoutPGO is the target's profile-guided build against one with no profile.
func WithoutPGO() Pair {
	return Pair{A: Side{Name: "with PGO"}, B: Side{Name: "without PGO", Flags: []string{"-pgo=off"}}, needsPGO: true}
}

// OfFlags is any two sets of build flags.
func OfFlags(a, b []string) Pair {
	side := func(flags []string) Side {
		if len(flags) == 0 {
			return Side{Name: "as usual"}
		}
		return Side{Name: "with " + strings.Join(flags, " "), Flags: flags}
	}
	return Pair{A: side(a), B: side(b)}
}

// target returns what the side makes of the pair's target.
func (s *Side) target(t *target.Target) *target.Target {
	own := *t
	own.Dir, own.BuildFlags = s.dir, slices.Concat(t.BuildFlags, s.Flags)
	return &own
}

// build needs the options that the lab was opened with.
func (s *Side) build(ctx context.Context, lab *experiment.Lab, flags *experiment.Options, name string, probed bool) (binary *target.Binary, err error) {
	lab.Say("building %s", name)
	flags.Dir = s.dir
	defer func() { flags.Dir = "" }()
	if probed {
		binary, err = lab.Instrumented(ctx, flags.Probes, s.Flags...)
	} else {
		binary, err = lab.Plain(ctx, s.Flags...)
	}
	if err != nil && s.revision != nil {
		err = fmt.Errorf("at %v: %w", s.revision, err)
	}
	return binary, err
}

// checkPatterns refuses a pattern that would leave the builds the same.
func (p *Pair) checkPatterns(ctx context.Context, t *target.Target) error {
	if len(p.uninlined) == 0 || slices.Contains(p.uninlined, "all") {
		return nil
	}
	built, err := t.Dependencies(ctx)
	if err != nil {
		return err
	}
	for _, pattern := range p.uninlined {
		paths, err := t.ImportPaths(ctx, []string{pattern})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(built, func(path string) bool { return slices.Contains(paths, path) }) {
			return fmt.Errorf("-in=%s matches no package of the program; go list -deps %s lists them", pattern, strings.Join(t.Sources, " "))
		}
	}
	return nil
}

func (p *Pair) checkProfile(a *target.Binary) error {
	if !p.needsPGO {
		return nil
	}
	info, err := buildinfo.ReadFile(a.Path)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-pgo" }) {
		return errors.New("the build uses no profile; make one with latecc export -format=pgo -o default.pgo, and name it with -pgo=default.pgo")
	}
	return nil
}
