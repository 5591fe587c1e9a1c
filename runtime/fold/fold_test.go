package fold

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"latecc/runtime/layout"
)

func checkSums(t *testing.T, got, want sums) {
	t.Helper()
	for name := range maps.Keys(got) {
		if _, ok := want[name]; !ok {
			t.Fatalf("%s: got %v, want none", name, got[name])
		}
	}
	for name, amount := range want {
		if got[name] != amount {
			t.Fatalf("%s: got %v, want %v", name, got[name], amount)
		}
	}
}

func encoded(t *Table) []byte {
	data := make([]byte, t.Encode(nil))
	t.Encode(data)
	return data
}

func TestALogFoldsToTheWritersOwnBooks(t *testing.T) {
	for seed := range uint64(10) {
		a, f := act(seed, 3000), newFolder()
		a.foldInto(f)
		checkSums(t, sumsOf(f.Table), a.truth)
	}
}

// The watcher comes while a page is being written, and a period may end at any visit.
func TestPeriodsCutAnywhereAddUpToTheWhole(t *testing.T) {
	for seed := range uint64(10) {
		a, f, total, decoded := act(seed, 0), newFolder(), newTable(1<<15), newTable(1<<15)
		var keys LabelKeys
		page, offset := 0, layout.PageHeaderSize
		for range 60 {
			for range 1 + a.random.IntN(100) {
				a.step()
			}
			for ended := true; ended; {
				if offset, ended = f.Fold(a.pages[page], offset); ended {
					page, offset = page+1, layout.PageHeaderSize
				}
			}
			decoded.Decode(encoded(f.Table))
			total.Merge(decoded, &keys, NoLimit)
			f.Reset()
		}
		checkSums(t, sumsOf(total), a.truth)
	}
}

func TestDamageNeverStopsAFoldOrADecoding(t *testing.T) {
	random, f, decoded := rand.New(rand.NewPCG(2, 2)), newFolder(), newTable(1<<15)
	var keys LabelKeys
	spoil := func(data []byte) {
		for range 1 + random.IntN(8) {
			data[random.IntN(len(data))] = byte(random.IntN(1 << random.IntN(9)))
		}
	}
	for seed := range uint64(400) {
		a := act(seed, 100)
		a.sample(1, []layout.PC{17, 33}, labelSet("k", "v"))
		spoil(a.pages[0][:])
		f.Reset()
		a.foldInto(f)
		f.Replay(a.pages[0], func(Span) bool { return true }, func(s Span) {
			if s.Start > s.End || int(s.Row) >= len(f.Rows()) {
				t.Fatalf("seed %d: span %+v", seed, s)
			}
		})
		data := encoded(f.Table)
		spoil(data)
		decoded.Decode(data)
		f.Merge(decoded, &keys, NoLimit)
		for _, r := range f.Rows() {
			if int(r.Context) >= len(f.Nodes()) || int(r.Stack) >= len(f.Nodes()) || int(r.Waker) >= len(f.Rows()) {
				t.Fatalf("seed %d: row %+v refers to nothing", seed, r)
			}
		}
	}
}

func TestAKeyWithAValueForEachRequestCostsNoOtherKeyItsSums(t *testing.T) {
	var s script
	const requests = 20 * MostValues
	stack, want := []layout.PC{17}, sums{}
	for i := range requests {
		route := fmt.Sprint("/", i%MostValues/2)
		s.sample(5, stack, labelSet("route", route, "span", fmt.Sprint(i)))
		want.add(5, "CPU", 0, stack, labelSet("route", route))
	}
	f, total := newFolder(), newTable(1<<15)
	s.foldInto(f)
	if rows := len(f.Rows()); rows > 2*MostValues {
		t.Errorf("%d requests left %d rows", requests, rows)
	}
	total.Merge(f.Table, new(LabelKeys), NoLimit)
	checkSums(t, sumsOf(total), want)

	// After a period without it, the key is summed by again.
	f.Keys.Age()
	f.Keys.Age()
	f.Reset()
	s, want = script{}, sums{}
	s.sample(5, stack, labelSet("span", "1"))
	want.add(5, "CPU", 0, stack, labelSet("span", "1"))
	s.foldInto(f)
	checkSums(t, sumsOf(f.Table), want)
}

