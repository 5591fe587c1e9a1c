package memory

import (
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
)

func TestAnAllocationGoesToItsCallerThroughUnnamedFrames(t *testing.T) {
	const omitted = profile.OmittedFrames
	for _, c := range []struct {
		// calls are the outermost first.
		calls []string
		want  string
	}{
		{[]string{"main.main", "main.large", "runtime.newobject", omitted, omitted}, "main.large"},
		{[]string{"main.main", "main.large", omitted, omitted, "runtime.profilealloc"}, "main.large"},
		{[]string{"main.main", omitted, "main.deep", "runtime.newobject"}, "main.deep"},
		// Where a full table has left out all callers, there is none to go to.
		{[]string{omitted, "runtime.mallocgc"}, omitted},
	} {
		table := intern.NewTable(&profile.Profile{})
		var stack *profile.Stack
		for _, name := range c.calls {
			stack = table.PushFunction(stack, table.Named(name))
		}
		if at, _ := allocator(table, stack); at.Function.Name != c.want {
			t.Errorf("%v goes to %s, want %s", c.calls, at.Function.Name, c.want)
		}
	}
}
