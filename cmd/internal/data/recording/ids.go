package recording

import "latecc/runtime/layout"

// A ContextID names a function in a context, alike in every reading of a process.
type ContextID struct{ caller, symbol, labels uint64 }

// IDOf takes nil for any of the three.
func IDOf(caller *Stack, symbol *Symbol, labels *LabelSet) (id ContextID) {
	if caller != nil {
		id.caller = caller.ID
	}
	if symbol != nil {
		id.symbol = symbol.ID
	}
	id.labels = labels.id()
	return id
}

// A WaitID names a kind of wait in a context, alike in every reading of a process.
type WaitID struct {
	ContextID
	kind layout.SampleKind
	wait layout.Wait
}

// WaitID is that of a wait.
func (s *Sample) WaitID() WaitID { return WaitID{IDOf(s.Caller, s.Function, s.Labels), s.Kind, s.Wait} }
