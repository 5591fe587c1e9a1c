//go:build linux

package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/store"
)

// A trial is the builds and runs of one unit.
type trial struct {
	*lab
	*unit
	scratch string
	// buildErrors has an entry for each binary that was built, or failed to be.
	buildErrors map[string]error
	log         strings.Builder
}

// wholeProgram is the one test that a program has.
const wholeProgram = "main"

// runUnit runs the variants that have no outcomes from this latecc yet.
func (l *lab) runUnit(ctx context.Context, u *unit) error {
	// A short name, as tests put Unix sockets below it.
	scratch, err := os.MkdirTemp("", "c")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// Some tests run themselves as another user.
	if err := os.Chmod(scratch, 0o755); err != nil {
		return err
	}
	t := &trial{lab: l, unit: u, scratch: scratch, buildErrors: map[string]error{}}
	for _, v := range append([]variant{plain}, modes...) {
		if u.Outcomes[v] != nil && (v == plain || u.Latecc == l.identity) {
			continue
		}
		t.log.Reset()
		outcomes, err := t.runVariant(ctx, v)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("%s, %s: %w", u.name, v, err)
		}
		if v != plain && u.Latecc != l.identity {
			u.Latecc, u.Outcomes = l.identity, map[variant]map[string]outcome{plain: u.Outcomes[plain]}
		}
		u.Outcomes[v] = outcomes
		if t.log.Len() > 0 {
			err = os.WriteFile(l.fileOf(u, "."+string(v)+".log"), []byte(t.log.String()), 0o666)
		}
		if err = errors.Join(err, l.save(u)); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) runVariant(ctx context.Context, v variant) (map[string]outcome, error) {
	if v == plain {
		tests, err := t.list(ctx)
		return t.runTests(ctx, plain, tests), err
	}
	tests := slices.Sorted(maps.Keys(t.Outcomes[plain]))
	tests = slices.DeleteFunc(tests, func(test string) bool { return t.Outcomes[plain][test] != passed })
	outcomes := t.runTests(ctx, v, tests)
	for _, test := range tests {
		if outcomes[test] != passed && !onPurpose.lists(t.name, test) {
			outcomes[test] = t.retry(ctx, v, test)
		}
	}
	// Passing proves nothing unless the probes were there.
	recordings := filepath.Join(t.scratch, "latecc.out")
	if len(tests) > 0 && t.buildErrors[t.binary(v)] == nil {
		if _, err := (store.Finder{}).Load([]string{recordings}); err != nil {
			fmt.Fprintln(&t.log, err)
			outcomes["(its recording)"] = failed
		}
	}
	return outcomes, os.RemoveAll(recordings)
}

// retry tells a fault from a test that a busy machine upsets.
func (t *trial) retry(ctx context.Context, v variant, test string) outcome {
	for range 2 {
		switch {
		case t.runTests(ctx, v, []string{test})[test] == passed:
			return retried
		case t.runTests(ctx, plain, []string{test})[test] != passed:
			return unstable
		}
	}
	return failed
}

func (t *trial) binary(v variant) string {
	folder := "probed"
	if v == plain {
		folder = "plain"
	}
	return filepath.Join(t.scratch, folder, filepath.Base(t.name)+".test")
}

func (t *trial) dir() string {
	if t.program {
		return filepath.Join(t.goroot, "test")
	}
	return filepath.Join(t.goroot, "src", t.name)
}

// directive sorts the words after "// run".
func (t *trial) directive() (settings, flags, files, args []string) {
	source := filepath.Join(t.goroot, t.name)
	files = []string{source}
	for words := t.words; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case word == "-goexperiment" && len(words) > 1:
			settings, words = append(settings, "GOEXPERIMENT="+words[1]), words[1:]
		case strings.HasPrefix(word, "-"):
			flags = append(flags, word)
		case strings.HasSuffix(word, ".go"):
			files = append(files, filepath.Join(filepath.Dir(source), word))
		default:
			args = append(args, word)
		}
	}
	return settings, flags, files, args
}

// build makes each binary once. One serves both modes.
func (t *trial) build(ctx context.Context, v variant) error {
	if err, tried := t.buildErrors[t.binary(v)]; tried {
		return err
	}
	environment := t.environment(v, t.scratch)
	args := []string{t.goCommand(), "test", "-c", "-vet=off", "-ldflags=-w", "-o", t.binary(v), t.name}
	if t.program {
		settings, flags, files, _ := t.directive()
		environment = append(environment, settings...)
		args = slices.Concat([]string{t.goCommand(), "build", "-ldflags=-w", "-o", t.binary(v)}, flags, files)
	}
	output, err := execute(ctx, toolTimeout, t.dir(), environment, args...)
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output)
		fmt.Fprintln(&t.log, err)
	}
	t.buildErrors[t.binary(v)] = err
	return err
}

