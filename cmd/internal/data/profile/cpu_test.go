package profile

import (
	"math"
	"testing"

	"latecc/runtime/layout"
)

func TestBalanceNotesWhatItScalesAway(t *testing.T) {
	for _, c := range []struct{ charged, excess, left float64 }{{1500, 0, 1400}, {1100, 0, 1000}, {700, 400, 600}, {60, 1040, 0}} {
		b := &builder{Profile: Build(), byName: map[string]*Function{}, stackTable: stackTable{frames: map[Frame]*Frame{}}}
		b.Entries = []Entry{{Values: Values{CPU: 1000}, Wait: layout.NoWait}}
		(&ledger{builder: b, charged: c.charged, overhead: Overhead{Timing: 100}}).balance()
		if left, _ := cpuOf(b.Entries); b.Excess.CPU != c.excess || left != c.left || math.Round(b.Excess.OverheadError) != 59 {
			t.Errorf("of %v charged, the entries keep %v, with %+v; want %v, with an excess of %v", c.charged, left, b.Excess, c.left, c.excess)
		}
	}
}
