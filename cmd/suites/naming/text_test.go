package naming

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/pprof/profile"

	"latecc/cmd/suites/testbed"
)

func wantPlain(t *testing.T, what, text string) {
	t.Helper()
	steers := func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	if at := strings.IndexFunc(text, steers); at >= 0 {
		t.Errorf("%s has %.40q", what, text[at:])
	} else if !utf8.ValidString(text) {
		t.Errorf("%s is not UTF-8", what)
	}
}

func TestOddTextStaysText(t *testing.T) {
	folder, _ := record(t, "full", "labels", "an argument\xff\x1b[2J\u009b")
	for _, args := range []string{
		"report -labels", "report -labels -json", "report -instances -n=0", "report -instances -tree", "report -slowest=main.spin", "report -json -slowest=main.spin",
		"export -instances -format=folded -o -", "export -instances -format=html -source=false -o -",
	} {
		wantPlain(t, args, latecc(t, append(strings.Fields(args), folder)...))
	}
	wantPlain(t, "go tool pprof", pprof(t, folder, "-raw"))

	// Labels that differ stay apart, a cut one says so, and each can be chosen as it is shown.
	var names []string
	for _, label := range testbed.ReportOf(t, "-labels", folder).Labels {
		names = append(names, label.Name)
	}
	wantText(t, strings.Join(names, "\n")+"\n", `key\xc0=a\xff`+"\n", `key\xc0=a\xfe`+"\n", `key\xc0=`+strings.Repeat("€", 85)+"…\n")
	if calls := testbed.ReportOf(t, `-tagfocus=key\xc0=a\\xff`, folder).Calls("main.spin"); calls != 1 {
		t.Errorf("%d calls have one label", calls)
	}

	// A strict reader of protocol buffers refuses a string that is not UTF-8.
	unzipped, err := gzip.NewReader(strings.NewReader(latecc(t, "export", "-instances", "-format=pprof", "-o", "-", folder)))
	if err != nil {
		t.Fatal(err)
	}
	data, _ := io.ReadAll(unzipped) // parsing finds a short one
	exported, err := profile.ParseUncompressed(data)
	if err != nil {
		t.Fatal(err)
	}
	wantPlain(t, "the pprof export", exported.String())
	for line := range strings.Lines(latecc(t, "export", "-instances", "-format=folded", "-o", "-", folder)) {
		if strings.Contains(line, "main.tally") && !strings.Contains(line, ";main.labels;main.tally[go.shape.struct { A int ") || strings.Contains(line, "; ") {
			t.Errorf("a name is split in %q", line)
		}
	}
}
