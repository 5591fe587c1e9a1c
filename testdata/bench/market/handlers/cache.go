package handlers

import (
	"sync"
	"time"
)

// cacheEntries is a little under the number of shelves, so that misses never stop.
const cacheEntries = 1024

// A cache keeps numbers by key. When it is full, it evicts the oldest of those that it looks at.
type cache struct {
	mu      sync.RWMutex
	entries map[int]entry
	puts    int
}

type entry struct{ value, put int }

func newCache() *cache { return &cache{entries: map[int]entry{}} }

func (c *cache) get(key int, fetch func() (int, error)) (int, error) {
	c.mu.RLock()
	e, found := c.entries[key]
	c.mu.RUnlock()
	if found {
		return e.value, nil
	}
	value, err := fetch()
	if err == nil {
		c.put(key, value)
	}
	return value, err
}

func (c *cache) put(key, value int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) >= cacheEntries {
		delete(c.entries, c.oldest())
	}
	c.puts++
	c.entries[key] = entry{value, c.puts}
}

func (c *cache) oldest() (oldest int) {
	earliest := c.puts + 1
	for left := *evictionScan; left > 0; {
		for key, e := range c.entries {
			if e.put < earliest {
				oldest, earliest = key, e.put
			}
			if left--; left == 0 {
				break
			}
		}
	}
	return oldest
}

// Reindex plants a spike: for some time it holds the cache's lock, ever longer at a stretch.
func (m *Market) Reindex(length time.Duration) {
	for end, stretch := now()+length, length/50; now() < end; stretch += stretch / 20 {
		m.stock.rebuild(stretch)
		time.Sleep(time.Millisecond)
	}
}

func (c *cache) rebuild(length time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	time.Sleep(length)
}
