package testbed

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"latecc/cmd/suites/rules"
)

// watched has the tests that have called watch, and spoilers the names of those that are exempt.
var watched, spoilers sync.Map

// watch has every recording in a test's temporary folders held to the rules as the test ends,
// however it came there. All that builds or runs a program calls it, so no test can forget.
func watch(t testing.TB) {
	if _, already := watched.LoadOrStore(t, true); already {
		return
	}
	// All of a test's folders lie in one, which is removed after this clean-up.
	folders := filepath.Dir(t.TempDir())
	t.Cleanup(func() {
		for name := t.Name(); name != "."; name = filepath.Dir(name) {
			if _, exempt := spoilers.Load(name); exempt {
				return
			}
		}
		if err := Validate(folders); err != nil {
			t.Error(err)
		}
	})
}

// SpoilsRecordings exempts a test and its subtests from the rules, because it damages or forges recordings.
func SpoilsRecordings(t testing.TB) { spoilers.Store(t.Name(), true) }

// Validate holds every recording below a folder to the rules.
func Validate(folder string) error {
	var broken []error
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".latecc") {
			broken = append(broken, validateFile(path)...)
		}
		return err
	})
	return errors.Join(append(broken, err)...)
}

func validateFile(path string) (broken []error) {
	views, err := rules.Read(Latecc, path)
	if err != nil {
		// A process may be killed between making its file and writing to it.
		if strings.Contains(err.Error(), "stopped before it began to record") || strings.Contains(err.Error(), "the file is empty") {
			return nil
		}
		return []error{err}
	}
	views.KernelCPU = Charged(views.Table.Processes[0])
	for _, breach := range views.Check() {
		broken = append(broken, fmt.Errorf("%s %w", path, breach))
	}
	return broken
}
