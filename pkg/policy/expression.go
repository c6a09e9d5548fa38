package policy

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"motionshield/pkg/facts"
)

// expressionReader type-checks syntax trees and notes which facts they use.
type expressionReader struct {
	policy *Policy
	uses   []Slot
	size   int // grows with the work of compiling and evaluating
}

func misfit(tree ast.Expr, problem string) error {
	return fmt.Errorf("`%s` %s", strings.ReplaceAll(types.ExprString(tree), keywordMark, ""), problem)
}

func (r *expressionReader) fact(name string) (Slot, *Fact, error) {
	slot, found := r.policy.Slot(name)
	if !found {
		return 0, nil, fmt.Errorf("unknown fact %q: declare it under `facts`, or see `shield facts`", name)
	}
	r.uses = append(r.uses, slot)
	return slot, &r.policy.Facts[slot], nil
}

func (r *expressionReader) number(name string) (Slot, error) {
	slot, fact, err := r.fact(name)
	if err == nil && fact.Type != facts.Number {
		err = fmt.Errorf("%s is not a number: it is %s", name, fact.Range())
	}
	return slot, err
}

func (r *expressionReader) condition(tree ast.Expr) (*Condition, error) {
	r.size++
	switch e := ast.Unparen(tree).(type) {
	case *ast.Ident:
		return r.truth(e)
	case *ast.CallExpr:
		return r.missing(e)
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			inner, err := r.condition(e.X)
			return Negate(inner), err
		}
	case *ast.BinaryExpr:
		if op, logical := map[token.Token]Op{token.LAND: All, token.LOR: Any}[e.Op]; logical {
			left, right, err := both(e, r.condition)
			return &Condition{Op: op, Args: []*Condition{left, right}}, err
		}
		if e.Op.Precedence() == token.EQL.Precedence() {
			return r.comparison(e)
		}
	}
	return nil, misfit(tree, "is not a condition")
}

func both[T any](e *ast.BinaryExpr, build func(ast.Expr) (T, error)) (left, right T, err error) {
	if left, err = build(e.X); err == nil {
		right, err = build(e.Y)
	}
	return left, right, err
}

func (r *expressionReader) truth(e *ast.Ident) (*Condition, error) {
	if e.Name == "true" || e.Name == "false" {
		return Constant(e.Name == "true"), nil
	}
	slot, fact, err := r.fact(nameOf(e))
	if err == nil && fact.Type != facts.Bool {
		err = misfit(e, "is not a condition: compare it with something")
	}
	return &Condition{Op: Is, Slot: slot, Member: 1}, err
}

func (r *expressionReader) missing(e *ast.CallExpr) (*Condition, error) {
	if types.ExprString(e.Fun) == "missing" && len(e.Args) == 1 && !e.Ellipsis.IsValid() {
		if argument, ok := ast.Unparen(e.Args[0]).(*ast.Ident); ok {
			slot, _, err := r.fact(nameOf(argument))
			return &Condition{Op: Missing, Slot: slot}, err
		}
	}
	return nil, misfit(e, "is not known: the only function is missing(fact)")
}

func (r *expressionReader) comparison(e *ast.BinaryExpr) (*Condition, error) {
	if left, right := r.choice(e.X), r.choice(e.Y); left != nil || right != nil {
		return r.choiceComparison(e, left, right)
	}
	left, right, err := both(e, r.linear)
	if err != nil {
		return nil, err
	}
	difference := left.Minus(right)
	if err := difference.prepare(); err != nil {
		return nil, misfit(e, err.Error())
	}
	return compare(difference, e.Op), nil
}

// choice is a side of a comparison that is not a number: a bool or enum fact, or one of their values.
type choice struct {
	kind    facts.Type
	members []string
	fact    *Fact // nil for a literal
	slot    Slot
}

func (r *expressionReader) choice(tree ast.Expr) *choice {
	switch e := ast.Unparen(tree).(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return &choice{kind: facts.Enum, members: []string{text}}
		}
	case *ast.Ident:
		if e.Name == "true" || e.Name == "false" {
			return &choice{kind: facts.Bool, members: []string{e.Name}}
		}
		slot, fact, err := r.fact(nameOf(e))
		if err == nil && fact.Type == facts.Bool {
			return &choice{facts.Bool, []string{"false", "true"}, fact, slot}
		} else if err == nil && fact.Type == facts.Enum {
			return &choice{facts.Enum, fact.Values, fact, slot}
		}
	}
	return nil
}

