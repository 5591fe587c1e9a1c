// Package codediff reads from two binaries how far the probes disturbed the code.
// It trusts nothing that the pass says: probes are known by their instructions.
package codediff

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Result compares an instrumented binary with the plain one.
type Result struct {
	Code     Code     `json:"code"`
	Inlining Inlining `json:"inlining"`
	Text     Size     `json:"text_bytes"`
	Binary   Size     `json:"binary_bytes"`
}

// Code counts the functions of the program and its libraries, probed or not.
type Code struct {
	Functions int `json:"functions"`
	// Identical functions have the same instructions but for probes and padding.
	Identical     int          `json:"identical"`
	Probed        int          `json:"probed"`
	BlockCounters int          `json:"block_counters"`
	FramesChanged int          `json:"frames_changed"`
	Different     []Difference `json:"different"`
	Runtime       Runtime      `json:"runtime"`
}

// A Difference is the first reason why a function is not identical.
type Difference struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Runtime counts the functions that latecc means to change, which are in no other figure.
type Runtime struct {
	Functions int `json:"functions"`
	Identical int `json:"identical"`
	// Changed functions have a hook, or use a field that latecc's fields have moved.
	Changed []string `json:"changed"`
	// Added functions are latecc's, and those without probes that only it calls.
	Added []string `json:"added"`
}

// Inlining counts the plain binary's inlined call sites.
type Inlining struct {
	Sites int `json:"sites"`
	// Changed sites are in one binary only.
	Changed   int      `json:"changed"`
	ChangedIn []string `json:"changed_in"`
}

// A Size is in bytes.
type Size struct {
	Plain        int64 `json:"plain"`
	Instrumented int64 `json:"instrumented"`
}

// ErrStripped says that a binary was linked with -s.
var ErrStripped = errors.New("it has no symbol table")

// Compare reads the binaries at two paths.
func Compare(plainPath, instrumentedPath string) (*Result, error) {
	plain, err := load(plainPath)
	if err != nil {
		return nil, fmt.Errorf("cannot read the code of %s: %w", plainPath, err)
	}
	instrumented, err := load(instrumentedPath)
	if err != nil {
		return nil, fmt.Errorf("cannot read the code of %s: %w", instrumentedPath, err)
	}
	r := &Result{
		Code:     Code{Different: []Difference{}, Runtime: Runtime{Changed: []string{}, Added: []string{}}},
		Inlining: Inlining{ChangedIn: []string{}},
		Text:     Size{plain.textSize, instrumented.textSize},
		Binary:   Size{plain.fileSize, instrumented.fileSize},
	}
	unmatched := map[string]*function{}
	for _, f := range instrumented.functions {
		unmatched[f.key] = f
	}
	for _, f := range plain.functions {
		r.add(f, unmatched[f.key])
		delete(unmatched, f.key)
	}
	for _, f := range instrumented.functions {
		if unmatched[f.key] != nil {
			r.addNew(f)
		}
	}
	return r, nil
}

// timerHooks are where latecc follows a benchmark's timer. They count with the runtime.
var timerHooks = []string{"testing.(*B).runN", "testing.(*B).ResetTimer", "testing.(*B).StartTimer", "testing.(*B).StopTimer", "testing.(*B).launch"}

// add counts a plain function and its twin, which is nil if there is none.
func (r *Result) add(plain, twin *function) {
	reason, probed, frameChanged := "only in the plain binary", false, false
	var twinSites []string
	if twin != nil {
		body := twin.disassemble()
		if probed = twin.image.arch.markProbes(body); probed {
			r.Code.BlockCounters += markCounters(twin.image.arch, body)
		}
		reason = firstDifference(essence(plain, plain.disassemble()), essence(twin, body))
		if before, after := plain.frameSize(), twin.frameSize(); before != after {
			reason, frameChanged = fmt.Sprintf("its frame went from %d to %d bytes", before, after), true
		}
		twinSites = twin.inlinedSites()
	}
	if runtime := &r.Code.Runtime; plain.inRuntime() && !probed || slices.Contains(timerHooks, plain.name) {
		if runtime.Functions++; reason == "" {
			runtime.Identical++
		} else {
			runtime.Changed = append(runtime.Changed, plain.name)
		}
		return
	}
	if reason != "" && strings.Contains(plain.name, "[go.shape.") {
		reason += "; the linker may have kept another package's copy of this generic function"
	}
	if frameChanged {
		r.Code.FramesChanged++
	}
	r.Code.count(plain.name, reason, probed)
	r.Inlining.count(plain.name, plain.inlinedSites(), twinSites)
}

// addNew counts a function that only the instrumented binary has.
func (r *Result) addNew(f *function) {
	if f.inRuntime() || !f.image.arch.markProbes(f.disassemble()) {
		r.Code.Runtime.Added = append(r.Code.Runtime.Added, f.name)
		return
	}
	r.Code.count(f.name, "only in the instrumented binary", true)
	r.Inlining.count(f.name, nil, f.inlinedSites())
}

func (c *Code) count(name, reason string, probed bool) {
	if c.Functions++; reason == "" {
		c.Identical++
	} else {
		c.Different = append(c.Different, Difference{name, reason})
	}
	if probed {
		c.Probed++
	}
}

func (in *Inlining) count(name string, before, after []string) {
	in.Sites += len(before)
	changed := len(before) + len(after)
	slices.Sort(after)
	for _, site := range before {
		if i, found := slices.BinarySearch(after, site); found {
			after, changed = slices.Delete(after, i, i+1), changed-2
		}
	}
	if changed > 0 {
		in.Changed, in.ChangedIn = in.Changed+changed, append(in.ChangedIn, name)
	}
}
