package graft

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"

	"latecc"
)

// layoutInRuntime returns the files of package layout as a part of package
// runtime, where its top-level names start with "latecc".
func layoutInRuntime(runtimeDir string) (files []File, err error) {
	names, _ := fs.Glob(latecc.Sources, "runtime/layout/*.go") // the pattern is well formed
	positions := token.NewFileSet()
	sources, trees := make([][]byte, len(names)), make([]*ast.File, len(names))
	topLevel := map[string]bool{}
	for i, name := range names {
		if sources[i], err = latecc.Sources.ReadFile(name); err != nil {
			return nil, err
		}
		if trees[i], err = parser.ParseFile(positions, name, sources[i], parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		addTopLevel(trees[i], topLevel)
	}
	for i, tree := range trees {
		var edits []edit
		fields := map[*ast.Ident]bool{}
		for n := range ast.Preorder(tree) {
			switch n := n.(type) {
			case *ast.Field:
				for _, name := range n.Names {
					fields[name] = true
				}
			case *ast.SelectorExpr:
				fields[n.Sel] = true
			case *ast.Ident:
				if topLevel[n.Name] && !fields[n] {
					edits = append(edits, edit{offset: positions.Position(n.Pos()).Offset, text: "latecc"})
				}
			}
		}
		source := bytes.Replace(insert(sources[i], edits), []byte("package layout\n"), []byte("package runtime\n"), 1)
		files = append(files, addedFile(runtimeDir, "layout_"+path.Base(names[i]), source))
	}
	return files, nil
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
