package compiled

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/build/wrapper"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/sourcefile"
	"latecc/pass/dump"
)

// Ask compiles the packages of some functions. built is how all of them were built, or nil to go by the recordings.
// With an error it still returns what it has learned.
func Ask(ctx context.Context, p *profile.Profile, codes []*profile.Code, built *target.Target) (*Program, error) {
	program := &Program{Functions: map[*profile.Code]*Function{}, profile: p, notes: map[dump.Place][]*dump.Note{}}
	if len(p.Code) == 0 {
		return program, errors.New("an older latecc made this recording, which does not say where its code lay; build and run the program again")
	}
	byBuild := map[string][]*profile.Code{}
	for _, code := range codes {
		info := p.Processes[code.Process].BuildInfo
		byBuild[info] = append(byBuild[info], code)
	}
	var failure error
	for _, info := range slices.Sorted(maps.Keys(byBuild)) {
		failure = cmp.Or(failure, program.ask(ctx, byBuild[info], built))
	}
	program.placeSamples()
	return program, failure
}

func (p *Program) ask(ctx context.Context, codes []*profile.Code, t *target.Target) error {
	process := &p.profile.Processes[codes[0].Process]
	info, err := debug.ParseBuildInfo(process.BuildInfo)
	if err != nil || info.Path == "" {
		return errors.New("the recording does not say how its program was built; build it in a module")
	}
	if t == nil {
		if t, err = targetOf(ctx, p.profile, process, info); err != nil {
			return err
		}
	}
	toolexec, err := target.Instrumented(t.Probes)
	if err != nil {
		return err
	}
	flags, err := t.AddToolFlags(ctx, "gcflags", p.packagesOf(codes, strings.TrimSuffix(info.Path, ".test")), "-"+dump.Flag)
	if err != nil {
		return err
	}
	c := &collector{functions: map[string][]*dump.Function{}, notes: p.notes}
	for _, code := range codes {
		c.functions[code.Symbol] = nil
	}
	if err = t.Compile(ctx, c, append(flags, toolexec)...); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("the source does not compile: %s", cmp.Or(c.complaint, err.Error()))
	}
	p.take(c, codes)
	return nil
}

var importPath = regexp.MustCompile(`^\w[\w~+-]*([./]+[\w~+-]+)*$`)

// packagesOf returns those that compile some functions. An instance of a generic one is compiled where it is used.
func (p *Program) packagesOf(codes []*profile.Code, main string) []string {
	paths, generic := map[string]bool{}, map[*profile.Function]bool{}
	for _, code := range codes {
		paths[profile.PackageOf(code.Symbol)], generic[code.Function] = true, generic[code.Function] || strings.Contains(code.Symbol, "[")
	}
	for _, s := range p.profile.Stacks {
		if generic[s.Function] && s.Caller != nil {
			paths[s.Caller.Function.Package()] = true
		}
	}
	var all []string
	for path := range paths {
		if path = strings.TrimSuffix(path, "_test"); path == "main" {
			path = main
		}
		if importPath.MatchString(path) && path != "runtime" {
			all = append(all, path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// A recording may be anyone's, so only settings that can run nothing and write nothing are taken from it.
var (
	takenFlags     = []string{"-tags", "-race", "-msan", "-asan", "-trimpath", "-cover", "-pgo", "-buildmode"}
	takenVariables = []string{"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFIPS140", "CGO_ENABLED"}
	takenGCFlags   = regexp.MustCompile(`^([\w./-]+=)?( *-[NBl](=\d)?)+$`)
)

// tagsOf reads them from the binary, since a recording does not have them. Without that, GOFLAGS can give them.
func tagsOf(process *recording.Process) []debug.BuildSetting {
	if file, err := os.Stat(process.Executable); err != nil || !file.Mode().IsRegular() {
		return nil
	}
	info, err := buildinfo.ReadFile(process.Executable)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key != "-tags" })
}

// targetOf returns the build that made a process's binary, in the first folder that has its package.
func targetOf(ctx context.Context, p *profile.Profile, process *recording.Process, info *debug.BuildInfo) (*target.Target, error) {
	t := &target.Target{Env: []string{"GOPROXY=off"}}
	path, isTest := strings.CutSuffix(info.Path, ".test")
	for _, s := range append(tagsOf(process), info.Settings...) {
		switch {
		case s.Key == "-buildmode" && s.Value == "exe":
		case slices.Contains(takenFlags, s.Key), s.Key == "-gcflags" && takenGCFlags.MatchString(s.Value):
			t.BuildFlags = append(t.BuildFlags, s.Key+"="+s.Value)
		case slices.Contains(takenVariables, s.Key):
			t.Env = append(t.Env, s.Key+"="+s.Value)
		case s.Key == "-toolexec":
			var err error
			if t.Probes, err = wrapper.OptionsOf(s.Value); err != nil {
				return nil, fmt.Errorf("the program was built with -toolexec='%s': %w", s.Value, err)
			}
		}
	}
	folders, mainFiles := sourcesOf(p, process)
	if t.Sources, t.Test = []string{path}, isTest; path == "command-line-arguments" {
		t.Sources = mainFiles
	}
	for _, t.Dir = range folders {
		if _, err := t.Describe(ctx); err == nil && len(t.Sources) > 0 {
			return t, nil
		}
	}
	return nil, fmt.Errorf("the source of %s was not found; run latecc inside its module, with its dependencies downloaded, or say where it is with -source_path", path)
}

// sourcesOf returns folders from which a process may have been built, the likeliest first, and the files of its package main.
func sourcesOf(p *profile.Profile, process *recording.Process) (folders, mainFiles []string) {
	const mostFolders = 4
	finder := sourcefile.NewFinder(p)
	for _, f := range p.Functions {
		if !f.Own || len(folders) >= mostFolders && f.Package() != "main" {
			continue
		}
		file := finder.File(f, f.File)
		if file == nil || !file.IsGo || file.Released {
			continue
		}
		if f.Package() == "main" && !slices.Contains(mainFiles, file.Path) {
			mainFiles = append(mainFiles, file.Path)
		}
		if folder := filepath.Dir(file.Path); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return append(folders, process.Directory, "."), mainFiles
}
