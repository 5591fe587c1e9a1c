package graft

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"latecc"
)

// ordinaryPackages are those of runtime/ that the reader imports too.
var ordinaryPackages = []string{"layout", "fold"}

// IsOrdinary reports whether a file of runtime/ is in a package of its own.
func IsOrdinary(name string) bool {
	return slices.Contains(ordinaryPackages, path.Base(path.Dir(name)))
}

// intoRuntime returns the files of the ordinary packages as a part of package
// runtime, where their top-level names start with "latecc".
func intoRuntime(names []string, runtimeDir string) (files []File, err error) {
	positions := token.NewFileSet()
	sources, trees := make([][]byte, len(names)), make([]*ast.File, len(names))
	topLevel := map[string]map[string]bool{}
	embedded := map[string]bool{}
	for _, pkg := range ordinaryPackages {
		topLevel[pkg] = map[string]bool{}
	}
	for i, name := range names {
		if sources[i], err = latecc.Sources.ReadFile(name); err != nil {
			return nil, err
		}
		if trees[i], err = parser.ParseFile(positions, name, sources[i], parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		addTopLevel(trees[i], topLevel[trees[i].Name.Name])
		addEmbedded(trees[i], embedded)
	}
	for i, tree := range trees {
		var edits []edit
		for _, name := range uses(tree, topLevel[tree.Name.Name], embedded) {
			edits = append(edits, edit{offset: positions.Position(name.Pos()).Offset, text: "latecc"})
		}
		source := strings.NewReplacer(
			"package "+tree.Name.Name+"\n", "package runtime\n", "layout.", "latecc",
			`import "latecc/runtime/layout"`, "", `"latecc/runtime/layout"`, "", `"sync/atomic"`, `"internal/runtime/atomic"`,
		).Replace(string(insert(sources[i], edits)))
		files = append(files, AddedFile(runtimeDir, names[i], []byte(source)))
	}
	return files, nil
}

// uses returns the identifiers that have one of some names, and are no field or method. An
// embedded field has its type's name, and so counts too.
func uses(file *ast.File, names, embedded map[string]bool) (found []*ast.Ident) {
	members, qualified := map[ast.Node]bool{}, map[ast.Node]bool{}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.StructType:
			for _, field := range n.Fields.List {
				for _, name := range field.Names {
					qualified[name] = true
				}
			}
		case *ast.FuncDecl:
			qualified[n.Name] = n.Recv != nil
		case *ast.KeyValueExpr:
			members[n.Key] = true
		case *ast.SelectorExpr:
			pkg, _ := n.X.(*ast.Ident)
			members[n.Sel], qualified[n.Sel] = true, pkg != nil && pkg.Name == "layout"
		case *ast.Ident:
			if !qualified[n] && (members[n] && embedded[n.Name] || !members[n] && names[n.Name]) {
				found = append(found, n)
			}
		}
	}
	return found
}

func addEmbedded(file *ast.File, names map[string]bool) {
	for n := range ast.Preorder(file) {
		structure, ok := n.(*ast.StructType)
		for i := 0; ok && i < len(structure.Fields.List); i++ {
			if field := structure.Fields.List[i]; field.Names == nil {
				for part := range ast.Preorder(field.Type) {
					if name, ok := part.(*ast.Ident); ok && name.IsExported() {
						names[name.Name] = true
					}
				}
			}
		}
	}
}

func addTopLevel(file *ast.File, names map[string]bool) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				names[decl.Name.Name] = true
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names[spec.Name.Name] = true
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						names[name.Name] = true
					}
				}
			}
		}
	}
}
