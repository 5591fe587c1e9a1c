package display

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Duration(0), "0ns"}, {Duration(999.4), "999ns"}, {Duration(999.6), "1.00µs"}, {Duration(9_996_000), "10.0ms"}, {Duration(7200e9), "7200s"},
		{Bytes(1000), "0.98KiB"}, {Bytes(3 << 29), "1.50GiB"},
		{Count(999), "999"}, {Count(1234567), "1,234,567"}, {Count(-1000), "-1,000"}, {Count(-0.2), "0"},
		{Percent(1, 8), "12.5%"}, {Percent(1, 0), Unknown},
		{Column{}.shorten(" example.org/app/tree.(*T).Walk", 20), " …/tree.(*T).Walk"},
		{Column{KeepStart: true}.shorten("x := a/b + c", 9), "x := a/b…"},
		{Clean("a\x1b[2J\xff\u202eé"), `a\x1b[2J\xff\u202eé`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTextWrapsClearOfItsLabel(t *testing.T) {
	var out strings.Builder
	(&Screen{out: &out, Width: 24}).Labelled(Plain, "why  ", "it waited for a lock for long")
	if want := "why  it waited for a\n     lock for long\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestAnyTextFitsAndCannotSteerTheTerminal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"name", " ", "é", "\x1b[31m", "\n", "\xff", "example.org/long/path."}
	text := func() (s string) {
		for range random.IntN(30) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 500 {
		var out strings.Builder
		s := &Screen{out: &out, Width: 24 + random.IntN(100)}
		s.Line(Bold, text())
		s.Labelled(Plain, text(), text())
		s.Table([]Column{{Title: "calls"}, {Title: "extra", Optional: 1}, {Title: "name", Text: true}}, []Row{{Cells: []string{"1,234,567", "12.5%", text()}}})
		for line := range strings.SplitSeq(out.String(), "\n") {
			if utf8.RuneCountInString(line) > s.Width || strings.ContainsFunc(line, unicode.IsControl) || !utf8.ValidString(line) {
				t.Fatalf("at width %d: %q", s.Width, line)
			}
		}
		if !strings.Contains(out.String(), "1,234,567") {
			t.Fatalf("a number was cut:\n%s", &out)
		}
	}
}
