package timeline

import (
	"cmp"
	"slices"
	"sort"
)

// turnBefore returns the wait that the unlock before a wait's own had ended, if the lock was wanted
// all the while. Whoever ended the later wait cannot have had the lock any earlier. It may return nil.
func (t *Timeline) turnBefore(wait *Event) *Event {
	if wait.Lock == 0 {
		return nil
	}
	if t.wakes == nil {
		t.wakes = map[uint32][]*Event{}
		for i := range t.Events {
			if e := &t.Events[i]; e.Lock != 0 && e.Waker != 0 {
				t.wakes[e.Lock] = append(t.wakes[e.Lock], e)
			}
		}
		for _, wakes := range t.wakes {
			slices.SortFunc(wakes, func(a, b *Event) int { return cmp.Compare(a.Woken(), b.Woken()) })
		}
	}
	wakes := t.wakes[wait.Lock]
	i := sort.Search(len(wakes), func(i int) bool { return wakes[i].Woken() >= wait.Woken() })
	if i == 0 {
		return nil
	}
	// A waiter that is woken, and finds that another has taken the lock, begins a new wait at once.
	before := wakes[i-1]
	requeued := before.Goroutine == wait.Goroutine && wait.Start-before.End < SpanOf(before).Length()/4
	if wait.Start > before.Woken() && !requeued {
		return nil
	}
	return before
}
