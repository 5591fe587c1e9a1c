package compiled

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/sourcefile"
	"latecc/pass/dump"
)

// A Disassembly is the plain build's code for one compiled function.
type Disassembly struct {
	Function string `json:"function"`
	Symbol   string `json:"symbol"`
	// Only says that it has just the instructions of the selected functions that are inlined into it.
	Only         bool          `json:"only_inlined"`
	SelfNS       *int64        `json:"self_ns"`
	Instructions []Instruction `json:"instructions"`
}

// An Instruction has null for its time in count mode, and for its count without block counters.
type Instruction struct {
	Offset int    `json:"offset"`
	Text   string `json:"text"`
	// Function is the one whose line this is, which may be inlined.
	Function string  `json:"function"`
	File     string  `json:"file"`
	Line     int     `json:"line"`
	Source   *string `json:"source"`
	SelfNS   *int64  `json:"self_ns"`
	ErrorNS  *int64  `json:"error_ns"`
	Count    *uint64 `json:"count"`
	// CountError is the most that calls under way can have put it off by.
	CountError uint64 `json:"count_error,omitzero"`
}

// Disassemble returns the code that holds the selected functions, with the most time first, and how many more the limit cut.
func Disassemble(ctx context.Context, p *profile.Profile, sel filter.Selection) (all []Disassembly, more int, err error) {
	codes := holding(p, sel)
	if len(codes) == 0 && len(p.Code) > 0 {
		return nil, 0, cmp.Or(sel.Check(p), fmt.Errorf("no function that matches %v has probes, as those of the runtime and of assembly do not; use go tool objdump", sel.Match))
	}
	if sel.Limit > 0 && len(codes) > sel.Limit {
		codes, more = codes[:sel.Limit], len(codes)-sel.Limit
	}
	program, err := Ask(ctx, p, codes, nil)
	if err != nil {
		return nil, 0, fmt.Errorf("the instructions come from the compiler, but %w", err)
	}
	finder := sourcefile.NewFinder(p)
	for _, code := range codes {
		if f := program.Functions[code]; f != nil {
			if d := f.Disassembly(sel, finder); len(d.Instructions) > 0 {
				all = append(all, d)
			}
		}
	}
	if len(program.Changed) > 0 || len(all) == 0 {
		return nil, 0, fmt.Errorf("the source of %s has changed since the run, or it compiles differently here; run the program again, or give its -tags in GOFLAGS", cmp.Or(append(program.Changed, codes[0])...).Function.Name)
	}
	return all, more, nil
}

// holding returns the compiled copies of the selected functions, and the code that they are known to have run inlined in.
func holding(p *profile.Profile, sel filter.Selection) []*profile.Code {
	holds, cpu := make([]bool, len(p.Functions)), map[*profile.Code]float64{}
	for id, f := range p.Functions {
		holds[id] = sel.Has(f)
	}
	selected := slices.Clone(holds)
	for _, s := range p.Stacks {
		for at := s; selected[s.Function.ID] && at.Inlined && at.Caller != nil; at = at.Caller {
			holds[at.Caller.Function.ID] = holds[at.Caller.Function.ID] || !at.Caller.Inlined
		}
	}
	for i := 0; p.Work != nil && i < len(p.Work.Sites); i++ {
		if site := p.Work.Sites[i]; selected[site.Function.ID] {
			holds[site.Compiled().ID] = true
		}
	}
	for i := range p.Entries {
		cpu[p.OriginOf(&p.Entries[i]).Code] += p.Entries[i].CPU
	}
	codes := slices.DeleteFunc(slices.Clone(p.Code), func(c *profile.Code) bool { return !holds[c.Function.ID] })
	slices.SortStableFunc(codes, func(a, b *profile.Code) int { return cmp.Compare(cpu[b], cpu[a]) })
	return codes
}

// Disassembly has all of f if that is selected, and else what the selected functions have put into it.
func (f *Function) Disassembly(sel filter.Selection, sources *sourcefile.Finder) Disassembly {
	p := f.program.profile
	d := Disassembly{Function: f.Code.Function.Name, Symbol: f.Symbol, Only: !sel.Has(f.Code.Function)}
	var sum float64
	for i, in := range f.Instructions {
		site := &f.Sites[in.Site]
		if d.Only && !f.isWithin(site, sel) {
			continue
		}
		row := Instruction{Offset: in.Offset, Text: in.Text, Function: f.Name(site), File: site.File, Line: site.Line}
		if file := sources.File(f.Code.Function, site.File); file != nil && site.Line > 0 && site.Line <= len(file.Lines) {
			row.Source = &file.Lines[site.Line-1]
		}
		if sum += f.Times[i].CPU; p.Timed {
			row.SelfNS, row.ErrorNS, d.SelfNS = new(model.Round(f.Times[i].CPU)), new(model.Round(f.Times[i].Margin())), new(model.Round(sum))
		}
		if n := f.Count(i); n != nil && model.HasWork(p) {
			row.Count, row.CountError = &n.N, n.Error
		}
		d.Instructions = append(d.Instructions, row)
	}
	return d
}

func (f *Function) isWithin(site *dump.Site, sel filter.Selection) bool {
	name := f.Name(site)
	return sel.Matches(name, profile.PackageOf(name)) || site.Caller >= 0 && f.isWithin(&f.Sites[site.Caller], sel)
}
