// Package intern turns the symbols and stacks of recordings into those of a profile.
package intern

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// A Table adds functions and stacks to a profile, from one recording after another.
type Table struct {
	*profile.Profile
	stacks   *profile.StackSet
	byName   map[string]*profile.Function
	bySymbol map[*recording.Symbol]*profile.Function
	notes    []functionNotes // by ID
	byCode   map[codeKey]*profile.Code
	origins  map[profile.Origin]uint32

	// Of the recording that is being added:
	process   int
	code      []recording.Code
	folders   packageFolders
	sites     map[*recording.Frame][]*profile.Frame // outermost first, by a site's innermost frame
	converted []int32                               // a stack's ID plus 1, by a recorded stack's Index
}

type functionNotes struct {
	// body is its frame at no line in particular.
	body *profile.Frame
	// nearestLine is how far after its start the line is that gave it its File.
	nearestLine uint
}

// NewTable is for an empty profile.
func NewTable(p *profile.Profile) *Table {
	return &Table{
		Profile: p, stacks: profile.NewStackSet(p), byName: map[string]*profile.Function{}, bySymbol: map[*recording.Symbol]*profile.Function{},
		byCode: map[codeKey]*profile.Code{}, origins: map[profile.Origin]uint32{},
	}
}

// Begin turns to a recording.
func (t *Table) Begin(r *recording.Recording) {
	t.process, t.code = len(t.Processes), r.Code
	t.folders, t.sites, t.converted = newPackageFolders(r), map[*recording.Frame][]*profile.Frame{}, make([]int32, len(r.Calls))
}

// WithEarlierReading calls add for an earlier reading of the recording, which numbers its stacks differently.
func (t *Table) WithEarlierReading(add func()) {
	converted := t.converted
	t.converted = nil
	add()
	t.converted = converted
}

// Lookup returns the function of a linker symbol, or nil if the profile has none yet.
func (t *Table) Lookup(symbol string) *profile.Function { return t.byName[t.Spell(symbol)] }

// Known returns a symbol's function if FunctionOf has been asked for it, and else nil.
func (t *Table) Known(symbol *recording.Symbol) *profile.Function { return t.bySymbol[symbol] }

// Named returns the function of a name, which it adds if need be.
func (t *Table) Named(name string) *profile.Function {
	f := t.byName[name]
	if f == nil {
		f = &profile.Function{ID: len(t.Functions), Name: name}
		t.Functions, t.notes, t.byName[name] = append(t.Functions, f), append(t.notes, functionNotes{}), f
	}
	return f
}

// FunctionOf returns a symbol's, which it adds if need be.
func (t *Table) FunctionOf(symbol *recording.Symbol) *profile.Function {
	f := t.bySymbol[symbol]
	if f == nil {
		f = t.Named(t.Spell(symbol.Name))
		f.StartLine, t.bySymbol[symbol] = symbol.StartLine, f
		if name := cmp.Or(symbol.LinkName, symbol.Name); !slices.Contains(f.Symbols[:min(len(f.Symbols), 256)], name) {
			f.Symbols = append(f.Symbols, name)
		}
	}
	return f
}
