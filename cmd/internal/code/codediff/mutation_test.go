package codediff

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// It flips one bit in each probed function of a real binary: in its own code, in a
// call or in a probe, which must then no longer pass for one. It needs the
// package's disassembler, and so cannot stand with the suites.
func TestOneChangedBitIsCaught(t *testing.T) {
	program := "cmd/gofmt"
	if os.Getenv("LATECC_TEST_ARCH") == "arm64" {
		t.Setenv("GOARCH", "arm64")
		program = "./testdata/programs/hazards"
	}
	im, err := load(testbed.Build(t, program, testbed.Instrumented))
	if err != nil {
		t.Fatal(err)
	}
	stripped := func(f *function) ([]instruction, bool) {
		body := f.disassemble()
		probed := im.arch.markProbes(body)
		return essence(f, body), probed
	}
	random, tried := rand.New(rand.NewPCG(1, 2)), 0
	for _, f := range im.functions {
		before, probed := stripped(f)
		body := f.disassemble()
		i := random.IntN(len(body))
		// A bit of a branch or of a nameless address may lead to an equal place.
		if in := body[i]; !probed || i == len(body)-1 || in.ignored || f.holds(in.address) || in.target == anonymousData || in.address != 0 && body[i].form != "CALL" {
			continue
		}
		code := im.bytes(body[i].pc, body[i+1].pc-body[i].pc)
		at, bit := random.IntN(len(code)), byte(1)<<random.IntN(8)
		if strings.HasPrefix(body[i].form, countDown) {
			at %= len(countDown) // the rest is the cell, a nameless address
		}
		code[at] ^= bit
		after, _ := stripped(f)
		code[at] ^= bit
		if tried++; firstDifference(before, after) == "" {
			t.Errorf("%s: bit %#x of byte %d of % x at %#x made no difference", f.name, bit, at, code, body[i].pc)
		}
	}
	if tried < 500 {
		t.Errorf("only %d bits were flipped", tried)
	}
}
