package intern

import (
	"sort"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A codeKey is the same in builds that have the same code for a function, and seldom otherwise.
type codeKey struct {
	symbol string
	size   int
}

// CodeAt returns the compiled function of the recording that holds an instruction, or nil, and its offset there.
func (t *Table) CodeAt(pc layout.PC) (code *profile.Code, offset int) {
	i := sort.Search(len(t.code), func(i int) bool { return t.code[i].End > pc })
	if i == len(t.code) || pc < t.code[i].Entry {
		return nil, 0
	}
	c := &t.code[i]
	key := codeKey{c.Name, int(c.End - c.Entry)}
	if t.byCode[key] == nil {
		t.byCode[key] = &profile.Code{Function: t.FunctionOf(c.Symbol), Symbol: key.symbol, Size: key.size, Process: t.process}
		t.Code = append(t.Code, t.byCode[key])
	}
	return t.byCode[key], int(pc - c.Entry)
}

// AddCode gives the profile the recording's compiled functions that were called.
func (t *Table) AddCode() {
	for _, c := range t.code {
		if t.Known(c.Symbol) != nil {
			t.CodeAt(c.Entry)
		}
	}
}

// Origin returns the number by which an entry has one.
func (t *Table) Origin(origin profile.Origin) uint32 {
	if origin != (profile.Origin{}) && t.origins[origin] == 0 {
		t.Origins = append(t.Origins, origin)
		t.origins[origin] = uint32(len(t.Origins))
	}
	return t.origins[origin]
}

// OriginOfSample is Origin for the instruction that a sample hit.
func (t *Table) OriginOfSample(s *recording.Sample) uint32 {
	origin := profile.Origin{InProbe: s.Kind == layout.SampleFastProbe}
	if s.Stack == nil || len(s.Stack.Frames) == 0 {
		return t.Origin(origin)
	}
	if origin.Code, origin.Offset = t.CodeAt(s.Stack.PC); origin.Code != nil && s.Kind == layout.SampleCode {
		origin.Line = s.Stack.Frames[0].Line
	}
	return t.Origin(origin)
}
