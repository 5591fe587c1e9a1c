package compare

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/cover"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/code/plan"
	"latecc/cmd/internal/code/source"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/suites/testbed"
)

// A subject is a deterministic run, and the packages whose counts are checked.
type subject struct {
	pkg      string
	args     []string
	packages []string
	least    int // functions that must be compared
}

func subjects(t *testing.T) []subject {
	all := []subject{{planned, []string{"1000"}, []string{"latecc/testdata/programs/planned", shapes}, 12}}
	// This one builds much of the standard library three more times.
	if os.Getenv("LATECC_TEST_GOFMT") != "" {
		all = append(all, subject{
			"cmd/gofmt", []string{"-l", testbed.Goroot(t, "src", "net", "http", "server.go")},
			[]string{"cmd/gofmt", "go/ast", "go/parser", "go/printer", "go/scanner", "go/doc/comment", "text/tabwriter"}, 150,
		})
	}
	return all
}

func (s subject) counts(t *testing.T, program *source.Program, flags ...string) map[*source.Function]uint64 {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, s.pkg, append(flags, testbed.Instrumented)...), "auto", s.args...)
	s.run(t, cmd)
	recordings := testbed.Recordings(t, folder)
	counts := map[*source.Function]uint64{}
	for _, f := range merge.Build(recordings...).Functions {
		counts[program.Profiled(f)] += f.Calls
	}
	return counts
}

// run keeps the collector from emptying pools, which would change what is called.
func (s subject) run(t *testing.T, cmd *exec.Cmd) {
	cmd.Env = append(cmd.Env, "GOGC=off", "GOMAXPROCS=1")
	testbed.Succeed(t, cmd)
}

func (s subject) coverage(t *testing.T) []*cover.Profile {
	dir := t.TempDir()
	cmd := exec.Command(testbed.Build(t, s.pkg, "-covermode=atomic", "-coverpkg="+strings.Join(s.packages, ",")), s.args...)
	cmd.Env = append(os.Environ(), "GOCOVERDIR="+dir)
	s.run(t, cmd)
	text := filepath.Join(dir, "cover.txt")
	testbed.Succeed(t, exec.Command("go", "tool", "covdata", "textfmt", "-i", dir, "-o", text))
	profiles, err := cover.ParseProfiles(text)
	if err != nil {
		t.Fatal(err)
	}
	return profiles
}

// entries returns the count of the function's first block.
func entries(profiles []*cover.Profile, f *source.Function) (count uint64, found bool) {
	for _, p := range profiles {
		if p.FileName != f.Package.Path+"/"+filepath.Base(f.Start.Filename) {
			continue
		}
		for _, block := range p.Blocks {
			if block.StartLine > f.Start.Line || block.StartLine == f.Start.Line && block.StartCol > f.Start.Column {
				return uint64(block.Count), true
			}
		}
	}
	return 0, false
}

func TestCountsAgreeBetweenBuildsAndWithCoverage(t *testing.T) {
	t.Chdir(testbed.Root)
	for _, s := range subjects(t) {
		program, err := source.Load(t.Context(), &target.Target{Sources: []string{s.pkg}})
		if err != nil {
			t.Fatal(err)
		}
		output := testbed.Succeed(t, exec.Command(testbed.Latecc, append([]string{"plan", "-json"}, s.packages...)...))
		fates := map[string]plan.Fate{}
		for _, f := range testbed.Decode[plan.Plan](t, output.Stdout).Functions {
			fates[fmt.Sprint(f.Name, f.Line)] = f.Fate
		}
		usual, uninlined, profiles := s.counts(t, program), s.counts(t, program, "-gcflags=all=-l"), s.coverage(t)

		var equal, covered int
		for _, f := range program.Functions {
			fate := fates[fmt.Sprint(f.Name, f.Start.Line)]
			if fate == "" || fate == plan.Skipped {
				continue
			}
			if fate == plan.Probed && usual[f] != uninlined[f] {
				t.Errorf("%s is inlined nowhere, and has %d calls with inlining and %d without", f.Name, usual[f], uninlined[f])
			} else if fate == plan.Probed && usual[f] > 0 {
				equal++
			}
			if want, ok := entries(profiles, f); !ok || uninlined[f] != want {
				t.Errorf("%s has %d calls without inlining, and coverage counts %d (found: %v)", f.Name, uninlined[f], want, ok)
			} else if want > 0 {
				covered++
			}
		}
		t.Logf("%s: %d functions that ran have equal counts in both builds, and %d equal those of coverage", s.pkg, equal, covered)
		if min(equal, covered) < s.least {
			t.Errorf("%s: too few functions ran to prove anything", s.pkg)
		}
	}
}
