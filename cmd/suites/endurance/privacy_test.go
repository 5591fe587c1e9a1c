//go:build linux

package endurance

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
)

func TestPrivacy(t *testing.T) {
	binary := testbed.Build(t, strainPackage, testbed.Instrumented)
	for name, test := range map[string]func(*testing.T, string){
		"permissions": permissions, "names in use": namesInUse, "linked folder": linkedFolder,
		"setuid": setuid, "group reader": groupReader, "wrong values": wrongValues,
	} {
		t.Run(name, func(t *testing.T) { test(t, binary) })
	}
}

// afterShell runs a script in dir, and then strain with the shell's PID.
func afterShell(binary, dir, script string, env ...string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script+"\nexec \"$0\" nothing 0", binary)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	return cmd
}

// runsOn wants the program to do its work, and to say one line, or none.
func runsOn(t *testing.T, cmd *exec.Cmd, says string) {
	t.Helper()
	result := testbed.Succeed(t, cmd)
	oneLine := strings.HasPrefix(result.Stderr, "latecc: ") && strings.Count(result.Stderr, "\n") == 1 && !strings.Contains(result.Stderr, "\x1b")
	if !strings.HasPrefix(result.Stdout, "euid ") || (says != "") != oneLine || !strings.Contains(result.Stderr, says) || says == "" && result.Stderr != "" {
		t.Errorf("got %+v, want the program's output, and %q on stderr", result, says)
	}
}

func wantEmpty(t *testing.T, folder string) {
	t.Helper()
	if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
		t.Errorf("%s holds %v, %v", folder, entries, err)
	}
}

func permissions(t *testing.T, binary string) {
	for access, want := range map[string][2]fs.FileMode{"": {0o700, 0o600}, "user": {0o700, 0o600}, "group": {0o750, 0o660}} {
		for _, umask := range []string{"000", "077"} {
			dir := t.TempDir()
			runsOn(t, afterShell(binary, dir, "umask "+umask, "LATECC_ACCESS="+access), "")
			folder := filepath.Join(dir, "latecc.out")
			if got := [2]fs.FileMode{stat(t, folder).Mode().Perm(), stat(t, onlyRecording(t, folder)).Mode().Perm()}; got != want {
				t.Errorf("LATECC_ACCESS=%s, umask %s: folder and file are %v, want %v", access, umask, got, want)
			}
		}
	}
}

// namesInUse takes the names that the process will try, with a file and with links.
func namesInUse(t *testing.T, binary string) {
	testbed.SpoilsRecordings(t)
	dir := t.TempDir()
	cmd := afterShell(binary, dir, "read go")
	stdin, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())

	folder, victim, absent := filepath.Join(dir, "latecc.out"), filepath.Join(dir, "victim"), filepath.Join(dir, "absent")
	check(t, os.Mkdir(folder, 0o700))
	check(t, os.WriteFile(victim, []byte("precious"), 0o600))
	check(t, os.Symlink(absent, filepath.Join(folder, ".gitignore")))
	now := time.Now().Unix()
	for second := range int64(120) {
		name := fmt.Sprintf("%s/strain-%d-%d-", folder, now+second, cmd.Process.Pid)
		for attempt, plant := range []func(string) error{
			func(path string) error { return os.Link(victim, path) },
			func(path string) error { return os.Symlink(victim, path) },
			func(path string) error { return os.Symlink(absent, path) },
		} {
			check(t, plant(fmt.Sprint(name, attempt, store.Suffix)))
		}
	}
	_, err = fmt.Fprintln(stdin)
	check(t, err)
	check(t, cmd.Wait())

	if content, _ := os.ReadFile(victim); string(content) != "precious" {
		t.Errorf("a file was overwritten with %.20q", content)
	}
	if _, err := os.Stat(absent); err == nil {
		t.Error("a dangling link was followed")
	}
	fourth, _ := filepath.Glob(folder + "/*-3" + store.Suffix)
	if len(fourth) != 1 {
		t.Fatalf("the process did not move on to a free name: %q", fourth)
	}
	wantCalls(t, testbed.ReportOf(t, fourth[0]), "main.main", 1)
}

