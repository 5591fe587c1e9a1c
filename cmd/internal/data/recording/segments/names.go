package segments

import (
	"cmp"
	"slices"
	"sort"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// names is what a file says of the program's code.
type names struct {
	symbols []*recording.Symbol
	sites   map[layout.PC]site
	// functions are the probed ones that were called, by entry. byNumber has them too.
	functions []*function
	byNumber  map[uint32]*function
	starts    map[*recording.Symbol]*recording.Symbol
	code      []recording.Code

	// These let a later reading of the same file add only what is new.
	byRef      map[layout.Ref]*recording.Symbol
	byKey      map[uint64]*recording.Symbol
	newestSite layout.Ref
}

type site struct {
	frames []recording.Frame
	code   fold.Code
}

type function struct {
	*layout.Function
	symbol *recording.Symbol
	// body stands for its PCs that the process had no time to name.
	body site
}

// maxInlineDepth is the most frames that the runtime gives a site.
const maxInlineDepth = 32

func newNames() *names {
	return &names{
		sites: map[layout.PC]site{}, byNumber: map[uint32]*function{}, starts: map[*recording.Symbol]*recording.Symbol{},
		byRef: map[layout.Ref]*recording.Symbol{}, byKey: map[uint64]*recording.Symbol{},
	}
}

// update adds the file's names, and returns n.
func (n *names) update(f *file) *names {
	byRef, byKey := n.byRef, n.byKey
	files := make(map[layout.Ref]layout.Ref, len(byRef))
	for ref, raw := range list(f, f.header.Symbols, func(s *layout.Symbol) layout.Ref { return s.Next }) {
		s := byKey[raw.Key]
		if s == nil {
			s = &recording.Symbol{ID: raw.Key, Name: f.text(raw.Name), StartLine: int(raw.StartLine), Wrapper: raw.Flags&layout.SymbolWrapper != 0}
			n.symbols, byKey[raw.Key] = append(n.symbols, s), s
		}
		if raw.LinkName != 0 {
			s.Name, s.LinkName = f.text(raw.Name), f.text(raw.LinkName)
		}
		s.Inlined, s.PureLeaf = s.Inlined || raw.Flags&layout.SymbolInlined != 0, s.PureLeaf || raw.Flags&layout.SymbolPureLeaf != 0
		s.Probed = s.Probed || raw.Flags&layout.SymbolProbed != 0
		byRef[ref], files[ref] = s, raw.File
	}
	for ref, raw := range list(f, f.header.Sites, func(s *layout.Site) layout.Ref { return s.Next }) {
		if ref == n.newestSite {
			break
		}
		frames := array[layout.Frame](f, ref, unsafe.Sizeof(*raw), min(raw.Depth, maxInlineDepth))
		s := site{code: fold.Code{Chain: layout.ChainOf(frames)}}
		for _, frame := range frames {
			// One that is missing was made while a live file was being copied.
			if symbol := byRef[frame.Symbol]; symbol != nil {
				s.frames, s.code.Symbol = append(s.frames, recording.Frame{Symbol: symbol, File: f.text(frame.File), Line: int(frame.Line)}), uint32(frame.Symbol)
			}
		}
		n.sites[raw.PC] = s
	}
	n.newestSite, n.functions, n.code = f.header.Sites, nil, nil
	for _, raw := range list(f, f.header.Functions, func(r *layout.Function) layout.Ref { return r.Next }) {
		if symbol := byRef[raw.Symbol]; symbol != nil {
			body := site{[]recording.Frame{{Symbol: symbol, File: f.text(files[raw.Symbol])}}, fold.Code{Symbol: uint32(raw.Symbol), Chain: layout.ChainOf([]layout.Frame{{Symbol: raw.Symbol}})}}
			called := &function{raw, symbol, body}
			n.functions, n.byNumber[raw.Cell+1] = append(n.functions, called), called
		}
	}
	slices.SortFunc(n.functions, func(a, b *function) int { return cmp.Compare(a.Entry, b.Entry) })
	n.listCode()
	return n
}

func (n *names) listCode() {
	compiled := map[*function]*recording.Symbol{}
	for pc, s := range n.sites {
		if len(s.frames) > 0 {
			compiled[n.functionAt(pc)] = s.frames[len(s.frames)-1].Symbol
		}
	}
	for _, f := range n.functions {
		if symbol := cmp.Or(compiled[f], f.symbol); f.symbol.IsProgram() {
			n.code = append(n.code, recording.Code{Symbol: f.symbol, Name: cmp.Or(symbol.LinkName, symbol.Name), Entry: f.Entry, End: f.End})
		}
	}
}

// functionAt returns nil unless a PC is in a function that was called through probes.
func (n *names) functionAt(pc layout.PC) *function {
	if i := sort.Search(len(n.functions), func(i int) bool { return n.functions[i].Entry > pc }); i > 0 && pc < n.functions[i-1].End {
		return n.functions[i-1]
	}
	return nil
}

// site has no frames for a PC of which nothing is known.
func (n *names) site(pc layout.PC) site {
	if s, ok := n.sites[pc]; ok {
		return s
	}
	if f := n.functionAt(pc); f != nil {
		return f.body
	}
	return site{code: fold.Code{Symbol: ^uint32(pc), Chain: uint32(pc) << 1}}
}

// symbol returns that of a function's number, or nil.
func (n *names) symbol(number uint32) *recording.Symbol {
	if f := n.byNumber[number]; f != nil {
		return f.symbol
	}
	return nil
}

// unstarted returns the frame in which a function's goroutines wait for their first run. It has a
// name of its own, since that time is no part of any call.
func (n *names) unstarted(entry recording.Frame) []recording.Frame {
	of := entry.Symbol
	if n.starts[of] == nil {
		n.starts[of] = &recording.Symbol{ID: ^of.ID, Name: of.Name + ".gostart", StartLine: of.StartLine}
	}
	entry.Symbol = n.starts[of]
	return []recording.Frame{entry}
}
