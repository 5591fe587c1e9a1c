package layout

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestNamesAreSpelledAsInReports(t *testing.T) {
	for _, c := range []struct {
		names, symbol string
		want          bool
	}{
		{"main.f", "main.f", true},
		{"main.f", "main.f.func1", false},
		{"main.g, main.f ,", "main.f", true},
		{"", "main.f", false},
		{"*.ServeHTTP", "net/http.(*ServeMux).ServeHTTP", true},
		{"main.(*T).Get", "main.(*T).Get", true},
		{"slices.Sort[...]", "slices.Sort[go.shape.[]int,go.shape.int]", true},
		{"main.(*List[...]).Push", "main.(*List[go.shape.[2]int]).Push", true},
		{"*shape*", "slices.Sort[go.shape.int]", false},
	} {
		if NamesInclude(c.names, c.symbol) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAStarMatchesAnything(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string) string {
		text := make([]byte, 1+random.IntN(7))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	for range 20000 {
		name, symbol := word("ab*"), word("ab")
		if want := regexp.MustCompile("^" + strings.ReplaceAll(name, "*", ".*") + "$").MatchString(symbol); NamesInclude(name, symbol) != want {
			t.Fatalf("%s and %s: want %v", name, symbol, want)
		}
	}
}
