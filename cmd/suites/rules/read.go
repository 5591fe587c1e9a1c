package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/report"
)

// Read has the command latecc show a recording's file. It asks only for the views that have something to show.
func Read(latecc, file string) (v *Views, err error) {
	run := func(args ...string) ([]byte, error) {
		var stderr bytes.Buffer
		cmd := exec.Command(latecc, append(args, file)...)
		// Most recordings are tiny, and collecting would be half of the cost of reading them.
		cmd.Stderr, cmd.Env = &stderr, append(cmd.Environ(), "GOGC=800", "GOMEMLIMIT=2GiB")
		output, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
		}
		return output, nil
	}
	view := func(flags ...string) (doc report.Document, err error) {
		text, err := run(append([]string{"report", "-json"}, flags...)...)
		if err == nil {
			err = json.Unmarshal(text, &doc)
		}
		return doc, err
	}

	v = new(Views)
	// Counts and old formats have no waits, and are refused.
	if v.Table, err = view("-waits"); err != nil {
		if v.Table, err = view(); err != nil {
			return nil, err
		}
	}
	if !v.timed() || v.Table.Processes[0].Ending == "running" {
		return v, nil
	}
	r, err := store.Read(file)
	if err != nil {
		return nil, err
	}
	p := merge.Build(r)
	v.Excess, v.Paths = p.Excess, pathsOf(p)
	export, err := run("export", "-format=pprof", "-o", "-")
	if err == nil {
		v.Stacks, err = pprof.ParseData(export)
	}
	if err != nil || !slices.ContainsFunc(v.Stacks.Sample, func(s *pprof.Sample) bool { return len(s.Label) > 0 }) {
		return v, err
	}
	labelled, err := view("-labels")
	v.Table.Labels = labelled.Labels
	return v, err
}
