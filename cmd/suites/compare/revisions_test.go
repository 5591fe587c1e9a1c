package compare

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/lab/compare"
	"latecc/cmd/suites/testbed"
)

// A repository is a git work tree that a test has made.
type repository struct {
	*testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	r := repository{t, t.TempDir()}
	r.git("init", "-q", "-b", "main")
	return r
}

func (r repository) git(args ...string) string {
	r.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"}, args...)...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	return strings.TrimSpace(testbed.Succeed(r, cmd).Stdout)
}

func (r repository) write(name, text string) {
	r.Helper()
	file := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		r.Fatal(err)
	}
}

func (r repository) commit(tag string) {
	r.git("add", ".")
	r.git("commit", "-q", "-m", tag)
	r.git("tag", tag)
}

// files returns every file's content, those of .git included.
func (r repository) files() map[string]string {
	all := map[string]string{}
	if err := filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		all[path] = string(content)
		return err
	}); err != nil {
		r.Fatal(err)
	}
	return all
}

func (r repository) compare(folder string, args ...string) testbed.Result {
	r.Helper()
	cmd := command(args...)
	cmd.Dir = filepath.Join(r.dir, folder)
	return testbed.Run(r, cmd)
}

// Its tests need a file that git archive would leave out, and a submodule.
func steps(t *testing.T) repository {
	library := newRepository(t)
	library.write("library.go", "package library\n\n//go:noinline\nfunc Step() {}\n")
	library.commit("v1")

	r := newRepository(t)
	r.git("submodule", "-q", "add", library.dir, "library")
	r.write("go.mod", "module steps\n\ngo 1.26\n")
	r.write(".gitattributes", "testdata export-ignore\n")
	r.write("walk/testdata/input", "")
	r.write("walk/walk_test.go", `package walk

import (
	"os"
	"testing"
)

func TestWalk(t *testing.T) {
	if _, err := os.Stat("testdata/input"); err != nil {
		t.Fatal(err)
	}
	Walk()
}
`)
	r.setSteps(1000)
	r.commit("first")
	return r
}

func (r repository) setSteps(n int) {
	// The call moves to another line each time.
	r.write("walk/walk.go", fmt.Sprintf("package walk\n\nimport \"steps/library\"\n%s\n//go:noinline\nfunc Walk() {\n\tfor range %d {\n\t\tlibrary.Step()\n\t}\n}\n", strings.Repeat("\n", n/1000), n))
}

func TestTwoRevisions(t *testing.T) {
	r := steps(t)
	r.setSteps(3000)
	r.write("walk/more_test.go", "package walk\n\nimport \"testing\"\n\nfunc TestMore(*testing.T) { Walk() }\n")
	r.commit("second")
	r.setSteps(7000)
	r.write("staged", "")
	r.git("add", "staged")
	before := r.files()

	for _, c := range []struct {
		flags []string
		b     string
		calls uint64
	}{
		{[]string{"-rev-a=first", "-rev-b=HEAD"}, "HEAD (" + r.git("rev-parse", "--short=8", "HEAD") + ")", 3000},
		{[]string{"-rev-a=HEAD~1"}, "the working tree", 7000},
	} {
		got := r.compare("walk", append(c.flags, "-json", "-rounds=2", "-mode=full", "-test", ".")...)
		if got.Status != 0 {
			t.Fatalf("%v: %+v", c.flags, got)
		}
		result := testbed.Decode[compare.Result](t, got.Stdout)
		step := result.Functions[slices.IndexFunc(result.Functions, func(f compare.Function) bool { return f.Name == "steps/library.Step" })]
		if *step.A.Calls != 1000 || *step.B.Calls != c.calls {
			t.Errorf("%v: %d and %d calls, want 1000 and %d", c.flags, *step.A.Calls, *step.B.Calls, c.calls)
		}
		if *result.A.Commit != r.git("rev-parse", "first") || result.B.Name != c.b || !strings.Contains(got.Stderr, "left out: TestMore") {
			t.Errorf("%v: a is %s, b is %s, and latecc said:\n%s", c.flags, *result.A.Commit, result.B.Name, got.Stderr)
		}
		if slices.ContainsFunc(result.CallSites, func(s compare.CallSite) bool { return s.Callee == step.Name }) {
			t.Errorf("%v: a call that only moved to another line is among %+v", c.flags, result.CallSites)
		}
	}
	if !maps.Equal(before, r.files()) {
		t.Error("the repository has changed")
	}

	r.write("new/new.go", "package main\n\nfunc main() {}\n")
	for _, c := range []struct {
		folder  string
		args    []string
		status  int
		message string
	}{
		{".", []string{"-rev-a=nowhere", "./walk"}, 1, `no commit "nowhere"`},
		{".", []string{"-rev-a=--all", "./walk"}, 1, `no commit "--all"`},
		{".", []string{"-rev-a=", "./walk"}, 2, "name a branch"},
		{".", []string{"-rev-a=first", "-in=sort", "./walk"}, 2, "one way"},
		{".", []string{"-rev-a=first", filepath.Join(r.dir, "walk")}, 1, "relative path"},
		{".", []string{"-rev-a=first", "./new"}, 1, "at first ("},
		{"new", []string{"-rev-a=first", "."}, 1, "has no folder new/"},
		{"..", []string{"-rev-a=first", "."}, 1, "in a git work tree"},
	} {
		if got := r.compare(c.folder, c.args...); got.Status != c.status || !strings.Contains(got.Stderr, c.message) {
			t.Errorf("%v: %+v, want status %d and %q", c.args, got, c.status, c.message)
		}
	}
}

func TestBloblessCloneFetchesOnce(t *testing.T) {
	origin := newRepository(t)
	origin.git("config", "uploadpack.allowFilter", "true")
	origin.write("go.mod", "module parts\n\ngo 1.26\n")
	origin.write("main.go", "package main\n\nfunc main() {}\n")
	for _, tag := range []string{"first", "second"} {
		for i := range 10 {
			origin.write(fmt.Sprintf("part%d.go", i), fmt.Sprintf("package main\n\nconst part%d = %q\n", i, tag))
		}
		origin.commit(tag)
	}
	clone := repository{t, t.TempDir()}
	clone.git("clone", "-q", "--filter=blob:none", "file://"+origin.dir, ".")
	fetches := func() int {
		packs, _ := filepath.Glob(filepath.Join(clone.dir, ".git", "objects", "pack", "*.promisor")) // the pattern is sound
		return len(packs)
	}
	before := fetches()
	if got := clone.compare(".", "-rev-a=first", "-rounds=2", "."); got.Status != 0 {
		t.Fatalf("%+v", got)
	}
	if got := fetches() - before; got != 1 {
		t.Errorf("ten files took %d fetches, want 1", got)
	}
}
