package fold

import "latecc/runtime/layout"

// MostValues is about how many values a label's key may have in a period, and still be summed by.
const MostValues = 1024

// LabelKeys tells the keys with few values from the wide ones, such as a trace ID. Those stay
// only on events and kept calls. The zero value knows no key.
type LabelKeys struct {
	// Widened is set when a key becomes wide. Its user clears it.
	Widened bool
	keys    [64]labelKey
	scratch [layout.MaxLabelSetBytes]byte
}

type labelKey struct {
	hash uint64
	wide bool
	// row is its RowWideKey in one table.
	row   uint32
	rowIn identity
	// values counts the bits of seen, in which each value since the last Age has set one.
	values int
	seen   [4 * MostValues / 64]uint64
}

// NextLabel splits the first label from a set. Its length is 0 if there is none.
func NextLabel(set []byte) (key, value []byte, length int) {
	var parts [2][]byte
	for i := range parts {
		if len(set)-length < 2 {
			return nil, nil, 0
		}
		start := length + 2
		if length = start + int(set[length]) + int(set[length+1])<<8; length > len(set) {
			return nil, nil, 0
		}
		parts[i] = set[start:length]
	}
	return parts[0], parts[1], length
}

// find returns nil if there are too many keys.
func (k *LabelKeys) find(name []byte) (free *labelKey) {
	hash := HashOf(name) | 1
	for i := range k.keys {
		if key := &k.keys[i]; key.hash == hash {
			return key
		} else if key.hash == 0 && free == nil {
			free = key
		}
	}
	if free != nil {
		free.hash = hash
	}
	return free
}

// narrow returns the text of a set's labels that t sums by.
func (k *LabelKeys) narrow(t *Table, set []byte) uint32 {
	kept := 0
	for name, value, length := NextLabel(set); length > 0; name, value, length = NextLabel(set) {
		switch key := k.find(name); {
		case key == nil:
			t.Row(&Key{Kind: layout.RowWideKey}).Count++
		case k.note(key, value):
			if key.rowIn != t.identity() || t.rows.all[key.row].Labels == 0 {
				key.rowIn, key.row = t.identity(), t.RowID(&Key{Kind: layout.RowWideKey, Labels: t.TextID(name)})
			}
			t.rows.all[key.row].Count++
		default:
			kept += copy(k.scratch[kept:], set[:length])
		}
		set = set[length:]
	}
	return t.TextID(k.scratch[:kept])
}

// note reports whether the key is wide, given one more value.
func (k *LabelKeys) note(key *labelKey, value []byte) bool {
	// So many bits are set by a few more than MostValues, even with bad luck.
	const mostBits = MostValues * 15 / 16
	if key.values > mostBits {
		return true
	}
	bit := HashOf(value) % (64 * uint64(len(key.seen)))
	if word := &key.seen[bit/64]; *word&(1<<(bit%64)) == 0 {
		*word |= 1 << (bit % 64)
		if key.values++; key.values > mostBits && !key.wide {
			key.wide, k.Widened = true, true
		}
	}
	return key.wide
}

// Age begins a period. A wide key that had few values in the last one is summed by again.
func (k *LabelKeys) Age() {
	for i := range k.keys {
		if key := &k.keys[i]; key.wide && key.values > MostValues/4 {
			key.values, key.seen = 0, [len(key.seen)]uint64{}
		} else if key.hash != 0 {
			*key = labelKey{}
		}
	}
}

// Forget makes every key narrow.
func (k *LabelKeys) Forget() {
	k.Age()
	k.Age()
}

// Widen takes over the wide keys of a table, and reports whether any is new.
func (k *LabelKeys) Widen(t *Table) (changed bool) {
	for i := range t.Rows() {
		if row := &t.rows.all[i]; row.Kind == layout.RowWideKey && row.Labels != 0 {
			if key := k.find(t.TextAt(row.Labels)); key != nil && !key.wide {
				key.wide, changed = true, true
			}
		}
	}
	return changed
}
