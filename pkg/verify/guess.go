package verify

import "motionshield/pkg/policy"

const sampleSize = 6

// guess looks for an input where the formula holds and nothing is in the way. Few rivals truly matter, so the solver is
// told of only those in the way of its last answer: that keeps large policies quick. The input is nil if there is none,
// or if the guesses ran out, which leaves the question unsettled.
func (v *prover) guess(f formula, guesses int, inTheWay func(at point) []formula) (input point, settled bool) {
	if guesses == 0 {
		return nil, false
	}
	v.solver.assuming(f, func() {
		at, found := v.solver.find(policy.Constant(true))
		if !found {
			settled = true
		} else if blocking := inTheWay(at); len(blocking) == 0 {
			input, settled = at, true
		} else {
			input, settled = v.guess(policy.Negate(anyOf(blocking...)), guesses-1, inTheWay)
		}
	})
	return input, settled
}

// preferQuiet starts later guesses from an input where few rules restrict, as one rule shows its effect best there.
func (v *prover) preferQuiet() {
	all := v.outcome(&policy.Action{Rules: v.policy.Rules})
	for _, verdict := range []policy.Verdict{policy.AllowWithConstraints, policy.Deny} {
		if quiet, found := v.solver.find(all.none(asStrictAs(verdict))); found {
			v.solver.prefer(quiet)
			return
		}
	}
}

// sampleAt gives some of the cases that hold at a point, in which a rule has one of the effects.
func (o outcome) sampleAt(at point, except *ruling, effects ...property) []formula {
	var cases []formula
	values := at.roughly()
	for _, r := range o.rulings {
		if r == except || r.excludes(values) {
			continue
		}
		for _, effect := range effects {
			if f := effect(r); !never(f) && at.holds(f) {
				cases = append(cases, f)
			}
		}
	}
	return spread(cases)
}

// spread picks evenly from first to last. In a ladder of rules, an end is often the only one that matters.
func spread(all []formula) []formula {
	if len(all) <= sampleSize {
		return all
	}
	sample := make([]formula, sampleSize)
	for i := range sample {
		sample[i] = all[i*(len(all)-1)/(sampleSize-1)]
	}
	return sample
}
