// Worn does what could use up a profiler's tables. It prints "worn", awaits a line or the
// end of its input, and does work that it has not done before, of which it prints its own account.
//
//	worn fresh|labels|burst|stacks|objects N
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"
)

var wear = map[string]func(n int){
	"fresh":   func(int) {},
	"labels":  labelEachRequest,
	"burst":   func(n int) { burst(n, 0) },
	"stacks":  func(n int) { burst(n, 6) },
	"objects": holdObjects,
}

func main() {
	n, err := strconv.Atoi(os.Args[2])
	if err != nil {
		panic(err)
	}
	wear[os.Args[1]](n)
	fmt.Println("worn", n)
	_, _ = os.Stdin.Read(make([]byte, 1))
	late()
}

var sink uint64 = 1

func spin(steps int) {
	x := sink
	for range steps {
		x = x*x + 1
	}
	sink = x
}

//go:noinline
func handle(context.Context) { spin(1500) }

func labelEachRequest(n int) {
	for id := range n {
		pprof.Do(context.Background(), pprof.Labels("span_id", strconv.Itoa(id)), handle)
	}
}

var held [][]byte

// holdObjects has n sampled objects in use until it has read a line, and then one large one.
func holdObjects(n int) {
	usual := runtime.MemProfileRate
	runtime.MemProfileRate = 1
	for range n {
		held = append(held, make([]byte, 64))
	}
	runtime.MemProfileRate = usual
	runtime.GC()
	fmt.Println("holding", n)
	_, _ = os.Stdin.Read(make([]byte, 1))
	held = [][]byte{make([]byte, 32<<20)}
	runtime.GC()
}

// burst has n goroutines wait at once, and then end. With a digit for each, their stacks all differ.
func burst(n, digits int) {
	var waiting, ended sync.WaitGroup
	gate := make(chan struct{})
	waiting.Add(n)
	for i := range n {
		ended.Go(func() {
			descend(i, digits, func() {
				waiting.Done()
				<-gate
			})
		})
	}
	waiting.Wait()
	time.Sleep(2 * time.Millisecond) // so that no wait is too short to be kept
	close(gate)
	ended.Wait()
}

// descend spells a number's octal digits in the lines of its stack.
func descend(number, digits int, bottom func()) {
	if digits == 0 {
		bottom()
		return
	}
	switch rest := number / 8; number % 8 {
	case 0:
		descend(rest, digits-1, bottom)
	case 1:
		descend(rest, digits-1, bottom)
	case 2:
		descend(rest, digits-1, bottom)
	case 3:
		descend(rest, digits-1, bottom)
	case 4:
		descend(rest, digits-1, bottom)
	case 5:
		descend(rest, digits-1, bottom)
	case 6:
		descend(rest, digits-1, bottom)
	case 7:
		descend(rest, digits-1, bottom)
	}
}