var (
	testName  = regexp.MustCompile(`(?m)^(?:Test|Example|Fuzz)\S*$`)
	testEvent = regexp.MustCompile(`\x16(?:--- (PASS|FAIL|SKIP):|=== (RUN|PAUSE|CONT)) +([^\s/]+)\s`)
)

func (t *trial) list(ctx context.Context) ([]string, error) {
	if t.program {
		return []string{wholeProgram}, nil
	}
	if err := t.build(ctx, plain); err != nil {
		return nil, err
	}
	output, err := execute(ctx, toolTimeout, t.dir(), t.environment(plain, t.scratch), t.binary(plain), "-test.short", "-test.list=.")
	return slices.DeleteFunc(testName.FindAllString(output, -1), func(test string) bool { return leftOut.lists(t.name, test) }), err
}

// runTests gives every test an outcome. After a crash it runs those that are left.
func (t *trial) runTests(ctx context.Context, v variant, tests []string) map[string]outcome {
	outcomes := map[string]outcome{}
	for left := slices.Clone(tests); len(left) > 0 && ctx.Err() == nil && t.build(ctx, v) == nil; {
		if t.program {
			outcomes[wholeProgram] = t.runProgram(ctx, v)
			break
		}
		output, err := execute(ctx, testTimeout+dumpTime, t.dir(), t.environment(v, t.scratch), t.binary(v),
			"-test.short", "-test.v=test2json", "-test.paniconexit0", "-test.timeout="+testTimeout.String(), "-test.run=^("+strings.Join(left, "|")+")$")
		if err != nil {
			fmt.Fprintf(&t.log, "##### %s: %v\n%s\n", v, err, output)
		}
		ended := readOutcomes(output, left, err == nil)
		if len(ended) == 0 {
			break
		}
		maps.Copy(outcomes, ended)
		left = slices.DeleteFunc(left, func(test string) bool { return ended[test] != "" })
	}
	for _, test := range tests {
		if outcomes[test] == "" {
			outcomes[test] = failed
		}
	}
	return outcomes
}

// readOutcomes reads what a test binary printed. A test that was running when
// it died has failed; one that was waiting for its turn has no outcome.
func readOutcomes(output string, tests []string, succeeded bool) map[string]outcome {
	outcomes := map[string]outcome{}
	for _, event := range testEvent.FindAllStringSubmatch(output, -1) {
		switch test := event[3]; {
		case !slices.Contains(tests, test):
		case event[1] != "":
			outcomes[test] = outcome(strings.ToLower(event[1]))
		case event[2] == "PAUSE":
			delete(outcomes, test)
		default:
			outcomes[test] = failed
		}
	}
	// A failure outside every test, as in TestMain's checks, could be any test's.
	if !succeeded && !slices.Contains(slices.Collect(maps.Values(outcomes)), failed) {
		return nil
	}
	return outcomes
}

func (t *trial) runProgram(ctx context.Context, v variant) outcome {
	settings, _, files, args := t.directive()
	if source, _ := os.ReadFile(files[0]); strings.Contains(string(source), importConfigVariable) {
		settings = append(settings, importConfigVariable+"="+t.writeImportConfig(ctx))
	}
	output, err := execute(ctx, programTimeout, t.dir(), append(t.environment(v, t.scratch), settings...), append([]string{t.binary(v)}, args...)...)
	want, _ := os.ReadFile(strings.TrimSuffix(files[0], ".go") + ".out") // with no such file it prints nothing
	if err != nil || output != string(want) {
		fmt.Fprintf(&t.log, "##### %s: %v\n%s\n", v, err, output)
		return failed
	}
	return passed
}

// importConfigVariable tells the programs that run the compiler themselves where
// the standard library is. They bypass the go command, so it is the plain one.
const importConfigVariable = "STDLIB_IMPORTCFG"

// writeImportConfig returns the file's name. Without the file, the program fails.
func (t *trial) writeImportConfig(ctx context.Context) string {
	path := filepath.Join(t.scratch, "importcfg")
	list, err := execute(ctx, toolTimeout, t.goroot, t.environment(plain, t.scratch),
		t.goCommand(), "list", "-export", "-f", "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}", "std")
	if err == nil {
		err = os.WriteFile(path, []byte(list), 0o666)
	}
	if err != nil {
		fmt.Fprintf(&t.log, "go list -export std: %v\n%s\n", err, list)
	}
	return path
}
