package bench

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/view/report"
)

// A measurement is what is kept of one run.
type measurement struct {
	Round     int
	CPU, Wall time.Duration
	P99       time.Duration `json:",omitempty"`
	Reported  *reported     `json:",omitempty"`
}

// reported is what latecc report says of a run.
type reported struct {
	Ratio, MostRatio *float64
	ProgramCPU       time.Duration // without the probes' cost
	TimedCalls       uint64
	// Parts are the estimate's causes, under the report's names for them.
	Parts map[string]time.Duration
}

// An outcome is a run that has ended well. A service's stdout is its replies' checksums.
type outcome struct {
	measurement
	stdout, stderr bytes.Buffer
}

// An output is the part of what a run wrote that no variant may change.
type output struct {
	digest [sha256.Size]byte
	stderr string
}

// earlyMarker precedes the early probes' totals on stderr.
const earlyMarker = "earlyprobe:\n"

// read checks that a run did the plain build's work, and returns its figures.
func (t *trial) read(e entry, run *outcome, round int) (measurement, error) {
	m, stdout := run.measurement, run.stdout.Bytes()
	m.Round = round
	stderr, _, _ := bytes.Cut(run.stderr.Bytes(), []byte(earlyMarker))
	if t.workload.group == blockedGroup {
		// It prints its own CPU and Wall, which leave out the start of its threads.
		if err := json.Unmarshal(stdout, &m); err != nil {
			return m, fmt.Errorf("its output: %w", err)
		}
		stdout = nil
	}
	if t.workload.product != "" {
		path := filepath.Join(t.scratch(e), t.workload.product)
		product, err := os.ReadFile(path)
		if err := errors.Join(err, os.Remove(path)); err != nil {
			return m, err
		}
		stdout = append(stdout, product...)
	}
	if err := t.checkOutput(e, output{sha256.Sum256(stdout), string(stderr)}); err != nil {
		return m, err
	}
	if e.writes != "" && !hasContent(t.scratch(e)) {
		return m, fmt.Errorf("nothing was written to %s\n%s", e.writes, stderr)
	}
	var err error
	if round < e.reports {
		m.Reported, err = t.report(t.scratch(e))
	}
	return m, err
}

// hasContent ignores empty files: a profiler makes its file first, and fills it only at a normal exit.
func hasContent(folder string) bool {
	files, _ := os.ReadDir(folder) // a missing folder has none
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		info, err := file.Info()
		return err == nil && info.Size() > 0
	})
}

func (t *trial) checkOutput(e entry, got output) error {
	input := strings.Join(e.args, "\x00")
	if first, seen := t.outputs[input]; seen && got != first {
		return fmt.Errorf("the output differs from an earlier run's\nits stderr: %.1000s\nthe earlier stderr: %.1000s", got.stderr, first.stderr)
	}
	t.outputs[input] = got
	return nil
}

func (b *bench) report(folder string) (*reported, error) {
	text, err := outputOf(b.command("latecc", "report", "-json", folder))
	if err != nil {
		return nil, err
	}
	var doc report.Document
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		return nil, err
	}
	r := &reported{Ratio: doc.Overhead.EstimatedRatio, MostRatio: doc.Overhead.MostRatio, ProgramCPU: time.Duration(doc.CPUNS - doc.Overhead.TotalNS)}
	for _, f := range doc.Functions {
		if f.TimedCalls != nil {
			r.TimedCalls += *f.TimedCalls
		}
	}
	r.Parts, err = overheadParts([]byte(text))
	return r, err
}

// overheadParts goes by the fields' names, so that a new cause shows up by itself.
func overheadParts(document []byte) (map[string]time.Duration, error) {
	var doc struct{ Overhead map[string]json.RawMessage }
	if err := json.Unmarshal(document, &doc); err != nil {
		return nil, err
	}
	parts := map[string]time.Duration{}
	for field, value := range doc.Overhead {
		if name, isTime := strings.CutSuffix(field, "_ns"); isTime && name != "total" {
			var part time.Duration
			if err := json.Unmarshal(value, &part); err != nil {
				return nil, err
			}
			parts[name] = part
		}
	}
	return parts, nil
}
