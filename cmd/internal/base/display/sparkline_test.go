package display

import (
	"math"
	"testing"
)

func TestASparklineLosesNoSpike(t *testing.T) {
	values := make([]float64, 400)
	values[0], values[1], values[399] = math.NaN(), 35, 70
	for i := 100; i < 200; i++ {
		values[i] = math.NaN()
	}
	if chart, most := Sparkline(values, 4); chart != "▅ ▁█" || most != 70 {
		t.Errorf("%q up to %v", chart, most)
	}
}
