package remarks

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/data/model/helpers"
	"latecc/cmd/internal/data/profile"
)

// A duty says which line answers for a stack, and what is being done for it there.
type duty struct {
	// line is nil in the runtime's own goroutines.
	line *profile.Stack
	// library, if not nil, is the function of a toolbox that the line called.
	library *profile.Function
	job     helpers.Job
	// mapGrows says that a Store has to make room.
	inRuntime, mapGrows, collecting bool
}

// isToolbox reports whether a package does just what its caller asks, so that the caller's line is the one to change.
func isToolbox(pkg string) bool {
	return strings.HasPrefix(pkg, "internal/") ||
		slices.Contains([]string{"bufio", "bytes", "container/list", "errors", "fmt", "io", "maps", "reflect", "slices", "sort", "strconv", "strings", "sync", "unicode/utf8"}, pkg)
}

func isCollector(f *profile.Function) bool {
	return slices.Contains([]string{"runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.gcStart", "runtime.bgsweep", "runtime.bgscavenge", "runtime.wbBufFlush"}, f.Name)
}

// dutiesOf is indexed by a stack's ID.
func dutiesOf(p *profile.Profile) []duty {
	type traits struct{ runtime, toolbox, collector, growsMap bool }
	helper, functions := helpers.ByFunction(p), make([]traits, len(p.Functions))
	for id, f := range p.Functions {
		pkg := f.Package()
		functions[id] = traits{
			runtime: helper[id] != nil || pkg == "" || pkg == "internal/abi" || strings.HasPrefix(f.Name, "type:"), toolbox: isToolbox(pkg), collector: isCollector(f),
			growsMap: pkg == "internal/runtime/maps" && (strings.Contains(f.Name, ").grow") || strings.HasSuffix(f.Name, ").rehash")),
		}
	}
	duties := make([]duty, len(p.Stacks))
	for id, s := range p.Stacks {
		var d duty
		if s.Caller != nil {
			d = duties[s.Caller.ID]
		}
		switch f := functions[s.Function.ID]; {
		case f.runtime:
			if h := helper[s.Function.ID]; h != nil && !d.inRuntime {
				d.job = h.Job
			}
			d.inRuntime, d.mapGrows, d.collecting = true, d.mapGrows || f.growsMap, d.collecting || f.collector
		case f.toolbox && d.line != nil:
			d = duty{line: d.line, library: cmp.Or(d.library, s.Function)}
		default:
			d = duty{line: s}
		}
		duties[id] = d
	}
	return duties
}

// formats reports whether all of a library's call is a conversion.
func formats(library *profile.Function) bool { return library != nil && library.Package() == "fmt" }

// kind is empty where there is nothing to remark on.
func (d duty) kind() Kind {
	switch {
	case d.line == nil || d.collecting:
		return ""
	case formats(d.library):
		return Conversion
	case d.job == helpers.Grow || d.job == helpers.Store && d.mapGrows:
		return Growth
	case d.job == helpers.Allocate:
		return Escape
	case d.job.Allocates():
		return Conversion
	case d.library != nil || d.job == helpers.Other:
		return ""
	case d.job == helpers.Copy:
		return Copy
	}
	return Map
}

// A service is what the runtime has done for one line.
type service struct {
	profile.Values
	variances profile.Variances
	// duty is the one with the most CPU. A line can have several, and be inlined in several places.
	duty
	cpu map[duty]float64
}

func (s *service) add(e *profile.Entry, d duty) {
	s.Add(e.Values)
	s.variances.Add(e.LineVariances())
	if formats(d.library) {
		d = duty{line: d.line, library: d.library}
	}
	if s.cpu[d] += e.CPU; s.line == nil || s.cpu[d] > s.cpu[s.duty] {
		s.duty = d
	}
}