func TestAFullTotalLosesCallersButNoFunctionsTime(t *testing.T) {
	const limit = 64 << 10
	random, f, total := rand.New(rand.NewPCG(3, 3)), newFolder(), newTable(1<<15)
	var keys LabelKeys
	want := map[layout.PC]float64{}
	for range 30 {
		var s script
		for range 500 {
			stack := []layout.PC{1 + layout.PC(random.IntN(50)), layout.PC(1 + random.IntN(1e6)), layout.PC(1 + random.IntN(1e6))}
			s.sample(7, stack, nil)
			want[stack[0]] += 7
		}
		f.Reset()
		s.foldInto(f)
		total.Merge(f.Table, &keys, limit)
	}
	got := map[layout.PC]float64{}
	for _, r := range total.Rows()[1:] {
		if r.Kind == layout.SampleCode {
			got[total.stackOf(r.Stack)[0]] += r.Amount
		}
	}
	if coarse := total.Row(&Key{Kind: layout.RowCoarse}); !maps.Equal(got, want) || total.Size() > limit || coarse.Count == 0 || coarse.Extra != 0 {
		t.Errorf("%d bytes, %v rows coarse, %v dropped: got %v, want %v", total.Size(), coarse.Count, coarse.Extra, got, want)
	}
}

func TestObjectsAreHeldUntilFreedWhicheverEventComesFirst(t *testing.T) {
	const objects, collection = 2000, 5
	random, f := rand.New(rand.NewPCG(4, 4)), newFolder()
	f.Objects = newTable(1 << 15)
	var events []func(*script)
	var want float64
	for id := uint64(1); id <= objects; id++ {
		born := uint32(random.IntN(collection))
		freed := born + 1 + uint32(random.IntN(2*collection))
		events = append(events, func(s *script) {
			s.write(layout.EventAllocation, 0, raw(layout.Object{Cycle: born, ID: id, Bytes: 64, Rate: 1}), place([]layout.PC{17}, nil))
		})
		if freed > collection {
			want++
		}
		if freed <= collection+1 {
			events = append(events, func(s *script) { s.write(layout.EventFree, 0, raw(layout.Object{Cycle: freed, ID: id})) })
		}
	}
	var s script
	for _, i := range random.Perm(len(events)) {
		s.room(128)
		events[i](&s)
	}
	s.foldInto(f)
	for _, when := range []string{"before", "after"} {
		held := newTable(4 * PageScale)
		held.AddHeld(f.Objects, &f.Keys, collection, NoLimit)
		if rows := held.Rows(); len(rows) != 2 || rows[1].Count != want {
			t.Errorf("%s a sweep: got %+v, want %v objects", when, rows, want)
		}
		f.Objects.Sweep(newTable(1<<15), &f.Keys, collection)
	}
	if rows := len(f.Objects.Rows()); float64(rows) > 2*want {
		t.Errorf("a sweep left %d rows for %v objects", rows, want)
	}
}

// shape returns a stack's functions, and the calls from a site to a function.
func shape(pcs []layout.PC) (functions map[layout.PC]bool, calls map[[2]layout.PC]bool) {
	functions, calls = map[layout.PC]bool{}, map[[2]layout.PC]bool{}
	var caller layout.PC
	for _, pc := range slices.Backward(pcs) {
		functions[pc/16], calls[[2]layout.PC{caller, pc / 16}], caller = true, true, pc
	}
	return functions, calls
}

func TestFoldingKeepsEveryFunctionAndInventsNoCall(t *testing.T) {
	random, table := rand.New(rand.NewPCG(2, 2)), newTable(1<<15)
	sites := []layout.PC{16, 17, 32, 33, 48, 49}
	contexts := map[uint32]bool{}
	const stacks = 20000
	for range stacks {
		stack := make([]layout.PC, 1+random.IntN(40))
		for i := range stack {
			stack[i] = sites[random.IntN(len(sites))]
		}
		context := table.Context(0, stack)
		kept := table.stackOf(context)
		contexts[context] = true
		functions, calls := shape(stack)
		keptFunctions, keptCalls := shape(kept)
		if !maps.Equal(functions, keptFunctions) || kept[0] != stack[0] {
			t.Fatalf("%v became %v", stack, kept)
		}
		for call := range keptCalls {
			if !calls[call] {
				t.Fatalf("%v became %v, with the call %v", stack, kept, call)
			}
		}
	}
	if len(contexts) > stacks/5 {
		t.Errorf("%d contexts for three functions", len(contexts))
	}
}
