package fold

import "latecc/runtime/layout"

// NoLimit has Merge keep every stack.
const NoLimit = 1 << 62

// A merger copies from one table into another.
type merger struct {
	into, from *Table
	keys       *LabelKeys
	limit      int
}

func (t *Table) mergerOf(from *Table, keys *LabelKeys) merger {
	clear(from.copies[:from.rows.used+from.nodes.used])
	return merger{t, from, keys, NoLimit}
}

// Merge adds all of another table's sums, longest calls and excerpts to t.
//
// From a third of limit on, a row that t does not have yet keeps only its innermost frame, and no
// labels. The rest is for such rows, of which a program has only so many. At the limit one is
// dropped, unless it is a count. A RowCoarse says how often.
func (t *Table) Merge(from *Table, keys *LabelKeys, limit int) {
	keys.Widen(from)
	m := t.mergerOf(from, keys)
	m.limit = limit
	for id := 1; id < from.rows.used; id++ {
		m.add(uint32(id))
	}
	for i := 1; i < from.excerpts.used && t.Size() < limit/4; i++ {
		m.excerpt(&from.excerpts.all[i])
	}
}

// MergeSome adds some of the rows of another table.
func (t *Table) MergeSome(from *Table, keys *LabelKeys, wanted func(*Row) bool) {
	m := t.mergerOf(from, keys)
	for id := 1; id < from.rows.used; id++ {
		if wanted(&from.rows.all[id]) {
			m.add(uint32(id))
		}
	}
}

// size is that of the sum, as far as that matters.
func (m *merger) size() int {
	if m.limit == NoLimit {
		return 0
	}
	return m.into.Size()
}

func (m *merger) add(id uint32) {
	from := &m.from.rows.all[id]
	copied := m.row(id)
	if copied == 0 {
		return
	}
	r := &m.into.rows.all[copied]
	r.Count += from.Count
	r.Amount += from.Amount
	r.Variance += from.Variance
	r.Extra += from.Extra
	r.Children += from.Children
	if d := m.from.DetailOf(from); d != nil && m.into.details.room() > 0 && (r.Detail != 0 || m.size() < m.limit) {
		m.detail(m.into.ensureDetail(r), d)
	}
}

func (m *merger) detail(into, from *Detail) {
	into.Max = max(into.Max, from.Max)
	for bucket, calls := m.from.NextBucket(from, 0); calls != 0; bucket, calls = m.from.NextBucket(from, bucket+1) {
		m.into.count(into, uint(bucket), calls)
	}
	for _, kept := range &from.Longest {
		if kept.Wall > into.shortest {
			if kept.Row, kept.Labels = m.row(kept.Row), m.into.TextID(m.from.TextAt(kept.Labels)); kept.Row != 0 {
				into.keep(&kept)
			}
		}
	}
}

// row returns the row that one of the other table's has become, or 0 if it was dropped.
func (m *merger) row(id uint32) uint32 {
	t, from, copied := m.into, &m.from.rows.all[id], &m.from.copies[id]
	if *copied != 0 || id == 0 {
		return *copied
	}
	size, room := m.size(), t.Room()
	full := size >= m.limit || room < PageScale/2
	tight := full || size >= m.limit/3 || room < t.scale/8 && m.limit != NoLimit
	t.frozen = tight && from.Kind <= layout.RowLatency
	key, whole := m.key(&from.Key)
	lacking := !whole || key.Labels == 0 && from.Labels != 0
	if found, _, _ := t.find(&key); t.frozen && (lacking || found == 0 && key != m.plain(&key)) {
		t.frozen = full
		key, whole = m.coarse(&from.Key)
		t.Row(&Key{Kind: layout.RowCoarse}).Count++
	}
	t.frozen = false
	if found, _, _ := t.find(&key); !whole || full && found == 0 && from.Kind <= layout.RowLatency {
		t.Row(&Key{Kind: layout.RowCoarse}).Extra++
		return 0
	}
	*copied = t.RowID(&key)
	return *copied
}

// plain returns a key without its stack, labels and waker.
func (m *merger) plain(key *Key) Key {
	return Key{Kind: key.Kind, Wait: key.Wait, Function: key.Function, Size: key.Size, Part: m.into.Part}
}

// key converts one, and reports whether there was room for all of it.
func (m *merger) key(from *Key) (key Key, whole bool) {
	key = m.plain(from)
	key.Context, key.Stack = m.node(from.Context), m.node(from.Stack)
	if text := m.from.TextAt(from.Labels); from.Kind == layout.RowText || from.Kind == layout.RowWideKey {
		key.Labels = m.into.TextID(text)
	} else {
		key.Labels = m.keys.narrow(m.into, text)
	}
	// A waker has none of its own, unless the file is damaged.
	if frozen := m.into.frozen; from.Waker != 0 && m.from.rows.all[from.Waker].Waker == 0 {
		key.Waker = m.row(from.Waker)
		m.into.frozen = frozen
	}
	return key, (key.Context == 0) == (from.Context == 0) && (key.Stack == 0) == (from.Stack == 0) && (key.Waker == 0) == (from.Waker == 0)
}

// coarse returns a key with only the innermost frame.
func (m *merger) coarse(from *Key) (key Key, whole bool) {
	key = m.plain(from)
	innermost := func(root, id uint32) uint32 {
		return m.into.under(root, []layout.PC{m.from.nodes.all[id].PC, layout.Gap}, false)
	}
	switch {
	case from.Waker != 0:
		return key, false
	case from.Stack != 0:
		key.Stack = innermost(stackRoot, from.Stack)
	case from.Context != 0:
		key.Context = innermost(contextRoot, from.Context)
	default:
		return key, true
	}
	return key, key.Stack+key.Context != 0
}

// node returns 0 if there is no room.
func (m *merger) node(id uint32) uint32 {
	nodes, copies := m.from.nodes.all, m.from.copies[m.from.rows.used:]
	// On the way up each node that has no copy yet notes the way back down.
	const wayDown = 1 << 31
	var below uint32
	for ; id >= roots && copies[id] == 0; id, below = nodes[id].Parent, id {
		copies[id] = wayDown | below
	}
	copied := id
	if id >= roots {
		copied = copies[id]
	}
	for id = below; id != 0; id = below {
		if below = copies[id] &^ wayDown; copied != 0 {
			copied = m.into.child(copied, nodes[id].PC, false)
		}
		copies[id] = copied
	}
	return copied
}

func (m *merger) excerpt(from *Excerpt) {
	if from.Count == 0 {
		return
	}
	copied := *from
	copied.Labels = m.keys.narrow(m.into, m.from.TextAt(from.Labels))
	x := m.into.roomFor(&copied, MostExcerpts, 0)
	if x == nil {
		return
	}
	copied.first = x.first
	*x = copied
	spans := m.into.SpansOf(x)
	copy(spans, m.from.SpansOf(from))
	for i := range spans {
		spans[i].Row = m.row(spans[i].Row)
	}
}
