package gate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
)

// A Phrase is a sentence with names from the user's program in it, which each format quotes its own way.
type Phrase struct {
	format string
	names  []string
}

// Say takes a %s for each name.
func Say(format string, names ...string) Phrase { return Phrase{format, names} }

func (p Phrase) and(more Phrase) Phrase {
	return Phrase{p.format + more.format, slices.Concat(p.names, more.names)}
}

// Quoted writes the sentence with each name put through quote.
func (p Phrase) Quoted(quote func(string) string) string {
	var text strings.Builder
	for i, part := range strings.Split(p.format, "%s") {
		if text.WriteString(part); i < len(p.names) {
			text.WriteString(quote(p.names[i]))
		}
	}
	return text.String()
}

func (p Phrase) String() string { return p.Quoted(func(name string) string { return name }) }

// MarshalText writes the plain sentence.
func (p Phrase) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads it back.
func (p *Phrase) UnmarshalText(text []byte) error {
	*p = Say("%s", string(text))
	return nil
}

func (a *audit) excess(check Check, name string, c *change.Change, at place, cause Phrase) Excess {
	e := Excess{Name: name, Check: check, Change: c, Cause: cause}
	if at.Line != 0 {
		e.File, e.Line = new(a.fileOf(at)), new(at.Line)
	}
	return e
}

// fileOf names a file from its module's root if that is the main one, and else by its import
// path. The folder that it was built in may be gone.
func (a *audit) fileOf(at place) string {
	pkg := strings.TrimSuffix(a.after[0].Packages[at.Function], "_test")
	if pkg == "main" {
		pkg = a.result.After.MainPackage
	}
	if module, main := a.result.After.ModuleOf(pkg); main {
		pkg = strings.TrimPrefix(strings.TrimPrefix(pkg, module), "/")
	}
	return path.Join(pkg, path.Base(at.File))
}

func (a *audit) describe(at place) string {
	return fmt.Sprintf("%s (%s:%d)", at.Function, a.fileOf(at), at.Line)
}

// explain says where in a function a figure grew, and why.
func (a *audit) explain(check Check, name string, c *change.Change) Excess {
	before, after := cmp.Or(a.before[0].shares[name], &share{}), a.after[0].shares[name]
	var at place
	var cause Phrase
	if does := map[Check]string{MoreInstructions: "runs more instructions", MoreWork: "does more work"}[check]; does != "" {
		at, cause = busiest(linesOf(after, check), linesOf(before, check)), Say(does)
	} else {
		growth := map[string]float64{}
		for callee, lines := range after.byCallee[check] {
			growth[callee] = sumOf(lines) - sumOf(before.byCallee[check][callee])
		}
		callee := greatest(growth)
		at, cause = busiest(after.byCallee[check][callee], before.byCallee[check][callee]), Say("calls %s more", callee)
	}
	entries, origin := a.entries(name), place{}
	if ratio := entries.After / max(entries.Before, 1); entries.Before > 0 && c.Before > 0 && ratio-1 > (c.After/c.Before-1)/2 {
		if cause, origin = Say(fmt.Sprintf("is called %.2f times as often", ratio)), a.origin(name); origin.Line != 0 {
			cause = cause.and(Say(", because of %s", a.describe(origin)))
		}
	} else {
		if at.Function != name {
			cause = cause.and(Say(", in %s, which did not run before", at.Function))
		}
		if origin = a.origin(at.Function); !a.isOwn(at.Function) && origin.Line != 0 {
			cause = cause.and(Say(", for %s", a.describe(origin)))
		}
	}
	// The user's own line is the one to go to.
	inLibrary := !a.isOwn(at.Function) && origin.Line != 0 && a.isOwn(origin.Function)
	if inLibrary {
		at = origin
	}
	e := a.excess(check, name, c, at, cause)
	e.inLibrary = inLibrary && !a.isOwn(name)
	return e
}

