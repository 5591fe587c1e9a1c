// Dedupe counts distinct records. Its build tags choose how it remembers them.
package main

import "sync"

type record struct{ id, version int }

//go:noinline
func same(a, b record) bool { return a.id == b.id }

//go:noinline
func parse(n int) record { return record{id: n * 7 % 300, version: n} }

func main() {
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			var seen set
			for n := range 1000 {
				seen.add(parse(n))
			}
			if size(seen) != 300 {
				panic("wrong count")
			}
		})
	}
	workers.Wait()
}
