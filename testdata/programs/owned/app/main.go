// App waits in a handler of another module. Tests join the two modules in several ways.
package main

import (
	"sync"

	"example.org/handlers"
)

func main() {
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 10 {
				handlers.Checkout()
			}
		})
	}
	clients.Wait()
}
