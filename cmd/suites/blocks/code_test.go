package blocks

import (
	"bytes"
	"os"
	"testing"

	"latecc/cmd/internal/code/codediff"
	"latecc/cmd/suites/testbed"
)

func requireSameCode(t *testing.T, plain, counted string) {
	t.Helper()
	r, err := codediff.Compare(plain, counted)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%d of %d functions identical, with %d counters in %d; text %d to %d bytes, file %d to %d", r.Code.Identical, r.Code.Functions,
		r.Code.BlockCounters, r.Code.Probed, r.Text.Plain, r.Text.Instrumented, r.Binary.Plain, r.Binary.Instrumented)
	if r.Code.BlockCounters < 2*r.Code.Probed || r.Code.Probed < 300 {
		t.Error("there are too few counters to tell")
	}
	if r.Code.Identical != r.Code.Functions || r.Inlining.Changed != 0 {
		t.Errorf("different: %v\ninlining changed in: %v", r.Code.Different[:min(len(r.Code.Different), 20)], r.Inlining.ChangedIn)
	}
}

func TestRandomCodeIsIdenticalButForCounters(t *testing.T) {
	p := generate(0, 25)
	requireSameCode(t, p.build(t), p.build(t, withBlocks))
}

func TestRealCodeIsIdenticalButForCounters(t *testing.T) {
	leaveToMakeBlocks(t)
	// Its packages compile some generic functions differently, and the linker must choose alike.
	requireSameCode(t, build(t, "cmd/trace"), build(t, "cmd/trace", withBlocks))
}

func TestEachKindOfBuildGetsItsOwnObjectsFromTheCache(t *testing.T) {
	const pkg = "./testdata/programs/counts"
	kinds, first := []string{"-toolexec=", testbed.Instrumented, withBlocks}, map[string][]byte{}
	for _, kind := range append(kinds, kinds...) {
		binary := build(t, pkg, kind)
		content, err := os.ReadFile(binary)
		if err != nil {
			t.Fatal(err)
		}
		if first[kind] != nil {
			if !bytes.Equal(content, first[kind]) {
				t.Errorf("the build with %q changed after the others", kind)
			}
			continue
		}
		first[kind] = content
		r, err := codediff.Compare(binary, binary)
		if err != nil {
			t.Fatal(err)
		}
		if r.Code.Probed > 0 != (kind != kinds[0]) || r.Code.BlockCounters > 0 != (kind == withBlocks) {
			t.Errorf("the build with %q has %d probed functions and %d counters", kind, r.Code.Probed, r.Code.BlockCounters)
		}
	}
}
