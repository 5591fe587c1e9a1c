package layout

import (
	"strings"
	"testing"
)

func TestWhoseCodeASymbolIs(t *testing.T) {
	const buildInfo = "path\ta.org/app.v2/cmd\nmod\ta.org/app.v2\t(devel)\t\n" +
		"dep\ta.org/app.v2/vendored\tv1.0.0\th1:x\n" +
		"dep\ta.org/workspace\t(devel)\t\n" +
		"dep\ta.org/local\tv1.0.0\n=>\t../local\t(devel)\t\n" +
		"dep\ta.org/fork\tv1.0.0\n=>\tb.org/fork\tv1.0.1\th1:x\n" +
		"dep\tcorp.org/auth\tv1.0.0\th1:x\n"
	var rules strings.Builder
	OwnRules(buildInfo, "corp.org/*,c.org/one", func(piece string) { rules.WriteString(piece) })
	for symbol, want := range map[string]bool{
		"main.main": true, "net/http.Get": false,
		"a.org/app.v2/db.Open": true, "a.org/app%2ev2.F": true, "a.org/app%2ev2_test.TestF": true,
		"a.org/app.v22/db.Open": false, "a.org/app.F": false, "a.org/app.v2/vendored.F": false,
		"a.org/workspace.F": true, "a.org/local/db.(*T).M": true, "a.org/fork.F": false,
		"corp.org/auth/jwt.Parse[a.org/x.T]": true, "c.org/one.F": true, "c.org/one/two.F": false,
		"slices.Sort[corp.org/auth.T]": false,
	} {
		if OwnCode(rules.String(), symbol) != want {
			t.Errorf("%s: want %v", symbol, want)
		}
	}
}
