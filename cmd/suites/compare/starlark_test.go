package compare

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/lab/gate"
	"latecc/cmd/suites/testbed"
)

// An edit replaces the first place that has some text, and may add declarations to its file.
type edit struct{ file, old, new, added string }

// Each regression leaves Starlark's tests passing. The gate must name the function.
var regressions = []struct {
	name string
	edit
	check    gate.Check
	function string
}{
	{"a quadratic loop", edit{"syntax/parse.go", "p.depth++", "p.depth++\nfor level := range p.depth { levels ^= level }", "var levels int"},
		gate.MoreInstructions, "(*parser).enter"},
	{"a new allocation", edit{"syntax/parse.go", "if prec >= len(preclevels) {", "at := p.in.pos\nlastSeen = &at\nif prec >= len(preclevels) {", "var lastSeen *Position"},
		gate.MoreAllocations, "(*parser).parseTestPrec"},
	{"a map in place of an array", edit{"syntax/parse.go", "opprec := int(precedence[p.tok])", "opprec := byToken[p.tok] - 1",
		"var byToken = map[Token]int{}\nfunc init() { for token, level := range precedence { byToken[Token(token)] = int(level) + 1 } }"},
		gate.MoreRuntimeCalls, "(*parser).parseBinopExpr"},
	{"lost inlining", edit{"starlark/int_posix64.go", "func makeSmallInt(x int64) Int {", "func makeSmallInt(x int64) Int {\nif x > 1<<40 { log.Println(x); log.Println(x) }", ""},
		gate.Inlining, "MakeInt64"},
	{"a label formatted for each call", edit{"starlark/eval.go", "fr.callable = c", "fr.callable = c\nlabel = fmt.Sprintf(\"%s/%d\", c.Name(), len(args))", "var label string"},
		gate.MoreAllocations, "Call"},
	{"a lost fast path", edit{"starlark/int.go", "return MakeInt64(xSmall * ySmall)", "return MakeBigInt(new(big.Int).Mul(big.NewInt(xSmall), big.NewInt(ySmall)))", ""},
		gate.MoreAllocations, "Int.Mul"},
	{"a defensive copy", edit{"starlark/interp.go", "code := f.Code", "code := append([]byte(nil), f.Code...)", ""},
		gate.MoreAllocations, "(*Function).CallInternal"},
	{"a lost cache", edit{"internal/compile/compile.go", "fn.lntOnce.Do(fn.decodeLNT)", "fn.decodeLNT()", ""},
		gate.MoreInstructions, "(*Funcode).Position"},
	{"a channel polled in the inner loop", edit{"starlark/interp.go", "thread.Steps++", "thread.Steps++\nselect { case <-stop: break loop; default: }", "var stop = make(chan bool)"},
		gate.MoreRuntimeCalls, "(*Function).CallInternal"},
	{"a larger buffer", edit{"starlark/interp.go", "space := make([]Value, nspace)", "space := make([]Value, nspace, nspace+256)", ""},
		gate.MoreAllocations, "(*Function).CallInternal"},
}

// These change no work to speak of.
var refactorings = map[string]edit{
	"a helper that is inlined": {"starlark/interp.go", "op := compile.Opcode(code[pc])", "op := opcodeAt(code, pc)",
		"func opcodeAt(code []byte, pc uint32) compile.Opcode { return compile.Opcode(code[pc]) }"},
	"a new wrapper": {"starlark/interp.go", "err := setArgs(", "err := bind(",
		"func bind(locals []Value, fn *Function, args Tuple, kwargs []Tuple) error { return setArgs(locals, fn, args, kwargs) }"},
	"one more closure":      {"starlark/eval.go", "fr.callable = c", "if c == nil { go func() { println() }() }\nfr.callable = c", ""},
	"lines that have moved": {"syntax/scan.go", "\ntype Token ", strings.Repeat("\n", 30) + "type Token ", ""},
}

// TestTheGateOnStarlark gates the tests of Starlark in Go, as its CI would.
func TestTheGateOnStarlark(t *testing.T) {
	if os.Getenv("LATECC_TEST_GATE") == "" {
		testbed.LeaveTo(t, "gate")
	}
	download := exec.Command("go", "mod", "download", "-json", "go.starlark.net")
	download.Dir = filepath.Join(testbed.Root, "testdata", "bench", "programs")
	source := testbed.Decode[struct{ Dir string }](t, testbed.Succeed(t, download).Stdout).Dir
	module := t.TempDir()
	if err := os.CopyFS(module, os.DirFS(source)); err != nil {
		t.Fatal(err)
	}
	record := func(t *testing.T) string {
		folder := filepath.Join(t.TempDir(), "out")
		cmd := exec.Command("go", "test", "-count=1", "-vet=off", "-toolexec=latecc -blocks", "./starlark", "./syntax", "./resolve")
		cmd.Dir, cmd.Env = module, append(os.Environ(), "LATECC_MODE=count", "LATECC_OUT="+folder)
		testbed.Succeed(t, cmd)
		return folder
	}
	base := record(t)
	verdict := func(t *testing.T) *gate.Result {
		got := testbed.Run(t, exec.Command(testbed.Latecc, "diff", "-json", "-threshold=10%", base, record(t)))
		result := testbed.Decode[struct{ Gate *gate.Result }](t, got.Stdout).Gate
		if result.Passed != (got.Status == 0) {
			t.Errorf("status %d, and passed is %v", got.Status, result.Passed)
		}
		all := result.Totals["instructions"]
		t.Logf("instructions %+.3f%%\n%s", 100*(all.After/all.Before-1), strings.Join(described(result), "\n"))
		return result
	}
	apply := func(t *testing.T, e edit) {
		r := repository{t, module}
		original, err := os.ReadFile(filepath.Join(module, e.file))
		if err != nil || !strings.Contains(string(original), e.old) {
			t.Fatalf("%s has no %q: %v", e.file, e.old, err)
		}
		t.Cleanup(func() { r.write(e.file, string(original)) })
		r.write(e.file, strings.Replace(string(original), e.old, e.new, 1)+"\n"+e.added+"\n")
	}

	for i := range 20 {
		t.Run(fmt.Sprint("rerun ", i+1), func(t *testing.T) {
			if !verdict(t).Passed {
				t.Error("the gate failed")
			}
		})
	}
	for name, e := range refactorings {
		t.Run(name, func(t *testing.T) {
			if apply(t, e); !verdict(t).Passed {
				t.Error("the gate failed")
			}
		})
	}
	for _, c := range regressions {
		t.Run(c.name, func(t *testing.T) {
			apply(t, c.edit)
			if !slices.ContainsFunc(verdict(t).Exceeded, func(e gate.Excess) bool {
				return e.Check == c.check && strings.Contains(e.Name+" "+e.Cause.String()+" ", "."+c.function+" ")
			}) {
				t.Errorf("the gate did not fail %s for %v", c.function, c.check)
			}
		})
	}
}
