package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"slices"
	"strings"
)

// mutant is one function's body with one change.
type mutant struct {
	outcome
	file    string
	opening int // the offset just inside the function's brace
	body    string
}

// mutator changes the syntax tree of one function, prints it, and changes it back.
type mutator struct {
	files     *token.FileSet
	operators map[site][]string
	function  *ast.FuncDecl
	names     namer
	mutants   []*mutant
}

func mutantsOf(path string, operators map[site][]string) ([]*mutant, error) {
	m := mutator{files: token.NewFileSet(), operators: operators, names: namer{}}
	file, err := parser.ParseFile(m.files, path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		if m.function, _ = declaration.(*ast.FuncDecl); m.function != nil {
			ast.Inspect(m.function.Body, m.visit)
		}
	}
	return m.mutants, nil
}

func (m *mutator) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		m.swap(n, n.OpPos, &n.Op)
	case *ast.UnaryExpr:
		m.swap(n, n.OpPos, &n.Op)
		if n.Op == token.NOT {
			try(m, n, &n.X, ast.Expr(&ast.UnaryExpr{Op: token.NOT, X: n.X}))
		}
	case *ast.AssignStmt:
		m.swap(n, n.TokPos, &n.Tok)
	case *ast.IncDecStmt:
		m.swap(n, n.TokPos, &n.Tok)
	case *ast.BranchStmt:
		m.swap(n, n.TokPos, &n.Tok)
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok && (name.Name == "min" || name.Name == "max") {
			try(m, n, &name.Name, map[string]string{"min": "max", "max": "min"}[name.Name])
		}
	case *ast.BlockStmt:
		m.drop(n.List)
	case *ast.CaseClause:
		m.drop(n.Body)
	}
	return true
}

func (m *mutator) swap(node ast.Node, at token.Pos, operator *token.Token) {
	position := m.files.Position(at)
	var swaps []token.Token
	for _, kind := range m.operators[site{position.Filename, position.Line, position.Column}] {
		swaps = append(swaps, replacement(kind, *operator))
	}
	for _, other := range slices.Compact(swaps) {
		try(m, node, operator, other)
	}
}

// drop leaves out each call and assignment in turn.
func (m *mutator) drop(statements []ast.Stmt) {
	for i, statement := range statements {
		_, call := statement.(*ast.ExprStmt)
		if assignment, ok := statement.(*ast.AssignStmt); call || ok && assignment.Tok != token.DEFINE {
			statements[i] = &ast.EmptyStmt{}
			m.keep(statement, "without "+m.text(statement))
			statements[i] = statement
		}
	}
}

// try keeps the mutant in which a part of the node has another value.
func try[T any](m *mutator, node ast.Node, part *T, other T) {
	original := *part
	*part = other
	m.keep(node, m.text(node))
	*part = original
}

func (m *mutator) keep(node ast.Node, change string) {
	brace := m.files.Position(m.function.Body.Lbrace)
	kept := &mutant{file: brace.Filename, opening: brace.Offset + 1, body: m.text(m.function.Body)}
	kept.name = m.names.unique(fmt.Sprintf("%s %s: %s", kept.file, m.function.Name, change))
	kept.line = m.files.Position(node.Pos()).Line
	if m.function.Type.Results == nil {
		kept.body += "; return"
	}
	m.mutants = append(m.mutants, kept)
}

func (m *mutator) text(node ast.Node) string {
	var text strings.Builder
	_ = printer.Fprint(&text, m.files, node) // a Builder cannot fail
	return text.String()
}

// weave puts a file's mutants in front of the bodies that they replace, each behind a test of the variable activeMutant.
// A compiler's message about mutant N names the file mutantN.
func weave(path, text string, mutants []*mutant) string {
	var woven strings.Builder
	done := 0
	for i, m := range mutants {
		if m.file == path && m.fate == "" {
			fmt.Fprintf(&woven, "%s\n//line mutant%d:1\nif activeMutant == %[2]d { %s }\n//line original:1\n", text[done:m.opening], i+1, m.body)
			done = m.opening
		}
	}
	return woven.String() + text[done:]
}