func (r *expressionReader) choiceComparison(e *ast.BinaryExpr, left, right *choice) (*Condition, error) {
	if left == nil || right == nil {
		if _, _, err := both(e, r.known); err != nil {
			return nil, err
		}
	}
	if left == nil || right == nil || left.kind != right.kind || (left.fact == nil && right.fact == nil) {
		return nil, misfit(e, "must compare a fact with a value of its own type")
	}
	if e.Op != token.EQL && e.Op != token.NEQ {
		return nil, misfit(e, "orders what has no order: use == or !=")
	}
	if left.fact == nil {
		left, right = right, left
	}
	equal := &Condition{Op: Any}
	for i, member := range left.members {
		if j := slices.Index(right.members, member); j >= 0 {
			equal.Args = append(equal.Args, &Condition{Op: All, Args: []*Condition{left.is(i), right.is(j)}})
		}
	}
	if r.size += len(equal.Args); len(equal.Args) == 0 {
		return nil, misfit(e, "can never be equal: "+left.fact.Name+" is "+left.fact.Range())
	}
	if e.Op == token.EQL {
		return equal, nil
	}
	return &Condition{Op: All, Args: []*Condition{left.present(), right.present(), Negate(equal)}}, nil
}

// known refuses a bare word that names no fact, such as an enum's value without its quotes.
func (r *expressionReader) known(tree ast.Expr) (bool, error) {
	if e, ok := ast.Unparen(tree).(*ast.Ident); ok && r.choice(e) == nil {
		if _, _, err := r.fact(nameOf(e)); err != nil {
			return false, fmt.Errorf("%w; an enum's value goes in quotes", err)
		}
	}
	return true, nil
}

func (c *choice) is(member int) *Condition {
	if c.fact == nil {
		return Constant(true)
	}
	return &Condition{Op: Is, Slot: c.slot, Member: member}
}

func (c *choice) present() *Condition {
	if c.fact == nil {
		return Constant(true)
	}
	return Negate(&Condition{Op: Missing, Slot: c.slot})
}

func (r *expressionReader) cap(tree ast.Expr) (*Linear, error) {
	limit, err := r.linear(tree)
	if err != nil {
		return nil, err
	}
	if err := limit.prepare(); err != nil {
		return nil, misfit(tree, err.Error())
	}
	return limit, nil
}

func (r *expressionReader) linear(tree ast.Expr) (*Linear, error) {
	r.size++
	switch e := ast.Unparen(tree).(type) {
	case *ast.BasicLit:
		if value, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return &Linear{Constant: Exact(value)}, nil
		}
	case *ast.Ident:
		slot, err := r.number(nameOf(e))
		return slot.Sum(), err
	case *ast.UnaryExpr:
		if e.Op == token.ADD || e.Op == token.SUB {
			return r.linear(&ast.BinaryExpr{X: &ast.BasicLit{Value: "0"}, Op: e.Op, Y: e.X})
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD || e.Op == token.SUB || e.Op == token.MUL {
			return r.arithmetic(e)
		}
	}
	return nil, misfit(tree, "is not a number: use facts, numbers, +, - and multiplication by a constant")
}

func (r *expressionReader) arithmetic(e *ast.BinaryExpr) (*Linear, error) {
	left, right, err := both(e, r.linear)
	switch {
	case err != nil:
		return nil, err
	case e.Op == token.ADD:
		return left.plus(right), nil
	case e.Op == token.SUB:
		return left.Minus(right), nil
	case len(left.Terms) == 0:
		left, right = right, left
	case len(right.Terms) != 0:
		return nil, misfit(e, "multiplies two facts: one side must be a constant")
	}
	product := left.times(right.Constant)
	if !product.modest() {
		return nil, misfit(e, errExtreme.Error())
	}
	return product, nil
}

var errExtreme = errors.New("holds a number that is too large or too fine")
