package recording

import (
	"unicode/utf8"

	"latecc/cmd/internal/base/display"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A Label is one pprof label.
type Label struct{ Key, Value string }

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
