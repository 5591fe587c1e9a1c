package profile

import (
	"runtime/debug"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
)

// markOwn finds the functions of a recording's main module.
func (b *builder) markOwn(r *recording.Recording) {
	info, err := debug.ParseBuildInfo(r.BuildInfo)
	if err != nil {
		info = &debug.BuildInfo{}
	}
	within := func(pkg, module string) bool { return module != "" && strings.HasPrefix(pkg+"/", module+"/") }
	nested := slices.DeleteFunc(info.Deps, func(m *debug.Module) bool { return !within(m.Path, info.Main.Path) })
	for _, f := range b.Functions {
		pkg := strings.TrimSuffix(f.Package(), "_test")
		f.Own = f.Own || pkg == "main" || within(pkg, info.Main.Path) && !slices.ContainsFunc(nested, func(m *debug.Module) bool { return within(pkg, m.Path) })
	}
}

// CarriesOutWaits reports whether a function waits, or ends a wait, only because its caller asked.
func (f *Function) CarriesOutWaits() bool {
	pkg := f.Package()
	return slices.Contains([]string{"", "runtime", "sync", "sync/atomic", "time"}, pkg) || strings.HasPrefix(pkg, "internal/")
}

// Owner returns the innermost frame that does not merely carry out a wait. A goroutine of
// the runtime has none, and gets its outermost.
func (s *Stack) Owner() *Stack {
	for s.Caller != nil && s.Function.CarriesOutWaits() {
		s = s.Caller
	}
	return s
}

// InOwnCode returns the innermost frame of the main module, or else the Owner.
func (s *Stack) InOwnCode() *Stack {
	for at := range s.Frames() {
		if at.Function.Own {
			return at
		}
	}
	return s.Owner()
}
