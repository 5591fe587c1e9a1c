package remarks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/data/profile"
	"latecc/pass/dump"
)

const (
	allocateInBulk = "allocate many at once in a slice and hand them out, or reuse them"
	reuseBuffer    = "Reuse one buffer, or slice a small array of a constant size where that is enough."
	// longestExpression is in runes.
	longestExpression = 48
)

// explainEscape follows the compiler's flow from what a line allocates to the heap.
func explainEscape(p *profile.Profile, program *compiled.Program, s *profile.Stack) (reason, remedy string) {
	note := escapeAt(program, s)
	if note == nil && program != nil && program.Has(s.Compiled().Function) {
		return "What the line makes does not escape, but it is on the heap, as its size is not a small constant.", reuseBuffer
	} else if note == nil {
		return "The line allocates on the heap.", "Keep the value where its address does not outlive the call; or " + allocateInBulk + "."
	}
	what := excerpt(strings.TrimSuffix(note.Text, " escapes to heap"))
	if what == "func literal" {
		what = "A closure"
	}
	last := lastStep(note)
	where := " at " + short(last.Place)
	if neverRan(p, last.Place) {
		where += ", a line that never ran"
	}
	if strings.HasPrefix(last.Expression, "append(") {
		last.How = "assign"
	}
	switch last.How {
	case "too large for stack", "non-constant size", "too aligned for stack":
		return fmt.Sprintf("%s is on the heap, as the stack has no room for it: %s.", what, last.How), reuseBuffer
	case "call parameter", "callee operand":
		return fmt.Sprintf("%s moves to the heap because it is passed to %s%s.", what, excerpt(last.Expression), where),
			"Pass a copy that is made just there, or only the fields that are needed. If the callee has to keep it, " + allocateInBulk + "."
	case "return":
		return fmt.Sprintf("%s moves to the heap because it is returned%s.", what, where), "Return the value in place of its address, or have the caller pass the room for it; or " + allocateInBulk + "."
	case "captured by a closure", "reference":
		return fmt.Sprintf("%s moves to the heap because a closure captures it%s.", what, where), "Pass it as an argument, or make the closure once."
	}
	return fmt.Sprintf("%s moves to the heap because %s keeps it%s.", what, excerpt(last.Expression), where), "Keep the value in place of its address; or " + allocateInBulk + "."
}

// escapeAt returns nil unless the code that holds a line is as it ran.
func escapeAt(program *compiled.Program, s *profile.Stack) *dump.Note {
	outer := s.Compiled()
	if program == nil || !program.Has(outer.Function) {
		return nil
	}
	notes := slices.DeleteFunc(program.Notes(lineOf(outer).Place, dump.Escapes), func(n *dump.Note) bool {
		return len(n.Flow) == 0 || !compiled.SameLine(n.At[len(n.At)-1], lineOf(s).Place)
	})
	// A value that goes into an interface is said to escape too, even if it is a constant.
	for _, note := range notes {
		if allocates := strings.HasPrefix(note.Text, "&") || strings.HasPrefix(note.Text, "make(") || strings.HasPrefix(note.Text, "new("); allocates || note.Flow[0].How != "spill" {
			return note
		}
	}
	if len(notes) == 0 {
		return nil
	}
	return notes[0]
}

// lastStep returns that by which an address leaves the function. Those that follow it only pass it on within an inlined call.
func lastStep(note *dump.Note) dump.Step {
	for _, step := range slices.Backward(note.Flow) {
		if !strings.HasPrefix(step.Expression, "~") && !strings.HasPrefix(step.Expression, ".autotmp") {
			return step
		}
	}
	return note.Flow[len(note.Flow)-1]
}

func neverRan(p *profile.Profile, at dump.Place) bool {
	if p.Work == nil {
		return false
	}
	counted := false
	for f, lines := range p.Work.Lines {
		if path.Base(f.File) != path.Base(at.File) {
			continue
		}
		for _, l := range lines {
			if l.Line == at.Line && l.File == at.File {
				if counted = l.Count != nil && *l.Count == (profile.Count{}) && l.Instructions.All == 0; !counted {
					return false
				}
			}
		}
	}
	return counted
}

// excerpt shortens an expression in the compiler's spelling.
func excerpt(expression string) string {
	expression = strings.ReplaceAll(expression, "... argument...", "…")
	if runes := []rune(expression); len(runes) > longestExpression {
		return string(runes[:longestExpression-1]) + "…"
	}
	return expression
}
