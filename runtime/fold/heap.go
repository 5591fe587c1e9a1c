package fold

import "latecc/runtime/layout"

// The table of Objects has a row for each sampled object's allocation, and another for its end,
// so that the two may come in either order. Both have the object's ID for a Size.
const (
	// objectBorn has the cycle in Extra, the rate in Amount, and the object's bytes in Children.
	objectBorn = layout.SampleAllocation
	// objectFreed has the cycle in Extra.
	objectFreed = layout.RowHeld
)

func (f *Folder) allocated(c *cursor) {
	e, at := next[layout.Object](c), c.place()
	key := f.KeyOf(f.Table, layout.SampleAllocation, layout.NoWait, &at)
	key.Size = e.Bytes
	f.Row(&key).Add(e.Rate, 0)
	if f.Objects != nil && e.ID != 0 {
		key = f.KeyOf(f.Objects, objectBorn, layout.NoWait, &at)
		// Objects that share a block share an ID.
		key.Size, key.Wait = e.ID, layout.Wait(e.Bytes%32)
		born := f.Objects.Row(&key)
		born.Add(e.Rate, 0)
		f.ObjectsChanged = true
		born.Extra, born.Children = float64(e.Cycle), float64(e.Bytes)
	}
}

func (f *Folder) freed(e *layout.Object) {
	if f.Objects != nil {
		f.Objects.Row(&Key{Kind: objectFreed, Size: e.ID}).Extra = float64(e.Cycle)
		f.ObjectsChanged = true
	}
}

// freedIn returns the cycle in which the object of a row was freed, if it was.
func (t *Table) freedIn(object *Row) (cycle uint64, freed bool) {
	id, _, _ := t.find(&Key{Kind: objectFreed, Size: object.Size})
	return uint64(t.rows.all[id].Extra), id != 0
}

// AddHeld adds the RowHelds of the objects up to an ID to t, as of a collection whose garbage has all been freed.
//
// All that such a collection leaves, of what was allocated before it, was in use then. Before the
// first, everything counts as in use.
func (t *Table) AddHeld(objects *Table, keys *LabelKeys, collection, lastID uint64) {
	m := t.mergerOf(objects, keys)
	for i := range objects.Rows() {
		object := &objects.rows.all[i]
		cycle, freed := objects.freedIn(object)
		recent := uint64(object.Extra) >= collection && collection > 0
		if object.Kind != objectBorn || object.Size > lastID || freed && (cycle <= collection || recent) {
			continue
		}
		key, _ := m.key(&object.Key)
		key.Kind, key.Wait, key.Size = layout.RowHeld, layout.NoWait, uint64(object.Children)
		held := t.Row(&key)
		if held.Amount += object.Amount; recent {
			held.Extra += object.Count
		} else {
			held.Count += object.Count
		}
	}
}

// Sweep has t forget the objects that were freed up to a collection. It uses spare, and leaves it in no state.
func (t *Table) Sweep(spare *Table, keys *LabelKeys, collection uint64) {
	spare.Reset()
	spare.MergeSome(t, keys, func(object *Row) bool {
		cycle, freed := t.freedIn(object)
		return !freed || cycle > collection
	})
	t.Reset()
	t.Merge(spare, keys, NoLimit)
}
