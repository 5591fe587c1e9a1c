package scripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
)

// The test acts as a user of its own, so that it has a private root to spoil and to sweep.
func TestPrivateRoot(t *testing.T) {
	testbed.NeedRoot(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	user := 1<<30 + os.Getpid()
	root, dir := fmt.Sprint(layout.PrivateRootPrefix, user), t.TempDir()
	if err := os.Chown(dir, user, user); err != nil {
		t.Skipf("no spare user ID: %v", err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	binary := filepath.Join(dir, "family.test")
	testbed.Succeed(t, exec.Command("go", "test", "-C", testbed.Root, "-c", testbed.Instrumented, "-o", binary, "./testdata/programs/family"))
	testbed.OpenFoldersTo(t, dir)
	testbed.OpenFoldersTo(t, filepath.Dir(testbed.Latecc))
	run := func(dir string, args ...string) testbed.Result {
		t.Helper()
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.SysProcAttr = dir, testbed.AsNobody(t, user)
		cmd.SysProcAttr.Credential.Uid = uint32(user)
		return testbed.Succeed(t, cmd)
	}
	wantEmptyRoot := func(when string) {
		t.Helper()
		if left, err := os.ReadDir(root); err != nil || len(left) > 0 {
			t.Errorf("%s: the root has %v, %v", when, left, err)
		}
	}

	gone := filepath.Join(dir, "gone")
	check(os.Mkdir(gone, 0o755))
	run(gone, binary)
	run(dir, "env", "LATECC_OUT=given", binary)
	check(os.Remove(gone))
	if said := run(dir, testbed.Latecc, "clean", "-abandoned").Stdout; !strings.Contains(said, "Removed 1 of 1 recordings") {
		t.Errorf("clean says %q", said)
	}
	wantEmptyRoot("after clean")

	wantRefusal := func(fault string) {
		t.Helper()
		if said := run(dir, binary).Stderr; strings.Count(said, "\n") != 1 || !strings.Contains(said, root+": it must be") {
			t.Errorf("%s: the test says %q", fault, said)
		}
		wantEmptyRoot(fault)
	}
	check(os.Chmod(root, 0o755))
	wantRefusal("open to others")
	check(os.Chmod(root, 0o700))
	check(os.Chown(root, 0, 0))
	wantRefusal("another user's")
	check(os.Remove(root))
	run(dir, "mkdir", "-m", "700", "elsewhere")
	check(os.Symlink(filepath.Join(dir, "elsewhere"), root))
	wantRefusal("a link")
}
