package scripts

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/suites/testbed"
)

func eachShell(t *testing.T, test func(t *testing.T, shell string)) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip("needs " + shell)
			}
			test(t, shell)
		})
	}
}

func TestShellsReadACommandBack(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a-=-'\"\\ $`(){}[]*?~!#;&|<>%^é\n\x1b")
	words, want := []string{"printf", `%s\n`}, ""
	for range 500 {
		var word []rune
		for range random.IntN(7) {
			word = append(word, alphabet[random.IntN(len(alphabet))])
		}
		words, want = append(words, string(word)), want+display.Clean(string(word))+"\n"
	}
	eachShell(t, func(t *testing.T, shell string) {
		cmd := exec.Command(shell, "-c", display.Command(words))
		cmd.Dir = t.TempDir()
		if got := testbed.Succeed(t, cmd).Stdout; got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

// An X is typed after each tab, to show whether the shell has added a space.
func TestCompletion(t *testing.T) {
	cases := [][2]string{
		{"latecc rep", "latecc report X"},
		{"latecc help ove", "latecc help overhead X"},
		{"latecc report -nodec", "latecc report -nodecount=X"},
		{"latecc report -sort=bl", "latecc report -sort=blocked X"},
		{"latecc report --sort bl", "latecc report --sort blocked X"},
		{"latecc run -n=3 -benchme", "latecc run -n=3 -benchmem X"},
		{"latecc export -format=fol", "latecc export -format=folded X"},
		{"latecc cache bu", "latecc cache build X"},
		{"latecc report -tree some", "latecc report -tree some.latecc X"},
		{"latecc export -o=some", "latecc export -o=some.latecc X"},
		{"latecc run . -- -benchme", "latecc run . -- -benchmeX"},
	}
	setUp := map[string]string{
		"bash": `eval "$(latecc completion bash)"`,
		"zsh":  `bindkey -e; autoload -U compinit; compinit -u; eval "$(latecc completion zsh)"`,
		"fish": `latecc completion fish | source`,
	}
	eachShell(t, func(t *testing.T, shell string) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "some.latecc"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		keyboard := startInTerminal(t, dir, shell, map[string]string{"bash": "--norc", "zsh": "-f", "fish": "--private"}[shell])
		// enter has the line's output written to a file, and waits for that.
		enter := func(keys, file string) string {
			fmt.Fprintf(keyboard, "%s >%s\n", keys, file)
			for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
				if text, _ := os.ReadFile(filepath.Join(dir, file)); len(text) > 0 {
					return strings.TrimSpace(string(text))
				}
			}
			t.Fatalf("%q had no result", keys)
			return ""
		}
		enter(setUp[shell]+"; echo ready", "ready")
		for i, c := range cases {
			const startOfLine, endOfLine = "\x01", "\x05"
			if got := enter(c[0]+"\tX"+startOfLine+"echo "+endOfLine, fmt.Sprint("line", i)); got != c[1] {
				t.Errorf("%q became %q, want %q", c[0], got, c[1])
			}
		}
	})
}

func startInTerminal(t *testing.T, dir, shell string, args ...string) (keyboard io.Writer) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	check(err)
	t.Cleanup(func() { master.Close() })
	fd := int(master.Fd())
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 200}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	check(err)
	defer terminal.Close()

	// fish would otherwise start to read every manual page, in the background.
	check(os.MkdirAll(filepath.Join(dir, ".local/share/fish/generated_completions"), 0o700))
	cmd := exec.CommandContext(t.Context(), shell, args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TERM=xterm", "PATH=" + os.Getenv("PATH")}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })               // it is killed
	go func() { _, _ = io.Copy(io.Discard, master) }() // until the shell has ended
	return master
}
