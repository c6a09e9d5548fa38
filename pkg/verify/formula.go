package verify

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"motionshield/pkg/policy"
)

// Every question is put as a policy.Condition, so one translation serves the solver and one walk explains its answer.
type formula = *policy.Condition

func allOf(parts ...formula) formula { return &policy.Condition{Op: policy.All, Args: parts} }
func anyOf(parts ...formula) formula { return &policy.Condition{Op: policy.Any, Args: parts} }

func missing(slot policy.Slot) formula { return &policy.Condition{Op: policy.Missing, Slot: slot} }

func is(slot policy.Slot, member int) formula {
	return &policy.Condition{Op: policy.Is, Slot: slot, Member: member}
}

func compare(left *policy.Linear, signs policy.Signs, right *policy.Linear) formula {
	return &policy.Condition{Op: policy.Compare, Sum: left.Minus(right), Signs: signs}
}

func atMost(left, right *policy.Linear) formula {
	return compare(left, policy.Negative|policy.Zero, right)
}

func number(value *big.Rat) *policy.Linear { return &policy.Linear{Constant: value} }

// slotsOf lists the facts in a Missing, Is or Compare.
func slotsOf(atom formula) []policy.Slot {
	if atom.Op != policy.Compare {
		return []policy.Slot{atom.Slot}
	}
	slots := make([]policy.Slot, len(atom.Sum.Terms))
	for i, term := range atom.Sum.Terms {
		slots[i] = term.Slot
	}
	return slots
}

func isAtom(f formula) bool { return f.Op >= policy.Missing }

// never is true of the constant false, and of a property that a rule lacks.
func never(f formula) bool { return f == nil || f.Op == policy.Any && len(f.Args) == 0 }

// same reports that two formulas are written alike.
func same(a, b formula) bool {
	return a == b || a.Op == b.Op && a.Slot == b.Slot && a.Member == b.Member && a.Signs == b.Signs && slices.EqualFunc(a.Args, b.Args, same) &&
		(a.Op != policy.Compare || sameTerms(a.Sum, b.Sum) && order(a.Sum.Constant, b.Sum.Constant) == 0)
}

func sameTerms(a, b *policy.Linear) bool {
	return slices.EqualFunc(a.Terms, b.Terms, func(s, t policy.Term) bool { return s.Slot == t.Slot && order(s.Factor, t.Factor) == 0 })
}

// rewrite replaces atoms, and shares every part that does not change.
func rewrite(f formula, replace func(atom formula) formula) formula {
	if isAtom(f) {
		return replace(f)
	}
	args := make([]formula, len(f.Args))
	for i, arg := range f.Args {
		args[i] = rewrite(arg, replace)
	}
	if slices.Equal(args, f.Args) {
		return f
	}
	return &policy.Condition{Op: f.Op, Args: args}
}

// point is one input, exactly. A missing fact is nil; a bool or enum is its index.
type point []*big.Rat

// sum is nil if a fact in it is missing.
func (p point) sum(l *policy.Linear) *big.Rat {
	total := new(big.Rat).Set(l.Constant)
	for _, term := range l.Terms {
		if p[term.Slot] == nil {
			return nil
		}
		total.Add(total, new(big.Rat).Mul(term.Factor, p[term.Slot]))
	}
	return total
}

func (p point) holds(f formula) bool {
	switch f.Op {
	case policy.All, policy.Any:
		settles := f.Op == policy.Any
		for _, arg := range f.Args {
			if p.holds(arg) == settles {
				return settles
			}
		}
		return !settles
	case policy.Not:
		return !p.holds(f.Args[0])
	case policy.Missing:
		return p[f.Slot] == nil
	case policy.Is:
		return p[f.Slot] != nil && p[f.Slot].Num().Int64() == int64(f.Member)
	default:
		return f.Signs&p.sign(f.Sum) != 0
	}
}

// doubt is a share of a number that is far above what rounding can have added to it.
const doubt = 1e-9

// sign is no sign at all if a fact is missing. Big arithmetic settles only what floating point leaves in doubt.
func (p point) sign(l *policy.Linear) policy.Signs {
	estimate := roughly(l.Constant)
	size := math.Abs(estimate)
	for _, term := range l.Terms {
		if p[term.Slot] == nil {
			return 0
		}
		product := roughly(term.Factor) * roughly(p[term.Slot])
		estimate, size = estimate+product, size+math.Abs(product)
	}
	if math.Abs(estimate) > size*doubt {
		return policy.SignOf(cmp.Compare(estimate, 0))
	}
	if len(l.Terms) == 1 && isOne(l.Terms[0].Factor) && opposite(p[l.Terms[0].Slot], l.Constant) { // the solver favours thresholds
		return policy.Zero
	}
	return policy.SignOf(p.sum(l).Sign())
}

func isOne(n *big.Rat) bool { return n.IsInt() && n.Num().IsInt64() && n.Num().Int64() == 1 }

func opposite(a, b *big.Rat) bool { return a.Sign() == -b.Sign() && sameSize(a, b) }

func sameSize(a, b *big.Rat) bool {
	return a.Num().CmpAbs(b.Num()) == 0 && a.Denom().Cmp(b.Denom()) == 0
}

// order is a.Cmp(b), which allocates, settled in floating point where that leaves no doubt.
func order(a, b *big.Rat) int {
	if x, y := roughly(a), roughly(b); math.Abs(x-y) > math.Abs(x)*doubt {
		return cmp.Compare(x, y)
	}
	if a.Sign() == b.Sign() && sameSize(a, b) {
		return 0
	}
	return a.Cmp(b)
}

// roughly is a number to within a few roundings, or NaN if its numerator or denominator is long.
func roughly(n *big.Rat) float64 {
	if !n.Num().IsInt64() || !n.Denom().IsInt64() {
		return math.NaN()
	}
	return float64(n.Num().Int64()) / float64(n.Denom().Int64())
}
