package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/lab/experiment"
)

// A wait and a tail of slow calls go into the source of one function, through an
// overlay. There they are ordinary Go, so parking is safe, and the program can time
// them by the kernel's clock, apart from the profiler.

const (
	// injections calls of a process get a wait, or are slow.
	injections = 40
	// injectedLength is several of the kernel's time slices, so that losing the CPU is small beside it.
	injectedLength = 25 * time.Millisecond
)

// An injected is the build with injected/calls.go in one function.
type injected struct {
	*checker
	binary   *target.Binary
	function string
	// every is the number of calls from one injection to the next.
	every uint64
}

// measureInjections fills in the result's Wait and Tail. p holds the repeated runs.
func (c *checker) measureInjections(ctx context.Context, p *profile.Profile, result *Result) error {
	f, err := c.rewriteOne(ctx, p, result.Slopes)
	if err != nil {
		return err
	}
	c.lab.Say("building with a wait and slow calls in %s", f.Name)
	in := &injected{checker: c, function: f.Name, every: max(f.Calls/repeats/injections, 1)}
	if in.binary, err = c.build(ctx, nil); err != nil {
		return err
	}
	waited, waits, err := in.run(ctx, "wait")
	if err != nil {
		return err
	}
	result.Wait = judgeWait(waited, f.Name, waits)
	slowed, calls, err := in.run(ctx, "tail", "LATECC_TIME="+f.Name)
	if err != nil {
		return err
	}
	result.Tail = judgeTail(slowed, f.Name, calls)
	return nil
}

// run returns a run's profile, and the times that the program logged, longest first.
func (in *injected) run(ctx context.Context, kind string, settings ...string) (p *profile.Profile, times []float64, err error) {
	plan := fmt.Sprintf("LATECC_CHECK_INJECT=%s %d %d %d", kind, in.every, injections, injectedLength)
	run, err := in.lab.Run(ctx, experiment.Variant{Name: "injected " + kind, Binary: in.binary, Env: append(settings, plan)})
	if err != nil {
		return nil, nil, err
	}
	defer run.Discard()
	log, _ := os.ReadFile(filepath.Join(run.Folder, "injected.log")) // without one, nothing was injected
	for field := range strings.FieldsSeq(string(log)) {
		if took, err := strconv.ParseFloat(field, 64); err == nil {
			times = append(times, took)
		}
	}
	slices.SortFunc(times, func(a, b float64) int { return cmp.Compare(b, a) })
	if len(times) == 0 || times[0] < float64(injectedLength) {
		return nil, nil, fmt.Errorf("%s had too few calls in the run", in.function)
	}
	recordings, err := run.Recordings()
	if err != nil {
		return nil, nil, err
	}
	return merge.Build(recordings...), times, nil
}

// rewriteOne puts the injection into the best function that can take it.
func (c *checker) rewriteOne(ctx context.Context, p *profile.Profile, delayed []Slope) (*profile.Function, error) {
	replaced, err := overlayOf(&c.flags.Target)
	if err != nil {
		return nil, err
	}
	folders, err := c.editableFolders(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range c.candidates(p, delayed) {
		folder, ok := folders[strings.TrimSuffix(f.Package(), "_test")]
		if !ok {
			continue
		}
		file := filepath.Join(folder, path.Base(f.File))
		source, _ := os.ReadFile(cmp.Or(replaced[file], file)) // generated code may have no file
		if source = injectInto(source, f); source == nil {
			continue
		}
		scratch, err := c.lab.Folder()
		if err != nil {
			return nil, err
		}
		return f, replaceFile(&c.flags.Target, file, source, scratch)
	}
	return nil, errors.New("no function that ran compiled lies outside the standard library and the module cache")
}

// candidates orders the compiled functions. First come those that the user named, and
// then those with enough calls to have a tail and not so many that timing all takes long.
func (c *checker) candidates(p *profile.Profile, delayed []Slope) (functions []*profile.Function) {
	const fewest, most = 2 * injections, 2e6
	misfit := func(s *profile.Summary) float64 {
		if len(c.Functions) > 0 && slices.ContainsFunc(delayed, func(d Slope) bool { return d.Name == s.Name }) {
			return 0
		}
		calls := float64(s.Calls) / repeats
		return max(fewest/calls, calls/most, 1)
	}
	summaries := slices.DeleteFunc(p.Summaries(), func(s profile.Summary) bool { return s.Calls < repeats })
	slices.SortStableFunc(summaries, func(a, b profile.Summary) int {
		return cmp.Or(cmp.Compare(math.Round(misfit(&a)), math.Round(misfit(&b))), cmp.Compare(b.Total.CPU, a.Total.CPU))
	})
	for _, s := range summaries {
		functions = append(functions, s.Function)
	}
	return functions
}

// editableFolders maps the packages that can take an injection, as symbols name them, to
// their folders. The standard library cannot: the injection imports it.
func (c *checker) editableFolders(ctx context.Context) (map[string]string, error) {
	t := &c.flags.Target
	const format = "{{.ImportPath}}\t{{.Name}}\t{{.Standard}}\t{{.Dir}}"
	args := []string{"list", "-deps", "-test=" + strconv.FormatBool(t.Test), "-f", format}
	listing, err := exec.CommandContext(ctx, "go", slices.Concat(args, t.BuildFlags, []string{target.Plain, "--"}, t.Sources)...).Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	folders, inCache := map[string]string{}, moduleCache(ctx)
	for line := range strings.Lines(string(listing)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 4)
		if len(fields) < 4 || fields[2] == "true" && !strings.HasPrefix(fields[0], "cmd/") || inCache(fields[3]) {
			continue
		}
		if folders[fields[0]] = fields[3]; fields[1] == "main" {
			folders["main"] = fields[3]
		}
	}
	return folders, nil
}
