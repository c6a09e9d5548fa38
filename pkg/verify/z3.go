//go:build z3 || ros

package verify

import (
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"time"

	"github.com/aclements/go-z3/z3"

	"motionshield/pkg/facts"
	"motionshield/pkg/policy"
)

type z3Solver struct {
	context *z3.Context
	solver  *z3.Solver

	facts     []policy.Fact
	origin    point
	deadline  time.Time
	failure   error
	variables map[policy.Slot]*variable
	terms     map[formula]term
	scope     []policy.Slot // the facts in what is asserted now
}

// variable is a fact in Z3. A bool or enum is the bits of its index, which keeps it out of the arithmetic.
type variable struct {
	present z3.Bool
	number  z3.Real
	bits    []z3.Bool
	valid   z3.Bool
}

type term struct {
	z3.Bool
	slots []policy.Slot // sorted
}

func newSolver() (solver, error) {
	context := z3.NewContext(nil)
	s := &z3Solver{context: context, solver: z3.NewSolver(context)}
	leaveSignalsAlone(context, s.solver)
	return s, nil
}

func (s *z3Solver) begin(all []policy.Fact, deadline time.Time) {
	s.facts, s.origin, s.deadline, s.failure = all, origin(all), deadline, nil
	s.variables, s.terms = map[policy.Slot]*variable{}, map[formula]term{}
}

func (s *z3Solver) prefer(at point) { s.origin = at }

func (s *z3Solver) undecided() error { return s.failure }

func (s *z3Solver) assuming(f formula, ask func()) {
	if f.Op == policy.All && len(f.Args) == 0 { // a scope is costly, and this one would hold nothing
		ask()
		return
	}
	t, outer := s.translate(f), s.scope
	s.solver.Push()
	s.solver.Assert(t.Bool)
	for _, slot := range t.slots {
		if !slices.Contains(outer, slot) {
			s.scope = append(s.scope, slot)
			s.solver.Assert(s.variable(slot).valid)
		}
	}
	ask()
	s.solver.Pop()
	s.scope = outer
}

func (s *z3Solver) find(f formula) (at point, found bool) {
	left := time.Until(s.deadline).Milliseconds()
	if left <= 0 && s.failure == nil {
		s.failure = errors.New("the solver ran out of time")
	}
	if s.failure != nil {
		return nil, false
	}
	s.assuming(f, func() {
		var err error
		s.context.Config().SetUint("timeout", uint(left))
		if found, err = s.solver.Check(); err != nil {
			s.failure = fmt.Errorf("the solver gave up: %w", err)
		} else if found {
			at = s.read(s.solver.Model())
		}
	})
	return at, found
}

func (s *z3Solver) read(model *z3.Model) point {
	truth := func(b z3.Bool) bool {
		value, _ := model.Eval(b, true).(z3.Bool).AsBool()
		return value
	}
	at := slices.Clone(s.origin)
	for _, slot := range s.scope {
		switch v := s.variable(slot); {
		case s.facts[slot].Optional && !truth(v.present):
			at[slot] = nil
		case s.facts[slot].Type == facts.Number:
			at[slot], _ = model.Eval(v.number, true).(z3.Real).AsBigRat() // linear arithmetic has rational models
		default:
			index := int64(0)
			for place, bit := range v.bits {
				if truth(bit) {
					index |= 1 << place
				}
			}
			at[slot] = big.NewRat(index, 1)
		}
	}
	return at
}

func (s *z3Solver) variable(slot policy.Slot) *variable {
	if v, found := s.variables[slot]; found {
		return v
	}
	fact, v := &s.facts[slot], &variable{present: s.context.FromBool(true)}
	if fact.Optional {
		v.present = s.context.BoolConst(fmt.Sprint("present", slot))
	}
	if fact.Type == facts.Number {
		v.number = s.context.RealConst(fmt.Sprint("number", slot))
	} else {
		for place := range bits.Len(uint(fact.Highest)) {
			v.bits = append(v.bits, s.context.BoolConst(fmt.Sprint("bit", slot, place)))
		}
	}
	s.variables[slot] = v
	v.valid = s.translate(anyOf(missing(slot), inRange(slot, fact))).Bool
	return v
}

func (s *z3Solver) translate(f formula) term {
	t, found := s.terms[f]
	if found {
		return t
	}
	if isAtom(f) {
		t = term{s.atom(f), slotsOf(f)}
	} else {
		args := make([]z3.Bool, len(f.Args))
		for i, arg := range f.Args {
			part := s.translate(arg)
			args[i], t.slots = part.Bool, append(t.slots, part.slots...)
		}
		t.Bool = s.connect(f.Op, args)
	}
	slices.Sort(t.slots)
	t.slots = slices.Clone(slices.Compact(t.slots))
	s.terms[f] = t
	return t
}

func (s *z3Solver) connect(op policy.Op, args []z3.Bool) z3.Bool {
	switch {
	case op == policy.Not:
		return args[0].Not()
	case len(args) == 0:
		return s.context.FromBool(op == policy.All)
	case len(args) == 1:
		return args[0]
	case op == policy.All:
		return args[0].And(args[1:]...)
	default:
		return args[0].Or(args[1:]...)
	}
}

func (s *z3Solver) atom(f formula) z3.Bool {
	if f.Op == policy.Missing {
		return s.variable(f.Slot).present.Not()
	}
	var parts []z3.Bool
	for _, slot := range slotsOf(f) {
		if s.facts[slot].Optional {
			parts = append(parts, s.variable(slot).present)
		}
	}
	if f.Op == policy.Compare {
		return s.connect(policy.All, append(parts, s.comparison(f.Sum, f.Signs)))
	}
	for place, bit := range s.variable(f.Slot).bits {
		if f.Member>>place&1 == 0 {
			bit = bit.Not()
		}
		parts = append(parts, bit)
	}
	return s.connect(policy.All, parts)
}

func (s *z3Solver) comparison(sum *policy.Linear, signs policy.Signs) z3.Bool {
	if len(sum.Terms) == 0 {
		return s.context.FromBool(signs&policy.SignOf(sum.Constant.Sign()) != 0)
	}
	products := make([]z3.Real, len(sum.Terms))
	for i, t := range sum.Terms {
		if products[i] = s.variable(t.Slot).number; !isOne(t.Factor) {
			products[i] = s.context.FromBigRat(t.Factor).Mul(products[i])
		}
	}
	left, right := products[0].Add(products[1:]...), s.context.FromBigRat(new(big.Rat).Neg(sum.Constant))
	switch signs {
	case policy.Negative:
		return left.LT(right)
	case policy.Negative | policy.Zero:
		return left.LE(right)
	case policy.Positive:
		return left.GT(right)
	case policy.Positive | policy.Zero:
		return left.GE(right)
	case policy.Zero:
		return left.LE(right).And(left.GE(right))
	case policy.Negative | policy.Positive:
		return left.LT(right).Or(left.GT(right))
	default:
		return s.context.FromBool(signs != 0)
	}
}
