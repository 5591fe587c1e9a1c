package words

import (
	"strings"
	"testing"

	"latecc/cmd/internal/data/model/findings"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

func TestATailShowsNoMedianThatTheTableHides(t *testing.T) {
	for median, want := range map[float64]string{500: "a p50 under 1µs", 5000: "a p50 of 5.00µs"} {
		buckets := []recording.Bucket{{Low: median, High: median, Calls: 195}, {Low: 5e7, High: 5e7, Calls: 5}}
		f := &profile.Function{Name: "main.f", Calls: 200, Timed: 200, Latency: profile.Latency{Buckets: buckets, Calls: 200, Max: 5e7}}
		if got := tailOf(&findings.Tail{Function: f, Latency: &f.Latency, P99: 5e7}); !strings.HasSuffix(got, want) {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
