package remarks

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/data/profile"
	"latecc/pass/dump"
)

// A part is some of a line's instructions, over all copies of the line.
type part struct {
	compiled.Time
	// margin is that of a check's CPU.
	margin  float64
	count   profile.Count
	counted bool
	// size is that of a copy, in the compiler's words.
	size string
}

// A locator finds the profile's lines for the compiler's sites.
type locator map[string]*profile.Function

func newLocator(p *profile.Profile) locator {
	l := locator{}
	for _, f := range p.Functions {
		l[f.Name] = f
	}
	return l
}

// lineOf has no function if the profile lacks it.
func (l locator) lineOf(f *compiled.Function, site *dump.Site) line {
	return line{l[f.Name(site)], site.Place}
}

// ofInstructions returns the remarks on bounds checks, and on copies that call nothing.
func ofInstructions(p *profile.Profile, program *compiled.Program) (all []Remark) {
	checks, moves, lines := map[line]*part{}, map[line]*part{}, newLocator(p)
	for _, f := range program.Functions {
		for i, in := range f.Instructions {
			site := &f.Sites[in.Site]
			at := lines.lineOf(f, site)
			switch {
			case at.function == nil || isToolbox(at.function.Package()) && site.Caller >= 0:
			case in.Role == dump.Branch && i > 0 && checksBounds(f, i):
				checks[at] = cmp.Or(checks[at], &part{})
				checks[at].addCheck(f, i)
			case in.Role == dump.Move:
				if size := sizeOfCopy(program, f, site); size != "" {
					moves[at] = cmp.Or(moves[at], &part{size: size})
					moves[at].addMove(f, i)
				}
			}
		}
	}
	for at, c := range checks {
		cost := c.CPU
		if c.counted {
			const mostNS = 0.25
			cost = min(cost, float64(c.count.N)*mostNS)
		}
		r := c.remark(at, Bounds, cost, math.Hypot(c.margin*cost/max(c.CPU, 1), cost/2))
		r.Reason = "The compiler cannot prove that an index is in range, so it checks each time."
		r.Remedy = "Cut each slice to the length that the loop needs before it, as in b = b[:len(a)], and range over one of them; or mask the index of an array."
		all = append(all, r)
	}
	for at, m := range moves {
		r := m.remark(at, Copy, m.CPU, m.Margin())
		r.Reason, r.Remedy = fmt.Sprintf("A value of %s is copied.", m.size), "Pass or keep a pointer to it; in a loop, range over the index and take &s[i]."
		all = append(all, r)
	}
	return all
}

func (c *part) remark(at line, kind Kind, cost, margin float64) Remark {
	r := at.remark(kind, cost, margin)
	if c.counted {
		r.setCount(float64(c.count.N), c.count.Exact())
	}
	return r
}

func (c *part) addCount(f *compiled.Function, index int) {
	if n := f.Count(index); n != nil {
		c.count.Add(*n)
		c.counted = true
	}
}

// addCheck gives a branch, with the comparison before it, an even share of the time around it.
//
// Samples bunch on one of each group of instructions that end together, so its own tell little. What a
// single instruction has beyond all others is a wait, mostly for memory, and would stay without the check.
func (c *part) addCheck(f *compiled.Function, branch int) {
	const reach = 12
	var around compiled.Time
	var most, second, operations float64
	c.addCount(f, branch)
	if !slices.ContainsFunc(f.Times[max(branch-reach, 0):min(branch+reach, len(f.Times))], func(t compiled.Time) bool { return t.CPU > 0 }) {
		return
	}
	for i := max(branch-reach, 0); i < min(branch+reach, len(f.Instructions)); i++ {
		if in := f.Instructions[i]; isNear(f, i, branch) && !leadsToPanic(f, i) {
			around.Add(f.Times[i])
			most, second = max(most, f.Times[i].CPU), max(second, min(most, f.Times[i].CPU))
			if in.Role != dump.Branch { // a processor joins that with its comparison
				operations++
			}
		}
	}
	share := (around.CPU - most + second) / max(around.CPU, 1) / max(operations, 1)
	c.CPU, c.margin = c.CPU+share*around.CPU, c.margin+share*around.Margin()
}

// isNear reports whether two instructions lie in the same loops, as far as the branches back tell.
func isNear(f *compiled.Function, a, b int) bool {
	first, last := f.Instructions[min(a, b)].Offset, f.Instructions[max(a, b)].Offset
	return !slices.ContainsFunc(f.Instructions[min(a, b):], func(in dump.Instruction) bool {
		loops := (in.Role == dump.Jump || in.Role == dump.Branch) && in.Target <= in.Offset && in.Target > 0 // not the retry after the stack has grown
		return loops && (in.Target <= first) != (in.Target <= last && last <= in.Offset)
	})
}

func (c *part) addMove(f *compiled.Function, index int) {
	if c.Add(f.Times[index]); index == 0 || f.Instructions[index-1].Role != dump.Move {
		c.addCount(f, index)
	}
}

func indexAt(f *compiled.Function, offset int) int {
	i, _ := slices.BinarySearchFunc(f.Instructions, offset, func(in dump.Instruction, offset int) int { return in.Offset - offset })
	return i
}

func checksBounds(f *compiled.Function, branch int) bool {
	return leadsToPanic(f, branch+1) || leadsToPanic(f, indexAt(f, f.Instructions[branch].Target))
}

// leadsToPanic reports whether the code from an instruction on does nothing but report an index that is out of range.
func leadsToPanic(f *compiled.Function, index int) bool {
	const mostSteps = 5
	for steps := 0; steps < mostSteps && index < len(f.Instructions); steps++ {
		switch in := f.Instructions[index]; in.Role {
		case dump.Plain:
			index++
		case dump.Jump:
			index = indexAt(f, in.Target)
		default:
			return strings.HasPrefix(in.Callee, "runtime.panicBounds")
		}
	}
	return false
}

// sizeOfCopy is empty unless the compiler calls a copy on that line large.
func sizeOfCopy(program *compiled.Program, f *compiled.Function, site *dump.Site) string {
	for _, note := range program.Notes(outermost(f, site).Place, dump.Copies) {
		if compiled.SameLine(note.At[len(note.At)-1], site.Place) {
			return note.Text
		}
	}
	return ""
}

func outermost(f *compiled.Function, site *dump.Site) *dump.Site {
	for site.Caller >= 0 {
		site = &f.Sites[site.Caller]
	}
	return site
}

// mergeCopies adds a line's inline copies to those that it has the runtime make.
func mergeCopies(all []Remark) (merged []Remark) {
	first := map[line]int{}
	for _, r := range all {
		at := line{r.function, dump.Place{File: r.File, Line: r.Line}}
		if i, seen := first[at]; r.Kind != Copy || !seen {
			if merged = append(merged, r); r.Kind == Copy {
				first[at] = len(merged) - 1
			}
		} else if other := merged[i]; r.CostNS > 0 {
			if r.CostNS > other.CostNS {
				merged[i], other = r, merged[i]
			} else {
				other = r
			}
			merged[i].CostNS, merged[i].ErrorNS = merged[i].CostNS+other.CostNS, int64(math.Hypot(float64(merged[i].ErrorNS), float64(other.ErrorNS)))
		}
	}
	return merged
}
