package fold

import (
	"testing"

	"latecc/runtime/layout"
)

func TestOnlyCPUThatSurelyCameAfterAStampIsCharged(t *testing.T) {
	const ms, stamp = 1e6, 100e6 // a tick is a nanosecond
	for _, c := range []struct {
		charge    layout.Charge
		end, want float64
	}{
		{layout.Charge{CPU: 900, Wall: 8000}, stamp + 9*ms, 0.9 * ms},
		{layout.Charge{CPU: 4000, Wall: 5000}, stamp + 2*ms, 1 * ms},
		{layout.Charge{CPU: 900, Wall: 8000}, stamp + 2*ms, 0},
		{layout.Charge{CPU: 900, Wall: 900}, stamp - ms, 0},
	} {
		f := Folder{Since: stamp, Ticks: DurationsAt(ms)}
		if f.charge(&c.charge, uint64(c.end)); f.Charged != c.want {
			t.Errorf("%+v until %v gives %v ns, want %v", c.charge, c.end, f.Charged, c.want)
		}
	}
}
