package verify

import (
	"math/big"
	"slices"

	"motionshield/pkg/policy"
)

const (
	maxRegions    = 8  // listed for one action's gaps or widenings
	maxGeneralise = 32 // tests; a region with more is not widened, as each costs a question
)

// region is simple tests that all hold.
type region []formula

// around is a region that has the point in it, and in which the formula holds throughout.
func (v *prover) around(at point, f formula) region {
	tests := tightest(at.reasons(nil, f, true))
	if len(tests) > maxGeneralise {
		return tests
	}
	v.solver.assuming(policy.Negate(f), func() {
		for i := len(tests) - 1; i >= 0; i-- {
			fewer := slices.Delete(slices.Clone(tests), i, i+1)
			if _, escapes := v.solver.find(allOf(fewer...)); !escapes {
				tests = fewer
			}
		}
	})
	return tests
}

// reasons appends tests that make the formula as true or false as it is at the point.
func (p point) reasons(tests region, f formula, truth bool) region {
	switch {
	case isAtom(f):
		return append(tests, p.reason(f, truth))
	case f.Op == policy.Not:
		return p.reasons(tests, f.Args[0], !truth)
	case (f.Op == policy.All) == truth:
		for _, arg := range f.Args {
			tests = p.reasons(tests, arg, truth)
		}
		return tests
	}
	var shortest region
	least := -1
	for _, arg := range f.Args {
		if p.holds(arg) == truth {
			if candidate := p.reasons(nil, arg, truth); least < 0 || candidate.cost() < least {
				shortest, least = candidate, candidate.cost()
			}
		}
	}
	return append(tests, shortest...)
}

// cost favours a missing fact as the reason, since that one settles many rules at once.
func (r region) cost() (cost int) {
	for _, test := range r {
		if test.Op != policy.Missing {
			cost++
		}
	}
	return cost
}

func (p point) reason(atom formula, truth bool) formula {
	for _, slot := range slotsOf(atom) {
		if p[slot] == nil {
			return missing(slot)
		}
	}
	if atom.Op != policy.Compare {
		if truth {
			return atom
		}
		return policy.Negate(atom)
	}
	signs, sum := atom.Signs, atom.Sum
	if !truth {
		signs ^= policy.Negative | policy.Zero | policy.Positive
	}
	if signs&policy.Negative != 0 && signs&policy.Positive != 0 {
		signs = p.sign(sum)
	}
	if len(sum.Terms) > 0 && sum.Terms[0].Factor.Sign() < 0 {
		return compare(number(new(big.Rat)), signs.Mirrored(), sum)
	}
	return &policy.Condition{Op: policy.Compare, Sum: sum, Signs: signs}
}

// tightest drops each test that another one plainly implies.
func tightest(tests region) (kept region) {
	for _, test := range tests {
		if test.Op == policy.Compare && len(test.Sum.Terms) == 0 ||
			slices.ContainsFunc(kept, func(other formula) bool { return implies(other, test) }) {
			continue
		}
		kept = append(slices.DeleteFunc(kept, func(other formula) bool { return implies(test, other) }), test)
	}
	return kept
}

// implies is for two tests that hold at one point.
func implies(a, b formula) bool {
	switch {
	case b.Op == policy.Not && a.Op == policy.Not:
		return implies(a.Args[0], b.Args[0])
	case b.Op == policy.Not:
		return slices.Contains(slotsOf(a), b.Args[0].Slot) && (a.Op == policy.Is || b.Args[0].Op == policy.Missing)
	case a.Op != b.Op:
		return false
	case a.Op != policy.Compare:
		return a.Slot == b.Slot && a.Member == b.Member
	case !sameTerms(a.Sum, b.Sum):
		return false
	}
	further := policy.SignOf(order(b.Sum.Constant, a.Sum.Constant))
	return a.Signs&^b.Signs == 0 && further == policy.Zero || further != policy.Zero && a.Signs&further.Mirrored() == 0
}
