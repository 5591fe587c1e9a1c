package main

import (
	"sync"
	"time"
)

type store struct {
	mu    sync.Mutex
	stock map[int64]int
}

func (s *store) reserve(product int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stock[product]--
}

func (s *store) compact() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.stock)
	time.Sleep(usually(0, "lock")) // as if it wrote a file
}

// A pool holds connections to a database.
type pool chan int

func newPool(size int) pool {
	p := make(pool, size)
	for connection := range size {
		p <- connection
	}
	return p
}

func (p pool) get() int { return <-p }

func (p pool) put(connection int) { p <- connection }
