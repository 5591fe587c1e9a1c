package recording

import (
	"slices"
	"unicode/utf8"

	"latecc/cmd/internal/base/display"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A Label is one pprof label.
type Label struct{ Key, Value string }

// These are the keys under which OpenTelemetry's profiling packages put a span's IDs, in hexadecimal.
const (
	TraceKey = "trace_id"
	SpanKey  = "span_id"
)

// A LabelSet is shared by all records that have it. No labels is nil.
type LabelSet struct {
	ID     uint64
	Labels []Label
}

// List returns the labels of a set that may be nil.
func (set *LabelSet) List() []Label {
	if set == nil {
		return nil
	}
	return set.Labels
}

func (set *LabelSet) id() uint64 {
	if set == nil {
		return 0
	}
	return set.ID
}

// Includes reports whether a set has all of another's labels.
func (set *LabelSet) Includes(other *LabelSet) bool {
	return !slices.ContainsFunc(other.List(), func(l Label) bool { return !slices.Contains(set.List(), l) })
}

// Value returns that of a key.
func (set *LabelSet) Value(key string) (value string, has bool) {
	for _, l := range set.List() {
		if l.Key == key {
			return l.Value, true
		}
	}
	return "", false
}

// HasValue reports whether any of some labels has a value.
func HasValue(labels []Label, value string) bool {
	return slices.ContainsFunc(labels, func(l Label) bool { return l.Value == value })
}

// DecodeLabels reads a label set as every format has it.
func DecodeLabels(set []byte) (labels []Label) {
	for key, value, length := fold.NextLabel(set); length > 0; key, value, length = fold.NextLabel(set) {
		labels, set = append(labels, Label{Key: LabelText(string(key)), Value: LabelText(string(value))}), set[length:]
	}
	return labels
}

// LabelText marks a key or value that the runtime has cut, and spells out what is not
// UTF-8, so that labels that differ still do in JSON.
func LabelText(text string) string {
	if len(text) == layout.MaxLabelBytes {
		// The cut may have split a character.
		for end := len(text) - 1; end > len(text)-utf8.UTFMax; end-- {
			if utf8.RuneStart(text[end]) && !utf8.FullRuneInString(text[end:]) {
				text = text[:end]
				break
			}
		}
		text += "…"
	}
	if !utf8.ValidString(text) {
		return display.Clean(text)
	}
	return text
}

// SetLabel gives all of a recording's sums a label, in place of any with its key.
func (r *Recording) SetLabel(label Label) {
	sets := map[*LabelSet]*LabelSet{}
	relabel := func(set **LabelSet) {
		if sets[*set] == nil {
			others := slices.DeleteFunc(slices.Clone((*set).List()), func(l Label) bool { return l.Key == label.Key })
			sets[*set] = &LabelSet{ID: layout.Mix((*set).id(), fold.HashOf([]byte(label.Value))), Labels: append(others, label)}
		}
		*set = sets[*set]
	}
	for i := range r.Calls {
		relabel(&r.Calls[i].Labels)
	}
	for _, samples := range [][]Sample{r.Samples, r.Wakes} {
		for i := range samples {
			relabel(&samples[i].Labels)
		}
	}
	for i := range r.Tallies {
		t := &r.Tallies[i]
		if len(t.ByLabels) == 0 {
			t.ByLabels = []Histogram{{Buckets: t.Latency, Max: t.Max}}
		}
		for j := range t.ByLabels {
			relabel(&t.ByLabels[j].Labels)
		}
	}
}
