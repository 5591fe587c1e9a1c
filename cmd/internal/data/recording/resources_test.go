package recording

import "testing"

func TestResidentMemoryHasNoPartialSum(t *testing.T) {
	known, unknown := ProcessMemory{Stacks: 1, Taken: 10, Resident: 20, ResidentFiles: 5}, ProcessMemory{Stacks: 1, Taken: 10}
	for _, c := range []struct {
		parts []ProcessMemory
		want  ProcessMemory
	}{
		{[]ProcessMemory{known, known}, ProcessMemory{Stacks: 2, Taken: 20, Resident: 40, ResidentFiles: 10}},
		{[]ProcessMemory{known, unknown}, ProcessMemory{Stacks: 2, Taken: 20}},
		{[]ProcessMemory{unknown, known}, ProcessMemory{Stacks: 2, Taken: 20}},
	} {
		var sum ProcessMemory
		for _, part := range c.parts {
			sum.Add(part)
		}
		if sum != c.want {
			t.Errorf("%+v add up to %+v, want %+v", c.parts, sum, c.want)
		}
	}
}
