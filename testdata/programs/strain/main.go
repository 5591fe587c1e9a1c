// Strain pushes one of a process's sizes, as its first argument says, and prints
// what it counted itself as lines of a name and a number.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

func main() {
	n, _ := strconv.Atoi(os.Args[2])
	switch os.Args[1] {
	case "nothing":
		fmt.Println("euid", os.Geteuid())
	case "contexts":
		contexts(n)
	case "live":
		liveGoroutines(n)
	case "short":
		inRounds(n, 500, step)
	case "threads":
		inRounds(n, 20, func() {
			runtime.LockOSThread() // so the thread ends with the goroutine
			for start := time.Now(); time.Since(start) < 100*time.Microsecond; {
			}
			step()
		})
	case "processors":
		occupyProcessors(n)
	case "recursion":
		fmt.Println("depth", descend(n))
		measure("end")
	case "acknowledge":
		acknowledge(n, os.Args[3])
	default:
		panic("no such strain")
	}
}

// measure prints the sizes of the process and of its recording.
func measure(moment string) {
	debug.FreeOSMemory()
	rollup, _ := os.ReadFile("/proc/self/smaps_rollup")
	_, rest, _ := strings.Cut(string(rollup), "Rss:")
	kiB, _ := strconv.Atoi(strings.Fields(rest)[0])
	fmt.Println(moment+"-resident", kiB<<10)
	timers, _ := os.ReadFile("/proc/self/timers")
	fmt.Println(moment+"-timers", strings.Count(string(timers), "ID:"))
	files, _ := filepath.Glob(filepath.Join(os.Getenv("LATECC_OUT"), "*.latecc"))
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Println(moment+"-file", info.Size())
		}
	}
}

//go:noinline
func step() {}

//go:noinline
func descend(n int) int {
	if n == 0 {
		return 0
	}
	return descend(n-1) + 1
}

//go:noinline
func await(ready *sync.WaitGroup, release chan struct{}) {
	ready.Done()
	<-release
}

func liveGoroutines(n int) {
	measure("start")
	var ready sync.WaitGroup
	ready.Add(n)
	release := make(chan struct{})
	for range n {
		go await(&ready, release)
	}
	ready.Wait()
	measure("end")
}

// occupyProcessors has n goroutines each hold a P, without using a core, until all do.
func occupyProcessors(n int) {
	runtime.GOMAXPROCS(n + 2)
	var arrived atomic.Int64
	inRounds(n, n, func() {
		step()
		for arrived.Add(1); arrived.Load() < int64(n); {
			pause := syscall.NsecToTimespec(5e6)
			syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&pause)), 0, 0)
		}
	})
}

// inRounds runs n goroutines, width at a time, and measures after a fifth and after all.
func inRounds(n, width int, work func()) {
	for started := 0; started < n; started += width {
		if started == n/5 {
			measure("start")
		}
		var round sync.WaitGroup
		for range width {
			round.Go(work)
		}
		round.Wait()
	}
	measure("end")
}

// acknowledge calls step for ever on n goroutines, and counts the calls that
// have returned in a shared file, which outlives SIGKILL.
func acknowledge(n int, path string) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		panic(err)
	}
	shared, err := syscall.Mmap(int(file.Fd()), 0, 8*n, syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		panic(err)
	}
	for i := range n {
		go func() {
			var walker walker
			for count := (*uint64)(unsafe.Pointer(&shared[8*i])); ; {
				step()
				if *count++; *count%64 == 0 {
					walker.level0(*count / 64 * 0x9e3779b9) // keeps the recording growing
				}
				if *count%4096 == 0 {
					runtime.Gosched()
				}
			}
		}()
	}
	time.Sleep(time.Minute)
}
