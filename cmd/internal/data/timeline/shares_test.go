package timeline

import (
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

func TestABriefWaitDoesNotTakeOverUnsampledRunning(t *testing.T) {
	at := &profile.Stack{}
	p := pool{Pool{Wall: 1000, Shares: []Share{{Stack: at, Wait: layout.WaitRunnable, Wall: 10}}}, Share{Stack: at, Wait: layout.NoWait}}
	if p.split(); len(p.Shares) != 2 || p.Shares[0].Wall != 10 || p.Shares[1].Wall != 990 {
		t.Errorf("the shares are %+v", p.Shares)
	}
}
