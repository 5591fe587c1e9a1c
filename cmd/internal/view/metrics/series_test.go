package metrics

import (
	"testing"

	"latecc/cmd/internal/data/model"
)

func TestOneOddPeriodMakesNoHandler(t *testing.T) {
	period := func(calls, byMiddleware float64) *sums {
		return &sums{functions: map[string]*function{
			"main.logging": {calls: calls, handled: byMiddleware, seconds: map[model.WaitKind]float64{running: 2}},
			"main.handle":  {calls: calls, handled: calls - byMiddleware, seconds: map[model.WaitKind]float64{running: 1}},
		}}
	}
	all, s := period(10, 10), newSeries(ofFunction)
	all.add(period(1000, 0))
	if s.choose(all); len(s.functions) != 1 || s.functions["main.handle"] == nil {
		t.Errorf("the room for one function went to %v", s.functions)
	}
}