// ofRuntime returns the remarks on work that lines gave to the runtime. program may be nil.
func ofRuntime(p *profile.Profile, program *compiled.Program) (all []Remark) {
	type key struct {
		line
		kind Kind
	}
	services, duties, helper := map[key]*service{}, dutiesOf(p), helpers.ByFunction(p)
	collector := service{cpu: map[duty]float64{}}
	var allocated float64
	for i := range p.Entries {
		e := &p.Entries[i]
		d := duties[e.Stack.ID]
		if called := p.OriginOf(e).Allocator; called != nil && helper[called.ID] != nil && !d.inRuntime {
			d.job, d.mapGrows = helper[called.ID].Job, true
		}
		if allocated += e.AllocatedBytes; d.collecting {
			collector.add(e, d)
		} else if kind := d.kind(); kind != "" && e.CPU+e.AllocatedObjects > 0 {
			k := key{lineOf(d.line), kind}
			services[k] = cmp.Or(services[k], &service{cpu: map[duty]float64{}})
			services[k].add(e, d)
		}
	}
	// The collector runs in proportion to the bytes that are allocated. A filter has cut it from them.
	perByte, perByteMargin := 0.0, 0.0
	if allocated > 0 && !p.Filtered {
		perByte, perByteMargin = collector.CPU/allocated, collector.variances.Errors(collector.Values).CPU/allocated
	}
	for k, s := range services {
		errors := s.variances.Errors(s.Values)
		ofCollector := math.Hypot(errors.Bytes*perByte*(1-s.AllocatedBytes/max(allocated, 1)), s.AllocatedBytes*perByteMargin)
		r := k.remark(k.kind, s.CPU+s.AllocatedBytes*perByte, math.Hypot(errors.CPU, ofCollector))
		if float64(r.CostNS) < leastShare/2*p.ProgramCPU() {
			continue
		}
		if n := s.counted(p, k.line, k.kind, helper); n.N > 0 {
			r.setCount(float64(n.N), n.Exact())
		} else if s.AllocatedObjects > 0 {
			r.setCount(s.AllocatedObjects, false)
		}
		r.CollectorNS = int64(s.AllocatedBytes * perByte)
		r.Reason, r.Remedy = s.explain(p, program, k.kind)
		all = append(all, r)
	}
	return all
}

// counted returns the line's calls of the runtime, if block counters tell them and they are the remark's.
func (s *service) counted(p *profile.Profile, at line, kind Kind, helper []*helpers.Helper) (n profile.Count) {
	if p.Work == nil || p.Filtered || s.library != nil && !formats(s.library) {
		return n
	}
	for _, l := range p.Work.Lines[at.function] {
		for _, call := range l.Calls {
			if l.Line != at.Line || l.File != at.File || call.Callee == nil {
				continue
			}
			if h := helper[call.Callee.ID]; call.Callee == s.library || s.library == nil && h != nil && (duty{line: s.line, job: h.Job}).kind() == kind {
				n.Add(call.Count)
			}
		}
	}
	return n
}

const presize = "Make it with the capacity that it needs, or keep it and reuse it as s[:0]."

func (s *service) explain(p *profile.Profile, program *compiled.Program, kind Kind) (reason, remedy string) {
	if s.library != nil {
		return s.explainLibrary(kind)
	}
	switch s.job {
	case helpers.Allocate:
		return explainEscape(p, program, s.line)
	case helpers.Grow:
		return "append outgrows the slice and copies it to a larger one" + s.amount() + ".", presize
	case helpers.Box:
		return "A value is copied to the heap to go into an interface" + s.amount() + ".", "Keep its own type on this path, pass a pointer that exists already, or convert it once and keep that."
	case helpers.Convert:
		return "A conversion between a string and a slice copies it" + s.amount() + ".", "Keep it in one form: slice the original, or use the functions of bytes or strings that suit it."
	case helpers.Concatenate:
		return "Joining strings with + copies them into a new one" + s.amount() + ".", "Append to one strings.Builder or []byte, or keep the parts apart, as in a struct for a key."
	case helpers.Copy:
		return "Memory is copied, by copy, append or an assignment of a large value.", "Pass a pointer or a slice of the original, or copy less."
	case helpers.Iterate:
		return "A map is iterated, which is far slower than a slice.", "Keep the entries in a slice as well, and range over that."
	}
	if kind == Growth {
		return "The map outgrows its room and moves its entries" + s.amount() + ".", "Give make the number of entries, keep the map and clear it, or use a slice if it has few."
	}
	return "The key is hashed and looked up in a map each time.", "Look it up once and keep the result, or index a slice or an array by a small number, or switch on a few keys."
}

func (s *service) explainLibrary(kind Kind) (reason, remedy string) {
	name := shortName(s.library)
	switch {
	case formats(s.library):
		return name + " parses its format and reflects on arguments that it needs on the heap" + s.amount() + ".", "Use strconv and append, or format only when the text is needed."
	case kind == Growth && strings.Contains(name, ".Append"):
		return name + " outgrows the slice and copies it to a larger one" + s.amount() + ".", presize
	case kind == Growth && !strings.HasSuffix(name, ".Grow") && (strings.Contains(name, "(*Builder)") || strings.Contains(name, "(*Buffer)")):
		return name + " outgrows its buffer, or makes its first" + s.amount() + ".", "Call Grow once with the whole length, reuse the buffer, or slice the input where nothing in it changes."
	}
	return name + " allocates" + s.amount() + ".", "Call it once and keep the result, or use a form that needs no new memory, such as one that appends, cuts or iterates."
}

func (s *service) amount() string {
	if s.AllocatedBytes < 1 {
		return ""
	}
	return fmt.Sprintf(", ~%s in all", display.Bytes(s.AllocatedBytes))
}
