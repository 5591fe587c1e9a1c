package recording

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestMoments(t *testing.T) {
	at := func(day, hour, minute, second int) time.Time {
		return time.Date(2026, 3, day, hour, minute, second, 0, time.Local)
	}
	short, overnight := Range{at(10, 14, 5, 20), at(10, 14, 5, 50)}, Range{at(8, 23, 0, 0), at(10, 0, 30, 0)}
	for _, c := range []struct {
		text string
		run  Range
		want time.Time
	}{
		{"14:05", short, at(10, 14, 5, 0)}, {"14:06", short, at(10, 14, 6, 0)}, {"14:05:30", short, at(10, 14, 5, 30)},
		{"23:50", overnight, at(9, 23, 50, 0)}, {"0:10", overnight, at(10, 0, 10, 0)},
		{"2026-03-09 01:02:03", short, at(9, 1, 2, 3)}, {"2026-03-09T01:02:03.5Z", short, time.Date(2026, 3, 9, 1, 2, 3, 5e8, time.UTC)},
	} {
		if m, ok := ParseMoment(c.text); !ok || !m.In(c.run).Equal(c.want) {
			t.Errorf("%s in %v is %v, want %v", c.text, c.run, m.In(c.run), c.want)
		}
	}
	if got := Ago(time.Minute).In(short); !got.Equal(at(10, 14, 4, 50)) {
		t.Errorf("a minute before the end of %v is %v", short, got)
	}
	for _, text := range []string{"", "25:00", "yesterday", "5"} {
		if _, ok := ParseMoment(text); ok {
			t.Errorf("%q is taken for a time", text)
		}
	}
}

// A period's ends, rounded to the second as reports print them, choose it and neither neighbour.
func TestARangeTakesThePeriodThatItWasPrintedFor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		edges := []time.Time{time.Unix(1e9, random.Int64N(1e9))}
		for i := range 3 {
			edges = append(edges, edges[i].Add(2*time.Second+time.Duration(random.Int64N(9e9))))
		}
		r := Range{edges[1].Round(time.Second), edges[2].Round(time.Second)}
		if r.Takes(edges[0], edges[1]) || !r.Takes(edges[1], edges[2]) || r.Takes(edges[2], edges[3]) {
			t.Fatalf("%v of the edges %v", r, edges)
		}
	}
}
