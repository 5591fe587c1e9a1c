//go:build linux

package endurance

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
)

// TestSIGKILL kills a program whose recording is growing, at random moments from
// its start-up on, and holds the count against the calls that it had acknowledged.
func TestSIGKILL(t *testing.T) {
	const kills, goroutines = 200, 3
	program := testbed.Build(t, strainPackage, testbed.Instrumented)
	random := rand.New(rand.NewPCG(6, 6))
	ledger := filepath.Join(t.TempDir(), "acknowledged")
	acknowledged := func() (sum uint64) {
		words, err := os.ReadFile(ledger)
		check(t, err)
		for ; len(words) > 0; words = words[8:] {
			sum += binary.LittleEndian.Uint64(words)
		}
		return sum
	}

	var inStartUp, withCalls int
	for opened := 0; opened < kills; {
		mode := []string{"auto", "full", "count"}[random.IntN(3)]
		check(t, os.WriteFile(ledger, make([]byte, 8*goroutines), 0o600))
		cmd, folder := testbed.Recorder(t, program, mode, "acknowledge", strconv.Itoa(goroutines), ledger)
		check(t, cmd.Start())
		delay := time.Duration(random.Int64N(int64(3 * time.Millisecond)))
		if random.IntN(4) != 0 {
			for deadline := time.Now().Add(time.Minute); acknowledged() == 0 && time.Now().Before(deadline); {
				time.Sleep(time.Millisecond)
			}
			delay *= 5
		}
		time.Sleep(delay)
		check(t, cmd.Process.Kill())
		_ = cmd.Wait() // it reports the signal
		want := acknowledged()

		paths := recordingsIn(folder)
		if len(paths) == 0 && want == 0 {
			inStartUp++
			continue
		}
		r, err := store.Read(onlyRecording(t, folder))
		// Before its header is whole, a process has run none of the program.
		if err != nil && want == 0 && (strings.Contains(err.Error(), "before it began") || strings.Contains(err.Error(), "is empty")) {
			inStartUp++
			continue
		}
		check(t, err)
		p := merge.Build(r)
		var got uint64
		if step := p.Function("main.step"); step != nil {
			got = step.Calls
			withCalls++
		}
		// Each goroutine can be within one call that it has not acknowledged.
		if got < want || got > want+goroutines || r.Damage != "" || !strings.Contains(strings.Join(p.Warnings, "\n"), "SIGKILL") {
			t.Errorf("kill %d, in %s mode: counted %d of %d calls, with the warnings %q", opened, mode, got, want, p.Warnings)
		}
		opened++
		check(t, os.RemoveAll(folder))
	}
	t.Logf("%d recordings opened, %d with calls to check; %d more kills came before the recording began", kills, withCalls, inStartUp)
	if withCalls < kills/2 {
		t.Errorf("only %d kills came after the first call", withCalls)
	}
}
