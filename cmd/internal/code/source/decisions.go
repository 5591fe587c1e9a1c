package source

import (
	"slices"

	"latecc/cmd/internal/code/diagnostics"
	"latecc/cmd/internal/data/profile"
)

// Decisions are the compiler's notes on one function.
type Decisions struct {
	// Verdict is CanInline or CannotInline, or nil if the compiler never looked.
	Verdict *diagnostics.Note
	// Symbols are the Probed and Skipped notes of its compiled copies.
	Symbols []diagnostics.Note
	// InlinedAt are the calls that it replaced.
	InlinedAt []Site
}

// A Site is the outermost call by which a function was inlined.
type Site struct {
	// Caller is nil in a wrapper that the compiler wrote, and in the
	// initialisation of a package's variables.
	Caller  *Function
	Wrapper bool
	Unit    *diagnostics.Unit
	diagnostics.Position
}

// Decisions gives each note to the function that it is about.
func (p *Program) Decisions(units []*diagnostics.Unit) map[*Function]*Decisions {
	all := map[*Function]*Decisions{}
	about := func(f *Function) *Decisions {
		if f == nil {
			return &Decisions{}
		}
		if all[f] == nil {
			all[f] = &Decisions{}
		}
		return all[f]
	}
	for _, unit := range units {
		var imports map[*Package]bool
		if i := slices.IndexFunc(p.Packages, func(pkg *Package) bool { return pkg.Path == unit.ImportPath }); i >= 0 {
			imports = p.Packages[i].Dependencies()
		}
		// The compiler judges a function before it inlines it, under the same name.
		judged := map[string]*Function{}
		for i, note := range unit.Notes {
			switch note.Kind {
			case diagnostics.CanInline, diagnostics.CannotInline:
				judged[note.Name] = p.At(note.Position, unit.ImportPath)
				if d := about(judged[note.Name]); d.Verdict == nil {
					d.Verdict = &unit.Notes[i]
				}
			case diagnostics.Probed, diagnostics.Skipped:
				d := about(p.At(note.Position, unit.ImportPath))
				d.Symbols = append(d.Symbols, note)
			case diagnostics.InlinedCall:
				callee := judged[note.Name]
				if callee == nil {
					callee = p.named(note.Name, unit.ImportPath, imports)
				}
				d := about(callee)
				d.InlinedAt = append(d.InlinedAt, p.site(note.Position, unit))
			}
		}
	}
	return all
}

// named finds what has no verdict in its unit: imports, and generic instances
// that were made in the course of inlining.
func (p *Program) named(name, unit string, imports map[*Package]bool) *Function {
	for _, f := range p.byName[profile.TracebackName(name)] {
		if f.Package.Path == unit {
			return f
		}
	}
	return p.imported(name, imports)
}

func (p *Program) site(at diagnostics.Position, unit *diagnostics.Unit) Site {
	site := Site{Caller: p.Around(at, unit.ImportPath), Wrapper: at.Generated(), Unit: unit, Position: at}
	// The wrapper of a generic instance has the position of its declaration.
	if f := site.Caller; f != nil && f.Generic && f.Start.Line == at.Line && f.Start.Column == at.Column {
		site.Caller, site.Wrapper = nil, true
	}
	return site
}
