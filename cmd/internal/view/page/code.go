package page

import (
	"cmp"
	"context"
	"slices"
	"time"

	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/sourcefile"
)

// A remark is a remarks.Remark, with its function and file by number.
type remark struct {
	At      place        `json:"at"`
	Kind    remarks.Kind `json:"kind"`
	Count   *int64       `json:"count"`
	Exact   flag         `json:"exact"`
	CostNS  int64        `json:"cost_ns"`
	ErrorNS int64        `json:"error_ns"`
	Reason  string       `json:"reason"`
	Remedy  string       `json:"remedy"`
}

// An instruction is a compiled.Instruction, in the code of the function Within.
type instruction struct {
	At     place   `json:"at"`
	Within int     `json:"within"`
	Offset int     `json:"offset"`
	Text   string  `json:"text"`
	SelfNS *int64  `json:"self_ns"`
	Count  *uint64 `json:"count"`
}

// explained is what is known of why lines are slow.
type explained struct {
	remarks []remarks.Remark
	caveats []string
	// code has the most time first.
	code []compiled.Disassembly
}

func explain(ctx context.Context, p *profile.Profile, asksCompiler bool) (e explained) {
	if !p.Timed {
		return e
	}
	var program *compiled.Program
	if asksCompiler {
		// A page does not wait for the whole program to compile, as on a machine that has never built it.
		ctx, stop := context.WithTimeout(ctx, 10*time.Second)
		defer stop()
		program, e.caveats = remarks.Ask(ctx, p, filter.Selection{})
	}
	if e.remarks, _ = remarks.With(program, p, filter.Selection{}); program == nil { // a listing has its own note on the source
		return e
	}
	finder := sourcefile.NewFinder(p)
	for _, f := range program.Functions {
		if d := f.Disassembly(filter.Selection{}, finder); d.SelfNS != nil {
			e.code = append(e.code, d)
		}
	}
	slices.SortFunc(e.code, func(a, b compiled.Disassembly) int {
		return cmp.Or(cmp.Compare(*b.SelfNS, *a.SelfNS), cmp.Compare(a.Symbol, b.Symbol))
	})
	return e
}

func (e *explained) section(x *index, p *profile.Profile) section[remark] {
	if !p.Timed {
		return section[remark]{Unknown: "calls were only counted, so no remark has a cost; run with LATECC_MODE=auto"}
	}
	return section[remark]{Notes: e.caveats, Rows: mapped(e.remarks, func(r remarks.Remark) remark {
		return remark{x.place(model.Place{Function: r.Function, File: r.File, Line: r.Line}), r.Kind, r.Count, flag(r.Exact), r.CostNS, r.ErrorNS, r.Reason, r.Remedy}
	})}
}

// instructions returns those of the functions that fit whole.
func (e *explained) instructions(x *index, most int, cut *cuts) (all columns[instruction]) {
	kept := 0
	for _, d := range e.code {
		if len(all)+len(d.Instructions) > most {
			continue
		}
		kept++
		for _, in := range d.Instructions {
			all = append(all, instruction{x.place(model.Place{Function: in.Function, File: in.File, Line: in.Line}), x.functions.of(d.Function), in.Offset, in.Text, in.SelfNS, in.Count})
		}
	}
	cut.note(kept, len(e.code), "hot functions' instructions", "latecc report -disasm")
	return all
}
