package naming

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestLineDirectivesGiveTheFileAndLine(t *testing.T) {
	folder, _ := record(t, "full", "directives")
	source := filepath.Join(testbed.Root, program) + "/"
	listing := testbed.ReportOf(t, "-list=main.reduce", folder).Listings[0]
	got := map[string]string{}
	for _, line := range listing.Lines {
		if line.Calls != nil && line.Text != nil {
			got[fmt.Sprint(strings.TrimPrefix(line.File, source), ":", line.Line)] = fmt.Sprint(*line.Calls, " ", strings.TrimSpace(*line.Text))
		}
	}
	want := map[string]string{
		"rules.y:2":        "200 cheap: A { the first action }",
		"grammar/more.y:2": "200 other: C { the second action }",
		"rules.y:3":        "200 dear: B { the third action }",
		"directives.go:26": "400 spin(50_000) // back in its own file",
	}
	if !maps.Equal(got, want) || listing.File != source+"directives.go" || listing.Note != "" {
		t.Errorf("the lines with calls are %q, in %s, with the note %q", got, listing.File, listing.Note)
	}
	top := pprof(t, folder, "-top", "-lines", "-nodefraction=0")
	for place := range want {
		wantText(t, top, "main.reduce "+source+place+"\n")
	}
	wantText(t, latecc(t, "export", "-format=html", "-o", "-", folder), "the second action")
}
