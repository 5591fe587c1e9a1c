package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"
)

var mixed uint64

// served has requests for two seconds, each of which waits for about a millisecond of another goroutine's work.
func served() {
	server := httptest.NewServer(http.HandlerFunc(answer))
	fmt.Println("serving 1")
	client := func() {
		for now() < 2*time.Second {
			if response, err := http.Get(server.URL); err == nil {
				io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		}
	}
	together(client, client)
}

// dozing is never quiet for long, and yet hardly ever runs.
func dozing() {
	fmt.Println("dozing 1")
	for now() < 2*time.Second {
		time.Sleep(time.Millisecond)
	}
}

//go:noinline
func answer(http.ResponseWriter, *http.Request) {
	done := make(chan bool)
	go func() {
		mix()
		done <- true
	}()
	<-done
}

//go:noinline
func mix() {
	x := uint64(1)
	for range 600_000 {
		x = x*6364136223846793005 + x>>29 + 1
	}
	mixed = x
}
