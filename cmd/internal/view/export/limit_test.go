package export

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	pprof "github.com/google/pprof/profile"
)

func randomProfile(random *rand.Rand, functions, samples int) *pprof.Profile {
	p := &pprof.Profile{
		PeriodType: &pprof.ValueType{}, SampleType: []*pprof.ValueType{{Type: "few"}, {Type: "many"}},
		Mapping: []*pprof.Mapping{{ID: 1, HasFunctions: true}},
	}
	for id := range uint64(functions) {
		p.Function = append(p.Function, &pprof.Function{ID: id + 1, Name: fmt.Sprint("f", id)})
		p.Location = append(p.Location, &pprof.Location{ID: id + 1, Mapping: p.Mapping[0], Line: []pprof.Line{{Function: p.Function[id]}}})
	}
	for range samples {
		s := &pprof.Sample{Value: []int64{random.Int64N(3), 1 + random.Int64N(1e9)}, Label: map[string][]string{"key": {fmt.Sprint(random.IntN(3))}}}
		for range 1 + random.IntN(20) {
			s.Location = append(s.Location, p.Location[random.IntN(functions)])
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

// flat has the total under "".
func flat(p *pprof.Profile) map[string][2]int64 {
	sums := map[string][2]int64{}
	for _, s := range p.Sample {
		for _, name := range []string{"", s.Location[0].Line[0].Function.Name} {
			sums[name] = [2]int64{sums[name][0] + s.Value[0], sums[name][1] + s.Value[1]}
		}
	}
	return sums
}

func TestLimitKeepsTheSums(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		functions, limit, size := 1+random.IntN(200), 1+random.IntN(400), []int{2000, 1 << 20}[random.IntN(2)]
		p := randomProfile(random, functions, random.IntN(600))
		heaviest := &pprof.Sample{Value: []int64{1e4, 1}, Location: []*pprof.Location{p.Location[0], p.Location[0], p.Location[0]}}
		p.Sample = append(p.Sample, heaviest)
		want, part := flat(p), (&Limit{Samples: limit, Bytes: size}).Apply(p)
		var encoded bytes.Buffer
		if err := part.WriteUncompressed(&encoded); err != nil || part.CheckValid() != nil || len(part.Sample) > limit || encoded.Len() > size {
			t.Fatalf("%d samples in %d bytes, want %d in %d: %v, %v", len(part.Sample), encoded.Len(), limit, size, err, part.CheckValid())
		}
		got := flat(part)
		for name := range want {
			if roomForAll := functions <= limit/4 && size == 1<<20; got[name] != want[name] && (name == "" || roomForAll) {
				t.Fatalf("with %d functions in %d samples, %q has %v, want %v", functions, limit, name, got[name], want[name])
			}
		}
		kept := false
		for _, s := range part.Sample {
			kept = kept || s.Value[0] >= 1e4 && len(s.Location) == 3
		}
		if !kept && limit > 1 {
			t.Fatalf("the heaviest stack of the first type is not among %d", len(part.Sample))
		}
	}
}

func TestACollectorThatSubtractsSeesTheTrueGrowth(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	all, limit, last := randomProfile(random, 100, 2000), &Limit{Samples: 300, Bytes: 1 << 20}, map[string]int64{}
	var seen int64
	for scrape := 1; scrape <= 20; scrape++ {
		p := all.Copy()
		p.Sample = p.Sample[:100*scrape]
		for _, s := range limit.Apply(p).Sample {
			stack := fmt.Sprint(s.Label)
			for _, location := range s.Location {
				stack += location.Line[0].Function.Name + " "
			}
			seen, last[stack] = seen+max(s.Value[1]-last[stack], 0), s.Value[1]
		}
		if truth := flat(p)[""][1]; seen != truth {
			t.Fatalf("after %d scrapes it has seen %d of %d", scrape, seen, truth)
		}
		for _, s := range all.Sample[:100*scrape] {
			s.Value[1] += random.Int64N(1e9) << random.IntN(8)
		}
	}
}
