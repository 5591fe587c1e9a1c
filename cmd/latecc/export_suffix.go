package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/store"
)

var suffixFormats = map[string]string{
	".html": "html", ".htm": "html", ".pgo": "pgo", ".folded": "folded", ".collapsed": "folded", ".trace": "trace", ".json": "trace", ".otlp": "otlp",
}

// foreignSuffixes promise something that export does not write.
var foreignSuffixes = []string{
	".svg", ".png", ".jpg", ".jpeg", ".gif", ".pdf", ".ps", ".dot", ".txt", ".text", ".md", ".csv", ".tsv", ".xml", ".yaml", ".yml",
	".jsonl", ".ndjson", ".jfr", ".speedscope", ".cpuprofile", ".callgrind", ".pftrace", ".perfetto-trace", ".zip", ".tar", ".tgz", ".zst", ".xz", ".bz2",
}

// formatOf returns the format that a file's name suggests. Profiles for pprof go by any other name.
func formatOf(file string) (string, error) {
	name, gzipped := strings.CutSuffix(strings.ToLower(file), ".gz")
	suffix := filepath.Ext(name)
	format, known := suffixFormats[suffix]
	switch {
	case suffix == store.Suffix:
		return "", fmt.Errorf("%s is a recording's name; latecc snapshot writes those, and -o names the file to export to", file)
	case slices.Contains(foreignSuffixes, suffix), gzipped && known && format != "pgo":
		return "", cli.UsageError(fmt.Sprintf("export writes no %s file; change the suffix, or give -format one of %s", strings.ToLower(file)[len(name)-len(suffix):], strings.Join(exportFormats, ", ")))
	case known:
		return format, nil
	}
	return "pprof", nil
}
