package scripts

import (
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// samelayout PLAIN PROBED checks that every field of every struct is where the plain build
// has it, and that the runtime's most numerous objects take no more of the heap.
func samelayout(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: samelayout PLAIN PROBED")
	}
	plain, probed := structsOf(ts, args[0]), structsOf(ts, args[1])
	for name, want := range plain {
		got := probed[name]
		if got == nil {
			ts.Fatalf("the probed build has no %s", name)
		}
		for i, field := range want.Field {
			// A blank field is padding, which shrinks as the struct before it grows.
			if moved := got.Field[i]; moved.Name != field.Name || moved.ByteOffset != field.ByteOffset && field.Name != "_" {
				ts.Fatalf("%s has %s at %d in place of %s at %d", name, moved.Name, moved.ByteOffset, field.Name, field.ByteOffset)
			}
		}
	}
	// Go pads an m to its size class, and does not compile one that outgrows it.
	for _, name := range []string{"runtime.g", "runtime.sudog"} {
		if got, want := sizeClass(probed[name]), sizeClass(plain[name]); got != want {
			ts.Fatalf("a %s takes %d bytes, and %d in the plain build", name, got, want)
		}
	}
	if probed["runtime.g"].Size() == plain["runtime.g"].Size() {
		ts.Fatalf("%s has none of latecc's fields", args[1])
	}
}

func sizeClass(s *dwarf.StructType) int { return cap(slices.Grow([]byte(nil), int(s.Size()))) }

// structsOf returns the named structs of a binary.
func structsOf(ts *testscript.TestScript, binary string) map[string]*dwarf.StructType {
	file, err := elf.Open(ts.MkAbs(binary))
	ts.Check(err)
	defer file.Close()
	data, err := file.DWARF()
	ts.Check(err)
	structs := map[string]*dwarf.StructType{}
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if ts.Check(err); entry == nil {
			return structs
		}
		// A literal type and a generic shape are named after their fields, so ours change the name.
		name, _ := entry.Val(dwarf.AttrName).(string)
		if entry.Tag == dwarf.TagStructType && !strings.Contains(name, "struct {") && !strings.Contains(name, "go.shape.") {
			found, err := data.Type(entry.Offset)
			ts.Check(err)
			if s, ok := found.(*dwarf.StructType); ok {
				structs[name] = s
			}
		}
	}
}
