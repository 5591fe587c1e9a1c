//go:build linux

package cases

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// The cause of a slow call is given at the user's nearest line, which shows what counts as the user's.
func TestWhichModulesAreTheUsersOwn(t *testing.T) {
	t.Parallel()
	inWorkspace := func(t *testing.T, app string) {
		goIn(t, app, "mod", "edit", "-droprequire=example.org/handlers")
		goIn(t, filepath.Dir(app), "work", "init", "app", "handlers")
	}
	replaced := func(t *testing.T, app string) {
		goIn(t, app, "mod", "edit", "-replace=example.org/handlers=../handlers")
	}
	// A vendored module is a third party's, and needs no proxy.
	vendored := func(t *testing.T, app string) {
		vendor := filepath.Join(app, "vendor")
		check(t, os.CopyFS(filepath.Join(vendor, "example.org", "handlers"), os.DirFS(filepath.Join(app, "..", "handlers"))))
		check(t, os.WriteFile(filepath.Join(vendor, "modules.txt"), []byte("# example.org/handlers v1.0.0\n## explicit; go 1.26.0\nexample.org/handlers\n"), 0o666))
	}
	const own, foreign = "handlers.go:", "main.go:"
	for _, c := range []struct {
		name       string
		join       func(t *testing.T, app string)
		flag, want string
	}{
		{"in the workspace", inWorkspace, "", own},
		{"replaced by a folder", replaced, "", own},
		{"a third party's", vendored, "", foreign},
		{"named by -own", vendored, " -own=example.org/other,example.org/handlers/...", own},
		{"not named by -own", vendored, " -own=example.org/other", foreign},
	} {
		t.Run(c.name, func(t *testing.T) {
			modules := t.TempDir()
			check(t, os.CopyFS(modules, os.DirFS(filepath.Join(testbed.Root, "testdata", "programs", "owned"))))
			app := filepath.Join(modules, "app")
			c.join(t, app)
			goIn(t, app, "build", testbed.Instrumented+c.flag, "-o", "app")
			cmd, folder := testbed.Recorder(t, filepath.Join(app, "app"), "")
			testbed.Succeed(t, cmd)
			slowest := testbed.ReportOf(t, "-slowest=Checkout", folder).Slowest
			if len(slowest) == 0 || slowest[0].Cause == nil {
				t.Fatalf("no slow call has a cause: %+v", slowest)
			}
			if cause := *slowest[0].Cause; !strings.Contains(cause, c.want) || c.want == own && strings.Contains(cause, foreign) {
				t.Errorf("the cause is %q, want it in %s", cause, c.want)
			}
		})
	}
}

func goIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	testbed.Succeed(t, cmd)
}