// mergeLibraries keeps the first of the library functions that one line has made do more.
func mergeLibraries(all []Excess) []Excess {
	kept, first, more := []Excess{}, map[string]int{}, map[int]int{}
	for _, e := range all {
		key := e.Check.String() + e.Place()
		if i, seen := first[key]; seen && e.inLibrary {
			more[i]++
			continue
		} else if e.inLibrary {
			first[key] = len(kept)
		}
		kept = append(kept, e)
	}
	for i, functions := range more {
		kept[i].Cause = kept[i].Cause.and(Say(fmt.Sprintf("; likewise %d more in libraries", functions)))
	}
	return kept
}

func (a *audit) explainWhole(check Check, c *change.Change, growth map[string]float64) Excess {
	most := greatest(growth)
	if growth[most] <= 0 {
		return a.excess(check, AllCalls, c, place{}, Say("grew"))
	}
	e := a.explain(check, most, a.change(func(t *tally) float64 { return t.costOf(most)[check] }))
	e.Name, e.Change, e.inLibrary, e.Cause = AllCalls, c, false, Say("grew; most of all, %s ", most).and(e.Cause)
	return e
}

func (a *audit) isOwn(name string) bool { return a.result.InMainModule(a.after[0].Packages[name]) }

func (a *audit) entries(name string) *change.Change {
	return a.change(func(t *tally) float64 { return t.Entries[name] * t.scale })
}

// origin follows the calls that grew most from a function outwards, to a line of the main
// module whose own function is not called that much more. It ends early at an indirect call.
func (a *audit) origin(name string) (at place) {
	const noticeable = 0.02
	before, after := a.before[0], a.after[0]
	for visited := map[string]bool{}; ; {
		visited[name] = true
		growth := map[string]float64{}
		for _, caller := range after.callers[name] {
			if e := (edge{caller, name}); !visited[caller] {
				growth[caller] = sumOf(after.callsOf(e).byLine) - sumOf(before.callsOf(e).byLine)
			}
		}
		caller, entries := greatest(growth), a.entries(name)
		if len(growth) == 0 || entries.After <= entries.Before*(1+noticeable) || growth[caller] < (entries.After-entries.Before)/4 {
			return at
		}
		e := edge{caller, name}
		at, name = busiest(after.callsOf(e).byLine, before.callsOf(e).byLine), caller
		own, passedOn := a.entries(caller), growth[caller]/max(sumOf(before.callsOf(e).byLine), 1)
		if a.isOwn(caller) && (own.Before == 0 || own.After/own.Before-1 < passedOn/2) {
			return at
		}
	}
}

func linesOf(s *share, check Check) map[place]float64 {
	lines := map[place]float64{}
	for at, c := range s.byLine {
		lines[at] = c[check]
	}
	return lines
}

func sumOf(lines map[place]float64) (sum float64) {
	for _, n := range lines {
		sum += n
	}
	return sum
}

func greatest(values map[string]float64) (name string) {
	for i, key := range slices.Sorted(maps.Keys(values)) {
		if i == 0 || values[key] > values[name] {
			name = key
		}
	}
	return name
}

// busiest returns the line with the greatest figure that no line had before. Lines
// move when a file is edited, so they are matched by their figures and not their numbers.
func busiest(after, before map[place]float64) place {
	if len(after) == 0 {
		return place{}
	}
	lines := slices.SortedFunc(maps.Keys(after), func(p, q place) int {
		return cmp.Or(cmp.Compare(after[q], after[p]), cmp.Compare(p.Function, q.Function), cmp.Compare(p.Line, q.Line))
	})
	unmatched := slices.Sorted(maps.Values(before))
	for _, at := range lines {
		const alike = 0.02
		i := slices.IndexFunc(unmatched, func(n float64) bool { return math.Abs(n-after[at]) <= alike*n })
		if i < 0 {
			return at
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return lines[0]
}

// mostNewBytes returns the busiest line of the function whose heap samples grew most.
func mostNewBytes(r *comparison.Result) place {
	before, after := &r.Before.Runs[0], &r.After.Runs[0]
	growth := map[string]float64{}
	for name, lines := range after.SampledBytes {
		growth[name] = sumOf(lines)*after.Scale - sumOf(before.SampledBytes[name])*before.Scale
	}
	return busiest(after.SampledBytes[greatest(growth)], nil)
}
