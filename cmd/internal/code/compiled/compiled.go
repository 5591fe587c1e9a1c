// Package compiled asks the compiler about a profile's code. It compiles the source again as
// the recording says that it was built, and takes only the functions that come out the same.
package compiled

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"sort"

	"latecc/cmd/internal/data/profile"
	"latecc/pass/dump"
)

// A Program is what the compiler has said.
type Program struct {
	// Functions has those that are as they ran. Changed lists those that are not.
	Functions map[*profile.Code]*Function
	Changed   []*profile.Code

	profile *profile.Profile
	notes   map[dump.Place][]*dump.Note
}

// A Function is compiled code, with what the profile knows of each instruction.
type Function struct {
	*dump.Function
	Code *profile.Code
	// Times parallels the Instructions.
	Times []Time

	program *Program
}

// A Time is the CPU that samples have put somewhere.
type Time struct {
	CPU       float64
	Variances profile.Variances
}

// Add adds other to t.
func (t *Time) Add(other Time) {
	t.CPU += other.CPU
	t.Variances.Add(other.Variances)
}

// Margin is the half-width of its 95% interval.
func (t Time) Margin() float64 { return t.Variances.Errors(profile.Values{CPU: t.CPU}).CPU }

// Count is how often an instruction ran, or nil without block counters.
func (f *Function) Count(index int) *profile.Count {
	end := f.Size
	if index+1 < len(f.Instructions) {
		end = f.Instructions[index+1].Probed
	}
	return f.Code.CountBefore(end)
}

// Name returns that of a site's function, as the profile spells it.
func (f *Function) Name(site *dump.Site) string { return f.program.profile.Spell(site.Function) }

// Has reports whether a function's compiled code is among those that are as they ran.
func (p *Program) Has(f *profile.Function) bool {
	for code := range p.Functions {
		if code.Function == f {
			return true
		}
	}
	return false
}

// Notes returns those of one kind on a line of a compiled function, or on what is inlined there.
func (p *Program) Notes(at dump.Place, kind dump.NoteKind) []*dump.Note {
	return slices.DeleteFunc(slices.Clone(p.notes[at]), func(n *dump.Note) bool { return n.Kind != kind })
}

// SameLine allows for the ways in which the compiler spells a file's folder.
func SameLine(a, b dump.Place) bool {
	return a.Line == b.Line && path.Base(a.File) == path.Base(b.File)
}

// A collector is written the go command's standard error.
type collector struct {
	// functions has the wanted symbols. A test compiles a package twice.
	functions map[string][]*dump.Function
	notes     map[dump.Place][]*dump.Note
	// complaint is the first line that is neither a record nor a package's heading.
	complaint string
	partial   []byte
}

func (c *collector) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if c.partial = append(c.partial, line...); line[len(line)-1] == '\n' {
			c.addLine(c.partial)
			c.partial = c.partial[:0]
		}
	}
	return len(data), nil
}

func (c *collector) addLine(line []byte) {
	var r dump.Record
	encoded, isRecord := bytes.CutPrefix(line, []byte(dump.Prefix))
	switch {
	case !isRecord || json.Unmarshal(encoded, &r) != nil:
		if c.complaint == "" && !bytes.HasPrefix(line, []byte("#")) {
			c.complaint = string(bytes.TrimSpace(line))
		}
	case r.Note != nil:
		c.notes[r.Note.At[0]] = append(c.notes[r.Note.At[0]], r.Note)
	case r.Function != nil:
		if others, wanted := c.functions[r.Function.Symbol]; wanted {
			c.functions[r.Function.Symbol] = append(others, r.Function)
		}
	}
}

// take adds the functions of one build.
func (p *Program) take(c *collector, codes []*profile.Code) {
	const mostPadding = 64
	for _, code := range codes {
		found := c.functions[code.Symbol]
		if i := slices.IndexFunc(found, func(f *dump.Function) bool { return uint(code.Size-f.Size) < mostPadding }); i >= 0 {
			p.Functions[code] = &Function{Function: found[i], Code: code, Times: make([]Time, len(found[i].Instructions)), program: p}
		} else if len(found) > 0 {
			p.Changed = append(p.Changed, code)
		}
	}
}

// placeSamples also drops a function if a sample's line is no longer that of its instruction.
func (p *Program) placeSamples() {
	for i := range p.profile.Entries {
		e := &p.profile.Entries[i]
		origin := p.profile.OriginOf(e)
		f := p.Functions[origin.Code]
		if f == nil {
			continue
		}
		at := max(sort.Search(len(f.Instructions), func(i int) bool { return f.Instructions[i].Probed > origin.Offset })-1, 0)
		if f.Times[at].Add(Time{e.CPU, e.LineVariances()}); origin.Line > 0 && !f.hasLineNear(at, origin.Line) {
			p.Changed = append(p.Changed, origin.Code)
			delete(p.Functions, origin.Code)
		}
	}
}

// hasLineNear looks on both sides, as what the assembler adds takes the line of a neighbour.
func (f *Function) hasLineNear(at, line int) bool {
	near := f.Instructions[max(at-1, 0):min(at+2, len(f.Instructions))]
	return line == f.Sites[0].Line || slices.ContainsFunc(near, func(in dump.Instruction) bool { return f.Sites[in.Site].Line == line })
}
