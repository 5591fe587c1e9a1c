// Package scripts runs testdata/script: real builds, as a user makes them.
package scripts

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"latecc/cmd/internal/build/toolchain"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
)

var builds = flag.Bool("builds", false, "also run the scripts that rebuild the compiler or the runtime")

var libraries = flag.Bool("libraries", false, "also run the scripts that download libraries which reach into the runtime")

func TestMain(m *testing.M) { testbed.Main(m) }

func TestScripts(t *testing.T) { runScripts(t, "script") }

func TestBuilds(t *testing.T) {
	if !*builds {
		testbed.LeaveTo(t, "test-builds")
	}
	runScripts(t, "script/builds")
}

func TestLibraries(t *testing.T) {
	if !*libraries {
		testbed.LeaveTo(t, "test-libraries")
	}
	runScripts(t, "script/libraries")
}

// Every script starts with the module testdata/script/app in its folder.
func runScripts(t *testing.T, dir string) {
	cache, err := toolchain.CacheDir()
	if err != nil {
		t.Fatal(err)
	}
	goEnv := testbed.Decode[map[string]string](t, testbed.Succeed(t,
		exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB")).Stdout)
	goEnv["LATECC_CACHE"], goEnv["ROOT"], goEnv["LATECC"], goEnv["STOCK"] = cache, testbed.Root, testbed.Latecc, testbed.Goroot(t)
	goEnv["GOFLAGS"], goEnv["GOTOOLCHAIN"] = "-buildvcs=false", "local"
	// A toolchain's download takes the user's way to the module proxy.
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "GOPATH"} {
		if value := os.Getenv(name); value != "" {
			goEnv[name] = value
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testbed.Root, "testdata", dir),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for name, value := range goEnv {
				env.Setenv(name, value)
			}
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Values[testKey{}] = t
			env.Defer(func() { removePrivateEntries(env.WorkDir) })
			env.Defer(func() {
				if err := testbed.Validate(env.WorkDir); err != nil {
					t.Error(err)
				}
			})
			return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(testbed.Root, "testdata", "script", "app")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"samelayout": samelayout, "calls": calls, "profiled": profiled, "await": await, "files": files, "fields": fields, "declared": declared, "get": get,
		},
	})
}

// removePrivateEntries removes what a script's tests left in the private root, and nothing else.
func removePrivateEntries(workDir string) {
	for _, entry := range store.PrivateEntries() {
		linked, _ := os.Readlink(entry.Path) // a stand-in is no link
		if strings.HasPrefix(cmp.Or(entry.Directory, linked)+"/", workDir+"/") {
			os.RemoveAll(entry.Path)
		}
	}
}

type testKey struct{}

// calls FUNCTION COUNT checks the latest run in latecc.out. The count of a
// function without probes is "none".
func calls(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: calls FUNCTION COUNT")
	}
	ts.Check(ts.Exec(testbed.Latecc, "report", "-json"))
	report := testbed.Decode[testbed.Report](ts.Value(testKey{}).(*testing.T), ts.ReadFile("stdout"))
	got := "none"
	if f := report.Find(args[0]); f != nil && f.Calls != nil {
		got = fmt.Sprint(*f.Calls)
	}
	if got != args[1] {
		ts.Fatalf("%s has %s calls, want %s", args[0], got, args[1])
	}
}

// profiled COMMAND... runs a build of the module, and checks its output and its
// counts. Negated, it checks that the build is a plain one.
func profiled(ts *testscript.TestScript, negated bool, args []string) {
	recordings := ts.MkAbs("latecc.out")
	ts.Check(os.RemoveAll(recordings))
	ts.Check(ts.Exec(args[0], args[1:]...))
	if output := ts.ReadFile("stdout") + ts.ReadFile("stderr"); output != "sum 1499500\n" {
		ts.Fatalf("the program printed %q", output)
	}
	if _, err := os.Stat(recordings); negated != (err != nil) {
		ts.Fatalf("recorded: %t, want %t", err == nil, !negated)
	}
	if !negated {
		calls(ts, false, []string{"main.step", "1000"})
		calls(ts, false, []string{"example.org/app/lib.Triple", "1000"})
	}
}

// await PATTERN waits for a file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(5 * time.Minute); len(matching(ts, args[0])) == 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("no %s appeared", args[0])
		}
	}
}

// files PATTERN COUNT checks how many files match.
func files(ts *testscript.TestScript, _ bool, args []string) {
	if found := matching(ts, args[0]); strconv.Itoa(len(found)) != args[1] {
		ts.Fatalf("want %s files, have:\n%s", args[1], strings.Join(found, "\n"))
	}
}

func matching(ts *testscript.TestScript, pattern string) []string {
	found, err := filepath.Glob(ts.MkAbs(pattern))
	ts.Check(err)
	return found
}
