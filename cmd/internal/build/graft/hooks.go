package graft

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strings"

	"latecc"
)

// A hook is one directive of runtime/hooks.go, which explains them.
type hook struct {
	directive string
	target    string // a function or a struct
	receiver  string // the type that the function is a method of, if any
	several   bool   // target is the start of their names
	where     string // start, end, before or within; empty for a struct's fields
	anchor    string
	code      string
	placed    int
}

type hookSet []*hook

// MissingPlaceError says that the runtime's source is not as latecc knows it.
type MissingPlaceError struct {
	Directive string
	Found     int
}

func (e *MissingPlaceError) Error() string {
	return fmt.Sprintf("its runtime has %d places for %q, where latecc expects one", e.Found, e.Directive)
}

func readHooks(pkg string) (hookSet, error) {
	source, err := latecc.Sources.ReadFile(hooksFile)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, hooksFile, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var hooks hookSet
	add := func(doc *ast.CommentGroup, open, end token.Pos) {
		for _, comment := range doc.List {
			if directive, ok := strings.CutPrefix(comment.Text, "//latecc:"); ok {
				words := append(strings.SplitN(directive, " ", 4), "", "")
				code := source[positions.Position(open).Offset+1 : positions.Position(end).Offset]
				h, in := &hook{directive: directive, target: words[1], where: words[2], anchor: words[3], code: string(code)}, "runtime"
				if method := strings.Split(h.target, "."); len(method) == 3 {
					in, h.receiver, h.target = method[0], "*"+method[1], method[2]
				}
				if h.target, h.several = strings.CutSuffix(h.target, "*"); in == pkg {
					hooks = append(hooks, h)
				}
			}
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			add(decl.Doc, decl.Body.Lbrace, decl.Body.Rbrace)
		case *ast.GenDecl:
			if decl.Tok == token.TYPE {
				fields := decl.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType).Fields
				add(decl.Doc, fields.Opening, fields.Closing)
			}
		}
	}
	return hooks, nil
}

// apply returns the file with its hooks in place, or nil if it has none. Hooks
// are found by syntax, as -cover renames the files.
func (hooks hookSet) apply(name string) ([]byte, error) {
	source, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(hooks, func(h *hook) bool { return bytes.Contains(source, []byte(h.declaration())) }) {
		return nil, nil
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	text := func(n ast.Node) string {
		return string(source[positions.PositionFor(n.Pos(), false).Offset:positions.PositionFor(n.End(), false).Offset])
	}
	var edits []edit
	for _, h := range hooks {
		for _, place := range h.placesIn(file, text) {
			at := positions.Position(place)
			edits = append(edits, edit{
				offset: positions.PositionFor(place, false).Offset,
				text:   fmt.Sprintf("%s\n//line %s:%d:%d\n", h.code, at.Filename, at.Line, max(at.Column, 1)),
			})
			h.placed++
		}
	}
	return insert(source, edits), nil
}

func (h *hook) addsFields() bool { return h.where == "" }

func (h *hook) declaration() string {
	if h.addsFields() {
		return "type " + h.target + " struct"
	}
	if h.receiver != "" {
		return h.receiver + ") " + h.target + "("
	}
	if h.several {
		return "func " + h.target
	}
	return "func " + h.target + "("
}

func (h *hook) placesIn(file *ast.File, text func(ast.Node) string) (places []token.Pos) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			receiver := ""
			if decl.Recv != nil {
				receiver = text(decl.Recv.List[0].Type)
			}
			if !h.addsFields() && receiver == h.receiver && decl.Body != nil && (decl.Name.Name == h.target || h.several && strings.HasPrefix(decl.Name.Name, h.target)) {
				places = append(places, h.placesInBody(decl.Body, text)...)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok && h.addsFields() && spec.Name.Name == h.target {
					if structure, ok := spec.Type.(*ast.StructType); ok {
						places = append(places, structure.Fields.Closing)
					}
				}
			}
		}
	}
	return places
}

func (h *hook) placesInBody(body *ast.BlockStmt, text func(ast.Node) string) (places []token.Pos) {
	switch h.where {
	case "start":
		return []token.Pos{body.Lbrace + 1}
	case "end":
		return []token.Pos{body.Rbrace}
	}
	for n := range ast.Preorder(body) {
		if block, ok := n.(*ast.BlockStmt); ok && (block == body || h.where == "within") {
			for _, statement := range block.List {
				if strings.HasPrefix(text(statement), h.anchor) {
					places = append(places, statement.Pos())
				}
			}
		}
	}
	return places
}

func (hooks hookSet) checkAllPlaced() error {
	for _, h := range hooks {
		if h.placed == 0 || h.placed > 1 && !h.several {
			return &MissingPlaceError{Directive: h.directive, Found: h.placed}
		}
	}
	return nil
}

type edit struct {
	offset int
	text   string
}

func insert(source []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.offset, b.offset) })
	var out []byte
	done := 0
	for _, e := range edits {
		out = append(append(out, source[done:e.offset]...), e.text...)
		done = e.offset
	}
	return append(out, source[done:]...)
}
