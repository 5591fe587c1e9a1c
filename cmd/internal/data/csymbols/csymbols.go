// Package csymbols names the C functions of a recorded program, from its binary.
package csymbols

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Table has functions by their offset from the start of Go's code, in ascending order.
type Table []function

type function struct {
	name       string
	start, end int64
}

// Read returns the table of the binary at path, if that is still the build that was recorded.
func Read(path, buildID string) (Table, error) {
	// The go command's ID ends in a hash of the binary. One that -ldflags gave does not.
	if strings.Count(buildID, "/") != 3 {
		return nil, errors.New("the program has no build ID to know its binary by; build it without -ldflags=-buildid")
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the binary %s is gone; build it with go build -toolexec=latecc, and keep it", path)
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the binary %s: %w", path, err)
	}
	defer file.Close()
	if buildIDOf(file) != buildID {
		return nil, fmt.Errorf("%s is now another build; put the recorded one back, or run this one", path)
	}
	symbols, _ := file.Symbols() // without them there is no runtime.text
	text := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "runtime.text" })
	if text < 0 {
		return nil, fmt.Errorf("%s has no symbol table; build it without -ldflags=-s", path)
	}
	var table Table
	for _, s := range symbols {
		// The runtime gives an offset of 0 to code that is far from the binary.
		if start := int64(s.Value - symbols[text].Value); elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && start != 0 {
			table = append(table, function{s.Name, start, start + int64(s.Size)})
		}
	}
	slices.SortFunc(table, func(a, b function) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.name, b.name)) })
	return table, nil
}

func buildIDOf(file *elf.File) string {
	const header = 16 // three words, and "Go"
	if section := file.Section(".note.go.buildid"); section != nil {
		if note, err := section.Data(); err == nil && len(note) > header {
			return strings.TrimRight(string(note[header:]), "\x00")
		}
	}
	return ""
}

// NameAt returns the name of the function that holds an offset, spelled as Go code would, or "".
func (t Table) NameAt(offset int64) string {
	after, _ := slices.BinarySearchFunc(t, offset+1, func(f function, start int64) int { return cmp.Compare(f.start, start) })
	if after == 0 || offset >= t[after-1].end {
		return ""
	}
	return "C." + t[after-1].name
}
