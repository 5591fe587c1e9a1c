package words

import (
	"slices"
	"testing"
)

func TestCommonCausesLeaveOutOneCallsBadLuck(t *testing.T) {
	lock := func(ms int64) reason { return reason{"waited", " for the lock", ms * 1e6} }
	core := func(ms int64) reason { return reason{"went", " without a core", ms * 1e6} }
	var calls []SlowCall
	for _, reasons := range [][]reason{{{"ran for", "", 900e6}}, {lock(60), core(10)}, {lock(50), core(30)}, {lock(40)}} {
		calls = append(calls, SlowCall{reasons: reasons})
	}
	want := []CommonCause{
		{3, 4, 50e6, "3 of the 4 slowest, on average, waited 50.0ms for the lock"},
		{2, 4, 20e6, "2 of the 4 slowest, on average, went 20.0ms without a core"},
	}
	if got := commonCauses(calls); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatHadThePsIsToldThoughOnlyOneCallKnows(t *testing.T) {
	unsure := SlowCall{reasons: []reason{{"waited", " " + forAPOrCore, 20e6}}}
	calls := []SlowCall{{reasons: []reason{{"waited", " " + forAP, 30e6}}, busiest: "main.resize"}, unsure, unsure}
	const want = "2 of the 3 slowest, on average, waited 20.0ms for a P or a core to run on; in 1 of the 3, the Ps are known to have run mostly main.resize"
	if got := commonCauses(calls); len(got) != 1 || got[0].Text != want {
		t.Errorf("got %v, want %q", got, want)
	}
}
