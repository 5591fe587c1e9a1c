//go:build linux

package endurance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
)

// TestWindowOnAGrowingRecording reads while new contexts fill the file as fast as they can.
func TestWindowOnAGrowingRecording(t *testing.T) {
	program, ledger := testbed.Build(t, strainPackage, testbed.Instrumented), filepath.Join(t.TempDir(), "acknowledged")
	check(t, os.WriteFile(ledger, make([]byte, 16), 0o600))
	for range sized(2, 30) {
		cmd, folder := testbed.Recorder(t, program, "full", "acknowledge", "2", ledger)
		cmd.Env = append(cmd.Env, "LATECC_LIMIT=32MiB")
		check(t, cmd.Start())
		handle := awaitRecording(t, folder)
		first, err := handle.Read()
		check(t, err)
		last, err := handle.Read()
		check(t, err)
		handle.Close()
		check(t, cmd.Process.Kill())
		_ = cmd.Wait() // it reports the signal
		r, err := last.Since(first, recording.Query{})
		check(t, err)
		if r.Damage != "" {
			t.Errorf("a sound recording was read as damaged: %s", r.Damage)
		}
	}
}

// TestSnapshotsOfAGrowingRecording reads each snapshot back, as a later command would.
func TestSnapshotsOfAGrowingRecording(t *testing.T) {
	program, ledger := testbed.Build(t, strainPackage, testbed.Instrumented), filepath.Join(t.TempDir(), "acknowledged")
	check(t, os.WriteFile(ledger, make([]byte, 16), 0o600))
	// A process stops growing at its limit, so each gives only a few.
	const each = 4
	for range sized(12, 200) / each {
		cmd, folder := testbed.Recorder(t, program, "full", "acknowledge", "2", ledger)
		check(t, cmd.Start())
		awaitRecording(t, folder).Close()
		snapshots := t.TempDir()
		for i := range each {
			testbed.Succeed(t, exec.Command(testbed.Latecc, "snapshot", "-o", filepath.Join(snapshots, strconv.Itoa(i)+store.Suffix), folder))
		}
		check(t, cmd.Process.Kill())
		_ = cmd.Wait() // it reports the signal
		var calls int
		for _, path := range recordingsIn(snapshots) {
			r, err := store.Read(path)
			check(t, err)
			if r.Damage != "" {
				t.Errorf("a snapshot is damaged: %s", r.Damage)
			}
			if len(r.Calls) <= calls {
				t.Errorf("a snapshot has %d contexts after one with %d, so the recording did not grow", len(r.Calls), calls)
			}
			calls = len(r.Calls)
		}
		check(t, os.RemoveAll(snapshots))
		check(t, os.RemoveAll(folder))
	}
}

func awaitRecording(t *testing.T, folder string) *store.Handle {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if paths := recordingsIn(folder); len(paths) > 0 {
			// Its header may not be whole yet.
			if handle, err := store.OpenHandle(paths[0]); err == nil {
				return handle
			}
		}
	}
	t.Fatal("the program made no recording")
	return nil
}
