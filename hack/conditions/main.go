// Command conditions lists each if, for, case and return below the current folder
// that mixes && with ||, and fails if there is one. Giving a part a name mends it.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"path"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	found, err := search(os.DirFS("."))
	if err != nil {
		log.Fatal(err)
	}
	for _, position := range found {
		fmt.Printf("%s: && is mixed with ||: give a part a name\n", position)
	}
	if len(found) > 0 {
		os.Exit(1)
	}
}

func search(tree fs.FS) (found []token.Position, err error) {
	files := token.NewFileSet()
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && foreign(name):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go":
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			for _, condition := range conditions(node) {
				if used := operators(condition); slices.Contains(used, token.LAND) && slices.Contains(used, token.LOR) {
					found = append(found, files.Position(condition.Pos()))
				}
			}
		}
		return nil
	})
	return found, err
}

// foreign tells whether a folder holds other people's code, or a lodge-dev's state.
func foreign(folder string) bool {
	name := path.Base(folder)
	hidden := name != "." && strings.HasPrefix(name, ".")
	return hidden || name == "node_modules" || name == "testdata"
}

func conditions(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.IfStmt:
		return []ast.Expr{node.Cond}
	case *ast.ForStmt:
		return []ast.Expr{node.Cond}
	case *ast.CaseClause:
		return node.List
	case *ast.ReturnStmt:
		return node.Results
	}
	return nil
}

// operators does not look into calls, since a function's name says what its arguments are for.
func operators(expression ast.Expr) []token.Token {
	switch e := ast.Unparen(expression).(type) {
	case *ast.UnaryExpr:
		return operators(e.X)
	case *ast.BinaryExpr:
		return slices.Concat(operators(e.X), []token.Token{e.Op}, operators(e.Y))
	}
	return nil
}