func linkedFolder(t *testing.T, binary string) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	link := filepath.Join(dir, "latecc.out")
	check(t, os.Symlink(elsewhere, link))
	runsOn(t, afterShell(binary, dir, ""), "not recording")
	wantEmpty(t, elsewhere)

	t.Run("of another user", func(t *testing.T) {
		testbed.NeedRoot(t)
		check(t, os.Chmod(dir, 0o777))
		check(t, os.Lchown(link, testbed.Nobody, testbed.Nobody))
		for _, name := range []string{link, link + "/", link + "/.", link + "/below"} {
			runsOn(t, afterShell(binary, dir, "", "LATECC_OUT="+name), "not recording")
			wantEmpty(t, elsewhere)
		}
		// A link on the way is no trap where strangers cannot write, as with a deploy user's "current".
		check(t, os.Chmod(dir, 0o755))
		runsOn(t, afterShell(binary, dir, "", "LATECC_OUT="+link+"//new/below/"), "")
		onlyRecording(t, filepath.Join(elsewhere, "new", "below"))
		check(t, os.Lchown(link, 0, 0))
	})
	// The user's own link, named on purpose, is no trap.
	runsOn(t, afterShell(binary, dir, "", "LATECC_OUT="+link), "")
	onlyRecording(t, elsewhere)
}

// setuid has root run a program that is set to run as nobody.
func setuid(t *testing.T, binary string) {
	testbed.NeedRoot(t)
	dir, privileged := t.TempDir(), filepath.Join(t.TempDir(), "strain")
	testbed.OpenFoldersTo(t, dir)
	check(t, os.Chmod(dir, 0o777))
	testbed.Succeed(t, exec.Command("install", "-o", fmt.Sprint(testbed.Nobody), "-m", "4755", binary, privileged))
	cmd := exec.Command(privileged, "nothing", "0")
	cmd.Dir, cmd.Env = dir, []string{"LATECC_OUT=" + dir, "LATECC_MODE=wrong", "LATECC_ACCESS=group"}
	result := testbed.Succeed(t, cmd)
	if figures(t, result.Stdout)["euid"] != testbed.Nobody {
		t.Skip("the temporary folder is mounted nosuid")
	}
	wantEmpty(t, dir)
	if !strings.Contains(result.Stderr, "privileges") || strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("stderr is %q", result.Stderr)
	}
}

func groupReader(t *testing.T, binary string) {
	testbed.NeedRoot(t)
	testbed.OpenFoldersTo(t, filepath.Dir(testbed.Latecc))
	for access, status := range map[string]int{"user": 1, "group": 0} {
		dir := t.TempDir()
		testbed.OpenFoldersTo(t, dir)
		runsOn(t, afterShell(binary, dir, "", "LATECC_ACCESS="+access), "")
		cmd := exec.Command(testbed.Latecc, "report")
		cmd.Dir, cmd.SysProcAttr = dir, testbed.AsNobody(t, os.Getegid())
		if got := testbed.Run(t, cmd); got.Status != status || status != 0 && !strings.Contains(got.Stderr, "permission denied") {
			t.Errorf("another user of the group, with LATECC_ACCESS=%s: status %d, %s", access, got.Status, got.Stderr)
		}
	}
}

func wrongValues(t *testing.T, binary string) {
	for _, setting := range []string{
		"LATECC_MODE=fast", "LATECC_MODE=a\nb\x1b[2J", "LATECC_MODE=" + strings.Repeat("x", 100_000),
		"LATECC_LIMIT=lots", "LATECC_LIMIT=0", "LATECC_LIMIT=-1MiB", "LATECC_LIMIT=17GiB", "LATECC_LIMIT=99999999999999999999", "LATECC_LIMIT=64MB",
		"LATECC_ACCESS=world", "LATECC_CLOCK=sundial",
	} {
		dir := t.TempDir()
		name, _, _ := strings.Cut(setting, "=")
		runsOn(t, afterShell(binary, dir, "", setting), name+"=")
		path := onlyRecording(t, filepath.Join(dir, "latecc.out"))
		p, err := store.ReadProcess(path)
		check(t, err)
		if p.Mode != layout.ModeAuto || p.Limit != 256<<20 || stat(t, path).Mode().Perm() != 0o600 {
			t.Errorf("%.40q did not fall back to the defaults: %+v", setting, p)
		}
	}
	for _, folder := range []string{binary, binary + "/below", strings.Repeat("long/", 2000)} {
		runsOn(t, afterShell(binary, t.TempDir(), "", "LATECC_OUT="+folder), "set LATECC_OUT")
	}
}
