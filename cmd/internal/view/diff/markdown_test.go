package diff

import (
	"encoding/json"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/lab/gate"
)

func TestNamesStayTextInMarkdown(t *testing.T) {
	var excess gate.Excess
	const encoded = `{"name": "app.price", "metric": "inlining", "file": "code.go", "line": 41, "change": {"after": 45000, "verdict": "grew"}}`
	if err := json.Unmarshal([]byte(encoded), &excess); err != nil {
		t.Fatal(err)
	}
	excess.Cause = gate.Say("no longer inlines %s", "app.a`|<b>%s\n@c")
	r := &Result{Result: &comparison.Result{Before: comparison.NewSide("a"), After: comparison.NewSide("b")}, Gate: &gate.Result{Exceeded: []gate.Excess{excess}}}
	if want := "| `app.price` | `code.go:41` | no longer inlines `app.a\\x60\\x7c<b>%s\\n@c` | calls not inlined | 0 | 45,000 | new |\n"; !strings.Contains(r.Markdown(0), want) {
		t.Errorf("want %s in:\n%s", want, r.Markdown(0))
	}
}
