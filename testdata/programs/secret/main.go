//go:build goexperiment.runtimesecret

// Secret passes a key in registers, and then prints how many copies of it are left in its own memory.
//
//	secret inside|outside    says whether it does so inside secret.Do
package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/secret"
	"strings"
)

// The key is the product of these, so that the binary does not hold it.
var factor, cofactor uint64 = 0x2545f4914f6cdd1d, 0x9e3779b97f4a7c15

var sink uint64

//go:noinline
func asInteger(a, b, c, d, key uint64) uint64 { return (a + b + c + d + key) & 1 }

//go:noinline
func asFloat(key float64) uint64 { return math.Float64bits(key) & 1 }

//go:noinline
func onTheStack(keys [64]uint64) uint64 { return keys[0] & 1 }

// useKey makes enough calls for first, timed and drawn ones.
func useKey() {
	for range 10_000 {
		sink += asInteger(1, 2, 3, 4, factor*cofactor) + asFloat(math.Float64frombits(factor*cofactor)) + onTheStack([64]uint64{factor * cofactor})
	}
}

func main() {
	used := make(chan struct{})
	go func() {
		// The thread stays, so that whatever its own stacks got does too.
		runtime.LockOSThread()
		if os.Args[1] == "inside" {
			secret.Do(useKey)
		} else {
			useKey()
		}
		close(used)
		select {}
	}()
	<-used
	if os.Args[1] == "inside" {
		// Two collections are what secret.Do needs to erase the heap and old stacks.
		runtime.GC()
		runtime.GC()
	}
	fmt.Println(copies())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// copies searches all writable memory, the recording included.
func copies() (found int) {
	memory, page := must(os.Open("/proc/self/mem")), make([]byte, os.Getpagesize())
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
		var from, to int64
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &access); err != nil || !strings.HasPrefix(access, "rw") {
			continue
		}
		for at := from; at < to; at += int64(len(page)) {
			n, err := memory.ReadAt(page, at)
			if err != nil {
				break // a mapping may be longer than its file
			}
			for i := 0; i+8 <= n; i += 8 {
				if isKey(binary.NativeEndian.Uint64(page[i:])) {
					found++
				}
			}
			clear(page)
		}
	}
	return found
}

// inverse undoes a multiplication by cofactor.
var inverse uint64 = 0xf1de83e19937733d

// isKey never computes the key, which would make a copy.
func isKey(word uint64) bool { return word*inverse == factor }
