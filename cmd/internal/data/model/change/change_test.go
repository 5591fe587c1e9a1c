package change

import (
	"math/rand/v2"
	"testing"
)

func exact(values ...float64) (readings []Reading) {
	for _, value := range values {
		readings = append(readings, Reading{Value: value, Known: true})
	}
	return readings
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		kind          Kind
		before, after []Reading
		want          Verdict
	}{
		"one more call":            {Exact, exact(1e9), exact(1e9 + 1), Grew},
		"counts that vary":         {Exact, exact(10, 30), exact(20, 40), Noise},
		"a tenth in single runs":   {Speed, exact(100), exact(110), Noise},
		"half in single runs":      {Speed, exact(100), exact(50), Shrank},
		"half within its error":    {Speed, []Reading{{Value: 100, Margin: 60, Known: true}}, exact(50), Noise},
		"half of a scaled latency": {Speed, []Reading{{Value: 100, Known: true, Rough: true}}, exact(50), Noise},
		"twice the load":           {Speed, []Reading{{Value: 100, Requests: 10, Known: true}}, []Reading{{Value: 210, Requests: 20, Known: true}}, Noise},
		"half the load":            {Speed, []Reading{{Value: 100, Requests: 10, Known: true}}, []Reading{{Value: 100, Requests: 5, Known: true}}, Grew},
		"the same start":           {Speed, []Reading{{Value: 100, Aside: 90, Requests: 10, Known: true}}, []Reading{{Value: 95, Aside: 90, Requests: 5, Known: true}}, Noise},
		"a slower start":           {Speed, []Reading{{Value: 100, Aside: 90, Requests: 10, Known: true}}, []Reading{{Value: 200, Aside: 195, Requests: 5, Known: true}}, Grew},
		"a tenth in repeats":       {Speed, exact(99, 100, 101, 102), exact(109, 110, 111, 112), Grew},
		"repeats with an outlier":  {Speed, exact(95, 96, 97, 98, 99, 100, 101, 300), exact(110, 111, 112, 113, 114, 115, 116, 117), Grew},
	} {
		if got := New(c.kind, c.before, c.after).Verdict; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestRepeatsTellChangeFromNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	runs := func(mean float64) (readings []Reading) {
		for range 6 {
			readings = append(readings, exact(mean*(1+0.05*random.NormFloat64()))...)
		}
		return readings
	}
	falseAlarms, missed := 0, 0
	for range 1000 {
		if New(Speed, runs(1e6), runs(1e6)).Real() {
			falseAlarms++
		}
		if New(Speed, runs(1e6), runs(1.2e6)).Verdict != Grew {
			missed++
		}
	}
	if falseAlarms > 50 || missed > 50 {
		t.Errorf("of 1000: %d false alarms, and %d changes of a fifth missed", falseAlarms, missed)
	}
}
