package remarks

import (
	"fmt"
	"strings"

	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/code/diagnostics"
	"latecc/cmd/internal/data/profile"
	"latecc/pass/dump"
)

// A Cause is the kind of reason for which a call was not inlined.
type Cause string

// The causes.
const (
	TooCostly Cause = "cost"
	Defers    Cause = "defer"
	Recursive Cause = "recursion"
	Dynamic   Cause = "indirect"
	BigCaller Cause = "big caller"
	Marked    Cause = "directive"
	Other     Cause = "other"
)

// Why is the reason, in the compiler's words where it has any, and what would change that.
type Why struct {
	Cause          Cause
	Reason, Remedy string
}

// verdictsOf returns the note on whether each function can be inlined at all.
func verdictsOf(program *compiled.Program) map[*profile.Function]*dump.Note {
	verdicts := map[*profile.Function]*dump.Note{}
	for code, f := range program.Functions {
		for _, kind := range []dump.NoteKind{dump.CanInline, dump.CannotInline} {
			if notes := program.Notes(f.Sites[0].Place, kind); len(notes) > 0 {
				verdicts[code.Function] = notes[0]
			}
		}
	}
	return verdicts
}

const unrecurse = "turn the recursion into a loop, or test for the base case before the call"

// whyNotInlined takes the callee's verdict, which may be nil, and the notes on the calls of the line.
func whyNotInlined(e *profile.Edge, call *dump.Instruction, verdict *dump.Note, refusals []*dump.Note) Why {
	switch {
	case call.Deferred:
		return Why{Defers, "called by defer or go", "make the call on each path instead of deferring it"}
	case call.Role != dump.DirectCall:
		reason := "an indirect call, through an interface"
		if call.Role == dump.ValueCall {
			reason = "an indirect call, through a function value"
		}
		if verdict != nil && verdict.Kind == dump.CannotInline {
			reason += "; also " + verdict.Text
		}
		return Why{Dynamic, reason, "call the usual target directly, behind a test for it, or build with PGO"}
	case verdict == nil:
		return Why{Other, "the compiler gave no reason", ""}
	case verdict.Kind == dump.CannotInline:
		return explainVerdict(verdict.Text, e.Caller == e.Callee)
	case e.Caller == e.Callee:
		return Why{Recursive, "a recursive call", unrecurse}
	}
	cost := strings.TrimPrefix(verdict.Text, "cost: ")
	for _, refusal := range refusals {
		switch {
		case !strings.Contains(refusal.Text, lastName(e.Callee.Name)):
		case strings.Contains(refusal.Text, "recursive"):
			return Why{Recursive, refusal.Text, unrecurse}
		case strings.Contains(refusal.Text, "max caller cost"):
			return Why{BigCaller, fmt.Sprintf("cost %s, in a caller considered 'big', which lowers the budget", cost), "split the caller"}
		}
	}
	return Why{Other, fmt.Sprintf("can inline with cost %s, but the compiler did not at this call", cost), ""}
}

func explainVerdict(reason string, recursive bool) Why {
	cost, budget, tooCostly := diagnostics.OverBudget(reason)
	switch {
	case tooCostly && recursive:
		return Why{Recursive, "recursive, and " + reason, unrecurse}
	case tooCostly && cost <= budget*3/2:
		return Why{TooCostly, reason, fmt.Sprintf("make it cheaper by %d, or build with PGO", cost-budget)}
	case tooCostly:
		return Why{TooCostly, reason, "keep its common case, and move the rest to another function; or build with PGO"}
	case strings.Contains(reason, "DEFER") || strings.Contains(reason, "defer") || strings.Contains(reason, "recover"):
		return Why{Defers, reason, "do without defer, or move it to a function for the rare case"}
	case strings.HasPrefix(reason, "marked "):
		return Why{Marked, reason, "remove the directive, if it is not needed"}
	}
	return Why{Other, reason, "move that construct to a function for the rare case"}
}
