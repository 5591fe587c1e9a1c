package blocks

import (
	"bufio"
	"cmp"
	"debug/elf"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/suites/testbed"
)

// steady keeps the runtime from deciding what a program's own code does.
var steady = []string{"GOGC=off", "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1"}

// stepThrough has qemu log each instruction that a binary runs in some functions, and counts them by name.
func stepThrough(t *testing.T, binary string, args []string, names map[string]string) map[string]uint64 {
	file, err := elf.Open(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return names[s.Name] == "" })
	slices.SortFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	last := symbols[len(symbols)-1]

	qemu := map[elf.Machine]string{elf.EM_X86_64: "qemu-x86_64", elf.EM_AARCH64: "qemu-aarch64"}[file.Machine]
	if _, err := exec.LookPath(qemu); err != nil {
		t.Skip("needs qemu-user")
	}
	cmd := exec.CommandContext(t.Context(), qemu, append([]string{"-d", "exec,nochain", "-dfilter", fmt.Sprintf("%#x..%#x", symbols[0].Value, last.Value+last.Size), binary}, args...)...)
	// The variable's name changed in qemu 8.1.
	cmd.Env = slices.Concat(os.Environ(), steady, []string{"QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1"})
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	counts, before := map[string]uint64{}, uint64(0)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		// Trace 0: 0x7f2c4c000100 [0000000000000000/0000000000401000/1040c0b3/00000201] main.f
		fields := strings.SplitN(lines.Text(), "/", 3)
		if len(fields) < 3 || !strings.HasPrefix(fields[0], "Trace") {
			continue
		}
		pc, _ := strconv.ParseUint(fields[1], 16, 64)
		i, found := slices.BinarySearchFunc(symbols, pc, func(s elf.Symbol, pc uint64) int {
			return cmp.Compare(min(max(pc, s.Value), s.Value+s.Size-1), pc)
		})
		// Each round of a REP is logged.
		if found && pc != before {
			counts[names[symbols[i].Name]]++
		}
		before = pc
	}
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	return counts
}

func checkInstructions(t *testing.T, plain, counted string, args ...string) {
	cmd, folder := recorder(t, counted, "count", args...)
	cmd.Env = append(cmd.Env, steady...)
	testbed.Succeed(t, cmd)
	recordings := testbed.Recordings(t, folder)
	// A wrapper's instructions count for the function that is inlined into it.
	names := map[string]string{}
	for _, b := range recordings[0].Blocks {
		for _, in := range slices.Backward(b.Map.Copies) {
			if !in.Wrapper {
				names[b.Map.Copies[0].Name] = profile.TracebackName(in.Name)
			}
		}
	}
	r := testbed.ReportOf(t, folder)
	var total, same, compared uint64
	apart := func(got, want uint64) float64 { return math.Abs(float64(got)/float64(want) - 1) }
	for name, want := range stepThrough(t, plain, args, names) {
		got := *r.Function(name).CompiledInstructions
		if total, compared = total+want, compared+1; got == want {
			same++
		} else if want > 100_000 && apart(got, want) > 0.02 {
			t.Errorf("%s ran %d instructions, and qemu counts %d", name, got, want)
		}
	}
	t.Logf("%d instructions, and qemu counts %d in the plain build: %.3f%% apart; %d of %d functions have the very same count", *r.Instructions, total, 100*apart(*r.Instructions, total), same, compared)
	if total < 100_000 || apart(*r.Instructions, total) > 0.005 {
		t.Error("they must be within 0.5%")
	}
}

func TestInstructionsOfRandomCodeEqualThoseThatQemuCounts(t *testing.T) {
	p := generate(0, 25)
	checkInstructions(t, p.build(t), p.build(t, withBlocks), "return")
}

func TestInstructionsOfRealProgramsEqualThoseThatQemuCounts(t *testing.T) {
	leaveToMakeBlocks(t)
	for _, s := range subjects(testbed.Goroot(t, "src", "container", "ring", "ring.go")) {
		checkInstructions(t, build(t, s.pkg), build(t, s.pkg, withBlocks), s.args...)
	}
}
