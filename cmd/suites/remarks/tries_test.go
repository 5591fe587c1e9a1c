//go:build linux

package remarks

import "latecc/cmd/internal/code/remarks"

// A try follows one remark as it is worded. Its edits are pairs of old and new text.
type try struct {
	kind  remarks.Kind
	file  string
	line  int
	edits []string
}

// The tries are the first remarks on a benchmark of each library, but for those that would change what it exports.
var libraries = []struct {
	module, benchmark, operations string
	tries                         []try
}{
	{"github.com/jmespath/go-jmespath@v0.4.0", "ParseDeepProjection104$", "2000x", []try{
		{remarks.Growth, "lexer.go", 163, []string{"var tokens []token", "tokens := make([]token, 0, len(expression)+1)"}},
		{remarks.Escape, "parser.go", 311, []string{
			"children: []ASTNode{node, right},\n\t\t}, nil\n\t}\n\treturn ASTNode{}, p.syntaxError(\"Unexpected token: ",
			"children: p.pair(node, right),\n}, nil\n}\nreturn ASTNode{}, p.syntaxError(\"Unexpected token: ",
			"type Parser struct {", "func (p *Parser) pair(a, b ASTNode) []ASTNode { if len(p.spare) == 0 { p.spare = make([]ASTNode, 32) }; " +
				"two := p.spare[:2:2]; p.spare, two[0], two[1] = p.spare[2:], a, b; return two }; type Parser struct { spare []ASTNode",
		}},
		{remarks.Map, "parser.go", 154, []string{"bindingPowers = map[tokType]int{", "bindingPowers = [64]int{"}},
		{remarks.Map, "lexer.go", 155, []string{"basicTokens = map[rune]tokType{", "basicTokens = [128]tokType{", "val, ok := basicTokens[r]; ok", "val := basicTokens[r&127]; val != 0 && r == r&127"}},
		{remarks.Conversion, "lexer.go", 159, []string{"tokenType: val,\n\t\t\t\tvalue:     string(r),", "tokenType: val,\nvalue: expression[lexer.currentPos-1 : lexer.currentPos],"}},
	}},
	{"github.com/blang/semver/v4@v4.0.0", "RangeParseComplex$", "50000x", []try{
		{remarks.Escape, "semver.go", 277, []string{
			"// Split into major.minor.(patch+pr+meta)\n\tparts := strings.SplitN(s, \".\", 3)\n\tif len(parts) != 3 {",
			"var parts [3]string; var ok bool\nparts[0], parts[1], _ = strings.Cut(s, \".\")\nif parts[1], parts[2], ok = strings.Cut(parts[1], \".\"); !ok {",
		}},
		{remarks.Growth, "range.go", 376, []string{"var newParts []string", "newParts := make([]string, 0, len(p))"}},
		{remarks.Escape, "range.go", 187, []string{
			"rangeFunc() Range {\n", "rangeFunc() Range { own := *vr\n", "return vr.c(v, vr.v)", "return own.c(v, own.v)",
			"func buildVersionRange(opStr, vStr string) (*versionRange, error) {", "func buildVersionRange(opStr, vStr string) (*versionRange, error) " +
				"{ r, err := rangeOf(opStr, vStr); if err != nil { return nil, err }; return &r, nil }; func rangeOf(opStr, vStr string) (none versionRange, _ error) {",
			"return nil, fmt.Errorf(\"Could not parse comparator", "return none, fmt.Errorf(\"Could not parse comparator",
			"return nil, fmt.Errorf(\"Could not parse version %q in", "return none, fmt.Errorf(\"Could not parse version %q in",
			"return &versionRange{", "return versionRange{", ":= buildVersionRange(opStr, vStr)", ":= rangeOf(opStr, vStr)",
		}},
		{remarks.Growth, "range.go", 212, []string{"(result []string) {\n", "(result []string) { result = make([]string, 0, strings.Count(s, \" \")+1)\n"}},
	}},
	{"github.com/hashicorp/go-version@v1.9.0", "VersionString$", "1000000x", []try{
		{remarks.Growth, "version.go", 446, []string{"var buf []byte", "buf := make([]byte, 0, 8+len(v.original))"}},
		{remarks.Conversion, "version.go", 437, []string{"return string(v.bytes())", "text := v.bytes(); return unsafe.String(&text[0], len(text))", "\"strings\"", "\"strings\"; \"unsafe\""}},
	}},
	{"github.com/BurntSushi/toml@v1.6.0", "Example/decode$", "1200x", []try{
		{remarks.Inline, "lex.go", 1156, []string{
			"func lexComment(lx *lexer) stateFn {\n\tswitch r := lx.next(); {", "func lexComment(lx *lexer) stateFn { var r rune; if lx.pos < len(lx.input) && lx.input[lx.pos]-' ' < 95 " +
				"{ r = rune(lx.input[lx.pos]); lx.prevWidths = [4]int{1, lx.prevWidths[0], lx.prevWidths[1], lx.prevWidths[2]}; lx.pos++; if lx.nprev < 4 { lx.nprev++ } } else { r = lx.next() }\nswitch {",
		}},
		{remarks.Growth, "parse.go", 674, []string{"make(map[string]keyInfo)", "make(map[string]keyInfo, strings.Count(data, \"=\"))"}},
	}},
}
