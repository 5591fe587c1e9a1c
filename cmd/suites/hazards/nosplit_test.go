//go:build linux

package hazards

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sort"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// chainSource enters a nosplit frame at every distance from the end of a small stack.
// It takes the frame's words, and the call that ends the chain.
const chainSource = `package main

import (
	"os"
	"syscall"
)

//go:noinline
func leaf(p *int) { *p++ }

//go:noinline
func floatLeaf(x float64) int { return int(x) }

//go:noinline
func stackLeaf(pair [2]int) int { return pair[1] }

//go:noinline
//go:nosplit
func inner(p *int) { %[2]s }

//go:noinline
//go:nosplit
func outer() {
	var frame [%[1]d]int
	inner(&frame[0])
}

//go:noinline
func approach(depth int) {
	if depth == 0 {
		outer()
	} else {
		approach(depth - 1)
	}
}

func main() {
	done := make(chan bool)
	for depth := range 500 {
		go func() { approach(depth); done <- true }()
		<-done
	}
	os.Stdout.WriteString("calls main.approach 125250\n")
	syscall.Getpid()
}
`

func TestLongestNosplitChains(t *testing.T) {
	for name, last := range map[string]string{
		"leaf":            "leaf(p)",
		"float-leaf":      "*p = floatLeaf(1)",
		"stack-arguments": "*p = stackLeaf([2]int{})",
		"system-call":     "syscall.Syscall(syscall.SYS_GETPID, 0, 0, 0)",
	} {
		p := newProgram(t)
		source := filepath.Join(t.TempDir(), "chain.go")
		write := func(words int) {
			if err := os.WriteFile(source, fmt.Appendf(nil, chainSource, words, last), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		const beyondAnyLimit = 128
		tooMany := sort.Search(beyondAnyLimit, func(words int) bool {
			write(words)
			return strings.Contains(testbed.Run(t, exec.Command("go", "build", "-o", os.DevNull, source)).Stderr, "nosplit stack over")
		})
		if tooMany == beyondAnyLimit {
			t.Fatalf("the linker refused no chain that ends in %s", last)
		}
		write(tooMany - 1)
		p.plain, p.probed = testbed.Build(t, source), testbed.Build(t, source, testbed.Instrumented)
		p.survives(t, hazard{name: name})
	}
}
