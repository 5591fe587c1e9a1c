// Package handlers is the user's own code, outside the main module.
package handlers

import (
	"sync"
	"time"
)

var till sync.Mutex

//go:noinline
func Checkout() {
	till.Lock()
	defer till.Unlock()
	time.Sleep(5 * time.Millisecond)
}
