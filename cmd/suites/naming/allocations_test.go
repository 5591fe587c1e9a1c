package naming

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestTinyObjectsAreCountedOneByOne(t *testing.T) {
	for _, c := range []struct {
		objects, rate int
		// The error has a standard deviation of a fifth of this.
		within float64
	}{{10_000, 1, 0.001}, {2_000_000, 8192, 0.08}} {
		folder, output := record(t, "auto", "tiny", fmt.Sprint(c.objects), fmt.Sprint(c.rate))
		r, bytes := testbed.ReportOf(t, folder), 0.0
		for _, kind := range []string{"Short", "Word", "Flag", "Eleven", "Sixteen"} {
			f := r.Function("main.allocate" + kind)
			if bytes += float64(*f.AllocBytes); math.Abs(float64(*f.AllocObjects)/float64(c.objects)-1) > c.within {
				t.Errorf("at a rate of %d, %s has %d objects, want %d", c.rate, f.Name, *f.AllocObjects, c.objects)
			}
		}
		if want := testbed.Told(t, output)["bytes"]; math.Abs(bytes/want-1) > c.within {
			t.Errorf("at a rate of %d they have %.0f bytes, and the runtime counts %.0f", c.rate, bytes, want)
		}
	}
}

func TestTheRuntimesOwnAllocationsAreSampled(t *testing.T) {
	folder, output := record(t, "auto", "threads")
	r, want, bytes := testbed.ReportOf(t, folder), testbed.Told(t, output)["bytes"], 0.0
	if warnings := strings.Join(r.Warnings, "\n"); strings.Contains(warnings, "allocations") || want < 8<<20 {
		t.Fatalf("after %.0f bytes, the warnings are:\n%s", want, warnings)
	}
	for _, f := range r.Functions {
		if bytes += float64(*f.AllocBytes); *f.AllocBytes > 0 && strings.Contains(strings.ToLower(f.Name), "malloc") {
			t.Errorf("the allocator's %s has %d bytes of its own", f.Name, *f.AllocBytes)
		}
	}
	const rate = 512 << 10
	if math.Abs(bytes-want) > 5*math.Sqrt(want*rate) {
		t.Errorf("the profile has %.0f bytes, and the runtime counts %.0f", bytes, want)
	}
}

// Start-up may have been sampled, which must not pass for the whole.
func TestAllocationsAreUnknownOnceSamplingIsOff(t *testing.T) {
	folder, _ := record(t, "auto", "tiny", "1000000", "0")
	r := testbed.ReportOf(t, folder)
	if wantText(t, strings.Join(r.Warnings, "\n"), "allocations are unknown"); r.Function("main.allocateWord").AllocBytes != nil {
		t.Error("unknown allocations are not null")
	}
}

func TestAllocationsHaveTheirErrors(t *testing.T) {
	const runs, objects = 20, 120_000
	binary, held := testbed.Build(t, "./testdata/programs/counted", testbed.Instrumented), 0
	for range runs {
		_, r := testbed.Record(t, binary, "count")
		if f := r.Function("main.allocate"); math.Abs(float64(*f.AllocObjects-objects)) <= float64(*f.AllocErrorObjects) {
			held++
		}
	}
	if t.Logf("the interval holds in %d of %d runs", held, runs); held < runs*7/10 {
		t.Fail()
	}
}
