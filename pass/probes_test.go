//go:build latecc

package main

import (
	"cmd/compile/internal/base"
	"cmd/internal/obj"
	"cmd/internal/obj/x86"
	"slices"
	"testing"
)

// tinyFunction returns "if CX { return }; call; return" with a frame, after the stock Preprocess.
func tinyFunction(frame int64) *function {
	ctxt := obj.Linknew(&x86.Linkamd64)
	fn := &function{ctxt: ctxt, sym: ctxt.LookupABI("p.f", obj.ABIInternal), newProg: ctxt.NewProg}
	text := ctxt.NewProg()
	text.As, text.From, text.To = obj.ATEXT, obj.Addr{Sym: fn.sym}, obj.Addr{Offset: frame, Val: int32(0)}
	fn.sym.NewFuncInfo().Text = text
	e := fn.after(text)
	early := e.branch(x86.AJCXZQ)
	if frame > 0 {
		e.toRuntime(obj.ACALL, "callee", false)
	}
	e.emit(obj.ARET, obj.Addr{}, obj.Addr{})
	early.To.SetTarget(e.emit(obj.ARET, obj.Addr{}, obj.Addr{}))
	x86.Linkamd64.Preprocess(ctxt, fn.sym, fn.newProg)
	return fn
}

type instruction struct {
	as    obj.As
	depth int32 // of SP below its entry value
}

// split returns a function's own instructions and its probes', as the probe table marks them.
func split(fn *function) (own, probes []instruction) {
	into, depth := &own, int32(0)
	for p := fn.sym.Func().Text; p != nil; p = p.Link {
		if p.As == obj.APCDATA && p.From.Offset == probeTable {
			if into = &probes; p.To.Offset < 0 {
				into = &own
			}
		} else if emitsCode(p) {
			*into = append(*into, instruction{p.As, depth})
		}
		depth += p.Spadj
	}
	return own, probes
}

func TestProbesRunWithoutAFrameAndChangeNothingElse(t *testing.T) {
	for i, frame := range []int64{0, 16, 1024, 1 << 16, 0, 1024} {
		fn, wanted := tinyFunction(frame), 2
		if i >= 4 {
			fn.callableFromRuntime, wanted = true, 0
		}
		before, _ := split(fn)
		x86BackEnd{}.insertProbes(fn)
		after, probes := split(fn)
		if !slices.Equal(before, after) {
			t.Errorf("frame %d: %v became %v", frame, before, after)
		}
		exits := 0
		for _, probe := range probes {
			if probe.depth != 0 {
				t.Errorf("frame %d: %v runs at depth %d", frame, probe.as, probe.depth)
			}
			if probe.as == x86.AJEQ {
				exits++
			}
		}
		if exits != wanted {
			t.Errorf("frame %d: %d exit probes for two returns, want %d", frame, exits, wanted)
		}
	}
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		include, exclude                []string
		compiled, importPath, definedIn string
		want                            bool
	}{
		{nil, nil, "net", "net", "net", true},
		{nil, []string{"^net(/.*)?$"}, "net", "net", "net", false},
		{nil, []string{"^net(/.*)?$"}, "network", "network", "network", true},
		{[]string{"^a.org/"}, nil, "main", "a.org/cmd", "main", true},
		{[]string{"^a.org/p$"}, nil, "a.org/p_test", "a.org/p_test", "a.org/p_test", true},
		{[]string{"^a.org/"}, nil, "a.org/p", "a.org/p", "slices", false},
		{[]string{"^slices$"}, nil, "a.org/p", "a.org/p", "slices", true},
		{[]string{"^a.org/"}, []string{"^a.org/p$"}, "a.org/p", "a.org/p", "a.org/p", false},
	} {
		base.Ctxt = &obj.Link{Pkgpath: c.compiled}
		cfg := config{include: matchers(c.include), exclude: matchers(c.exclude), importPath: c.importPath}
		if cfg.selects(c.definedIn) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
