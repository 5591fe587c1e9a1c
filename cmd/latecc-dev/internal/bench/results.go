package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"latecc/cmd/internal/base/stats"
)

// A result is one section's raw measurements. In what follows from them, NaN
// stands for a figure that was not measured.
type result struct {
	Machine string
	Rows    []row      `json:",omitempty"`
	Code    []codeRow  `json:",omitempty"`
	Heap    []heapPair `json:",omitempty"`
}

// A row is one comparison's measurements, by variant.
type row struct {
	Name  string
	Group group `json:",omitempty"`
	Runs  map[string][]measurement
}

func (r result) row(name string) row {
	if i := slices.IndexFunc(r.Rows, func(r row) bool { return r.Name == name }); i >= 0 {
		return r.Rows[i]
	}
	return row{}
}

func (r result) rowsOf(chosen ...group) []row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(r row) bool { return !slices.Contains(chosen, r.Group) })
}

// A metric reads one figure from a measurement. Times are in seconds.
type metric func(measurement) float64

func cpu(m measurement) float64  { return m.CPU.Seconds() }
func wall(m measurement) float64 { return m.Wall.Seconds() }
func p99(m measurement) float64  { return m.P99.Seconds() }

// coreShare is in percent.
func coreShare(m measurement) float64 { return 100 * cpu(m) / wall(m) }

// estimatedPart is in percent of the program's own CPU.
func estimatedPart(name string) metric {
	return func(m measurement) float64 {
		if m.Reported == nil {
			return math.NaN()
		}
		return 100 * m.Reported.Parts[name].Seconds() / programCPU(m)
	}
}

func estimatedRatio(m measurement) float64 {
	if m.Reported == nil || m.Reported.Ratio == nil {
		return math.NaN()
	}
	return *m.Reported.Ratio
}

func mostRatio(m measurement) float64 {
	if m.Reported == nil || m.Reported.MostRatio == nil {
		return math.NaN()
	}
	return *m.Reported.MostRatio
}

func programCPU(m measurement) float64 {
	if m.Reported == nil {
		return math.NaN()
	}
	return m.Reported.ProgramCPU.Seconds()
}

func timedCalls(m measurement) float64 {
	if m.Reported == nil {
		return math.NaN()
	}
	return float64(m.Reported.TimedCalls)
}

func (r row) values(name string, read metric) (values []float64) {
	for _, m := range r.Runs[name] {
		values = append(values, read(m))
	}
	return slices.DeleteFunc(values, math.IsNaN)
}

func (r row) median(name string, read metric) float64 {
	return stats.Median(r.values(name, read))
}

// pairs returns the figures of the rounds that both took part in.
func (r row) pairs(name, base string, read metric) (bases, others []float64) {
	for _, m := range r.Runs[name] {
		if i := slices.IndexFunc(r.Runs[base], func(b measurement) bool { return b.Round == m.Round }); i >= 0 {
			bases, others = append(bases, read(r.Runs[base][i])), append(others, read(m))
		}
	}
	return bases, others
}

func (r row) ratio(name, base string, read metric) stats.Ratio {
	if ratio, err := stats.PairedRatio(r.pairs(name, base, read)); err == nil {
		return ratio
	}
	// Too few pairs for an interval.
	return stats.Ratio{Ratio: r.median(name, read) / r.median(base, read), Lo: math.NaN(), Hi: math.NaN()}
}

// baseOf names the plain run of the same size as v's.
func (r row) baseOf(v variant) string {
	if r.Group == kernelGroup && v.heavy {
		return shortPlain.name
	}
	return plain.name
}

func (r row) slowdown(v variant, read metric) stats.Ratio { return r.ratio(v.name, r.baseOf(v), read) }

// slowdowns returns v's ratios of CPU in a group.
func (r result) slowdowns(v variant, g group) (ratios []float64) {
	for _, row := range r.rowsOf(g) {
		ratios = append(ratios, row.slowdown(v, cpu).Ratio)
	}
	return slices.DeleteFunc(ratios, math.IsNaN)
}

func resultPath(work, section string) string { return filepath.Join(work, "results", section+".json") }

func (r result) write(work, section string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return writeFile(resultPath(work, section), text)
}

// savedResults returns those in a work folder, by section.
func savedResults(work string) (map[string]result, error) {
	results := map[string]result{}
	for _, s := range sections {
		text, err := os.ReadFile(resultPath(work, s.name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var r result
		if err == nil {
			err = json.Unmarshal(text, &r)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; run the section again", resultPath(work, s.name), err)
		}
		results[s.name] = r
	}
	return results, nil
}
