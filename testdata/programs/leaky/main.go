// Leaky is a service that leaks memory and goroutines on request, and tells Go's own
// figures for them: over net/http/pprof, and as it exits.
package main

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

type session struct {
	next    *session
	payload [1016]byte
}

var (
	mu       sync.Mutex
	sessions [][]byte
	table    *session
	garbage  atomic.Pointer[[]byte]
)

//go:noinline
func remember() {
	mu.Lock()
	defer mu.Unlock()
	sessions = append(sessions, make([]byte, 64<<10))
}

//go:noinline
func rememberCopy() {
	mu.Lock()
	defer mu.Unlock()
	sessions = append(sessions, bytes.Repeat([]byte{1}, 64<<10))
}

//go:noinline
func loadTable() {
	for range 6000 {
		table = &session{next: table}
	}
}

//go:noinline
func render() { garbage.Store(new(make([]byte, 256<<10))) }

//go:noinline
func lookUp(results chan<- int) { results <- 1 }

//go:noinline
func search() { go lookUp(make(chan int)) }

//go:noinline
func worker(jobs <-chan int) {
	for range jobs {
	}
}

//go:noinline
func unpulled(func(int) bool) {}

var contended sync.Mutex

//go:noinline
func hold(held chan<- bool) {
	contended.Lock()
	held <- true
	time.Sleep(20 * time.Millisecond)
	contended.Unlock()
}

//go:noinline
func acquire() {
	held := make(chan bool)
	go hold(held)
	<-held
	contended.Lock()
	defer contended.Unlock()
}

var queued sync.Mutex

//go:noinline
func holdLong() {
	queued.Lock()
	time.Sleep(6 * time.Millisecond)
	queued.Unlock()
}

//go:noinline
func holdShort() {
	queued.Lock()
	time.Sleep(time.Millisecond)
	queued.Unlock()
}

//go:noinline
func holdBriefly() {
	queued.Lock()
	for start := time.Now(); time.Since(start) < 20*time.Microsecond; {
	}
	queued.Unlock()
}

// queue has many wait at once, so that a wait has several holders.
func queue(jobs ...func()) func() {
	return func() {
		var all sync.WaitGroup
		for i := range 16 {
			all.Go(jobs[i%len(jobs)])
		}
		all.Wait()
	}
}

// times handles a request by calling f as often as the query's n says.
func times(f func()) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.FormValue("n"))
		for range n {
			f()
		}
	}
}

func main() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	loadTable()
	jobs := make(chan int)
	for range 8 {
		go worker(jobs)
	}
	iter.Pull(unpulled)
	http.Handle("/leak", times(func() {
		remember()
		render()
		search()
	}))
	http.Handle("/copy", times(rememberCopy))
	http.Handle("/render", times(render))
	http.Handle("/contend", times(acquire))
	http.Handle("/queue", times(queue(holdBriefly, holdShort, holdLong, holdShort)))
	http.Handle("/brief", times(queue(holdBriefly)))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	go http.Serve(listener, nil)
	io.Copy(io.Discard, os.Stdin)

	if len(os.Args) > 1 {
		runtime.GC()
		for _, name := range []string{"heap", "goroutine"} {
			file, err := os.Create(os.Args[1] + "/" + name)
			if err == nil {
				err = pprof.Lookup(name).WriteTo(file, 0)
			}
			if err != nil {
				log.Fatal(err)
			}
		}
	}
}
