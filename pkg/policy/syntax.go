package policy

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// keywordMark turns a Go keyword, such as range, into an identifier that no fact can be called.
const keywordMark = "ᐟ"

// read parses the expression in a node and hands it to build.
func read[T any](s *source, node *yaml.Node, build func(ast.Expr) (*T, error)) (*T, error) {
	text, err := s.expression(node)
	if err != nil {
		return nil, err
	}
	if len(text) > maxExpression {
		return nil, fmt.Errorf("an expression has at most %d characters", maxExpression)
	}
	respelled, err := respell(text)
	if err != nil {
		return nil, err
	}
	tree, err := parser.ParseExpr(respelled)
	var problems scanner.ErrorList
	if errors.As(err, &problems) {
		return nil, fmt.Errorf("cannot read %q: %s", text, problems[0].Msg)
	}
	return build(tree)
}

// respell undoes the habits of Go's scanner that would surprise the author of a policy.
func respell(text string) (string, error) {
	text = strings.ReplaceAll(text, "\n", " ")
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, scanner.ScanComments)
	var spelled []string
	for {
		_, kind, literal := tokens.Scan()
		switch {
		case kind == token.EOF || kind == token.SEMICOLON && literal == "\n":
			return strings.Join(spelled, " "), nil
		case kind == token.COMMENT || kind == token.ASSIGN || literal == "and" || literal == "or" || literal == "not":
			return "", fmt.Errorf("cannot read %q: the operators are && || ! < <= > >= == != + - *", text)
		case kind.IsKeyword():
			literal = keywordMark + literal
		case kind == token.CHAR && len(literal) > 1 && strings.HasSuffix(literal, "'"):
			literal = strconv.Quote(literal[1 : len(literal)-1])
		case kind == token.ARROW || kind == token.DEC:
			literal = kind.String()[:1] + " -"
		case literal == "":
			literal = kind.String()
		}
		spelled = append(spelled, literal)
	}
}

func nameOf(identifier *ast.Ident) string { return strings.TrimPrefix(identifier.Name, keywordMark) }
