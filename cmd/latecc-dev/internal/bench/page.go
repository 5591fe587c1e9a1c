package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/latecc-dev/internal/docpart"
)

const plotName = "performance.svg"

// WritePage rewrites the generated parts of a page, and the plot beside it, from
// the results saved in a work folder.
func WritePage(work, path string) error {
	results, err := savedResults(work)
	if err != nil {
		return err
	}
	if len(results) == 0 {
		return fmt.Errorf("%s has no results; run make bench", work)
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page, err := fillPage(string(old), results)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if timed, found := results["baselines"]; found {
		if err := writeFile(filepath.Join(filepath.Dir(path), plotName), plot(timed)); err != nil {
			return err
		}
	}
	return writeFile(path, []byte(page))
}

// fillPage leaves the sections without a result as they are.
func fillPage(page string, results map[string]result) (_ string, err error) {
	var machines []string
	parts := map[string]string{}
	for _, s := range sections {
		if r, found := results[s.name]; found {
			if s.forPage != nil {
				parts[s.name] = s.forPage(r)
			}
			if !slices.Contains(machines, r.Machine) {
				machines = append(machines, r.Machine)
			}
		}
	}
	parts["targets"] = paragraphs(renderTargets(judge(results)), "Measured on: "+strings.Join(machines, "; ")+".")
	for name, text := range parts {
		if page, err = docpart.Replace(page, "bench:"+name, text); err != nil {
			return "", err
		}
	}
	return page, nil
}

// summariseBaselines gives each variant's medians.
func summariseBaselines(r result) string {
	medians := table{{"Variant", "What runs", "Short runs", "Kernels"}}
	for _, v := range variantsIn(r.Rows) {
		medians.add(v.name, v.about, times(stats.Median(r.slowdowns(v, shortGroup))), times(stats.Median(r.slowdowns(v, kernelGroup))))
	}
	return paragraphs(fmt.Sprintf("CPU time over the plain build's in %d rounds, as the median over programs:", len(r.first().Runs[plain.name])), medians.String(),
		"![CPU time of each variant over the plain build's]("+plotName+")")
}

func summariseCode(r result) string {
	var identical, all int
	for _, c := range r.Code {
		identical, all = identical+c.Code.Identical, all+c.Code.Functions
	}
	return fmt.Sprintf("In the benchmark's %d binaries, %d of %d functions are identical but for probes.", len(r.Code), identical, all)
}
