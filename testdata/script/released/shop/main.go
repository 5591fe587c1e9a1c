// Shop gives every view something to show: labels, waits, allocations and an interface.
// With the argument serve it writes its PID to the file started, and runs until there is a file stop.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strconv"
	"time"

	"example.org/app/lib"
)

var greeting = "sold"

type pricer interface{ price(n int) int }

type retail struct{ base int }

//go:noinline
func (r *retail) price(n int) int { return lib.Triple(n) + r.base }

var (
	prices pricer = &retail{1}
	bag    []byte
)

// boxed allocates only where it is not inlined.
func boxed(n int) *[2]int { return &[2]int{n, n} }

// weigh is a little too large to be inlined.
func weigh(n int) int {
	n = n*n + n>>3 ^ n<<5 + n%7 - n/3 + n&0xff
	n = n*n + n>>4 ^ n<<6 + n%9 - n/5 + n&0xfe
	n = n*n + n>>5 ^ n<<7 + n%11 - n/7 + n&0xfc
	return n*n + n>>6 ^ n<<8 + n%13 - n/9 + n&0xf8
}

//go:noinline
func add(items int) (sum int) {
	for i := range items {
		sum += prices.price(i) + boxed(i)[1] + weigh(i)&1
	}
	bag = make([]byte, 4<<20)
	return sum
}

//go:noinline
func pay() { time.Sleep(3 * time.Millisecond) }

//go:noinline
func order(items int) {
	add(items)
	pay()
}

func unused() {}

func main() {
	items := 400_000
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0o600)
		os.Rename("pid", "started")
		for _, err := os.Stat("stop"); err != nil; _, err = os.Stat("stop") {
			order(10_000)
		}
		return
	}
	if len(os.Args) > 1 && os.Args[1] == "stdin" {
		text, _ := io.ReadAll(os.Stdin)
		fmt.Printf("read %s", text)
		os.Exit(3)
	}
	if len(os.Args) > 1 {
		items, _ = strconv.Atoi(os.Args[1])
	}
	for i := range 10 {
		pprof.Do(context.Background(), pprof.Labels("route", []string{"/buy", "/rent"}[i%2]), func(context.Context) { order(items) })
	}
	fmt.Println(greeting, 10*items)
}
