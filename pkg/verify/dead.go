package verify

import (
	"fmt"
	"slices"
	"strings"

	"motionshield/pkg/policy"
)

const (
	maxGuesses = 12 // samples of a rule's rivals, before all of them are put to the solver
	sampleSize = 6
)

// dead finds rules that can be deleted without changing any outcome, "no rule matches" being one.
func (v *prover) dead() {
	// A rule shows its effect where the others are quiet, so the search starts from such an input.
	for _, verdict := range []policy.Verdict{policy.AllowWithConstraints, policy.Deny} {
		if quiet, found := v.solver.find(policy.Negate(v.anyRule(asStrictAs(verdict)))); found {
			v.solver.prefer(quiet)
			break
		}
	}
	for _, rule := range v.policy.Rules {
		actions := v.unlike(rule.AppliesTo)
		if slices.ContainsFunc(actions, func(a *policy.Action) bool { return v.matters(v.rules[rule], v.outcome(a)) }) {
			continue
		}
		f := Finding{Kind: Dead, Rules: []string{rule.Name}}
		at, fires := v.example(rule.When)
		if fires {
			_, by := v.outcome(actions[0]).verdictAt(at)
			others := slices.DeleteFunc(names(by), func(name string) bool { return name == rule.Name })
			f.Summary, f.Region = "rule "+rule.Name+" never changes the outcome", "it matches: "+v.policy.Text(rule.When)
			f.Hint = "Other rules always do as much (here " + strings.Join(others[:min(len(others), 3)], ", ") + "). Delete it, or narrow them."
		} else {
			at = v.space.origin()
			f.Summary, f.Region = "rule "+rule.Name+" can never fire", v.nowhere(rule.When)
			f.Hint = "Compare its condition with the ranges of its facts; only an optional fact can be missing."
		}
		v.add(v.witnessed(f, actions[0], at), rule.At)
		if rule.Requires && !fires {
			f.Kind, f.Summary = Vacuous, "the require of "+rule.Name+" excludes nothing"
			v.add(v.witnessed(f, actions[0], at), rule.At)
		}
	}
}

func (v *prover) anyRule(has property) formula {
	return v.outcome(&policy.Action{Rules: v.policy.Rules}).some(has)
}

func (v *prover) nowhere(f formula) string { return fmt.Sprintf("no input has %s", v.policy.Text(f)) }

// matters tries each effect that the rule has, to see if it can be the only rule with that effect.
func (v *prover) matters(r *ruling, o outcome) bool {
	if r.rule.Verdict == policy.Deny {
		return v.alone(r, r.matches, o, denying) || slices.ContainsFunc(r.rule.Obligations, func(obligation string) bool {
			return v.alone(r, r.matches, o, func(other *ruling) formula {
				if other.rule.Verdict != policy.Deny {
					return nil
				}
				return obliging(obligation)(other)
			})
		})
	}
	effects := []property{asStrictAs(r.rule.Verdict)}
	for _, c := range r.caps {
		effects = append(effects, capping(c.Slot, c.Max))
	}
	for _, obligation := range r.rule.Obligations {
		effects = append(effects, obliging(obligation))
	}
	if len(effects) > 1 && !v.alone(r, r.matches, o, denying) { // spares finding the same denials for each effect
		return false
	}
	return slices.ContainsFunc(effects, func(effect property) bool { return v.alone(r, r.matches, o, effect, denying) }) ||
		len(r.caps) > 0 && v.alone(r, r.denies, o, denying)
}

// alone reports whether the formula can hold while no other rule has any of the effects. Few rivals truly matter, so
// the solver is told of only a sample of those in the way of its last answer: that keeps large policies quick.
func (v *prover) alone(r *ruling, f formula, o outcome, effects ...property) bool {
	var try func(f formula, guess int) bool
	try = func(f formula, guess int) (possible bool) {
		v.solver.assuming(f, func() {
			at, found := v.solver.find(policy.Constant(true))
			if !found {
				return
			}
			var blocking []formula
			if guess == maxGuesses {
				blocking = r.rivals(o.rulings, effects, func(formula) bool { return true })
			} else {
				blocking = spread(r.rivals(o.matchingAt(at), effects, at.holds))
			}
			possible = len(blocking) == 0 || try(policy.Negate(anyOf(blocking...)), guess+1)
		})
		return possible
	}
	return try(f, 0)
}

// rivals lists the cases, among those wanted, in which another rule has one of the effects. Any match is wanted.
func (r *ruling) rivals(others []*ruling, effects []property, wanted func(formula) bool) (cases []formula) {
	for _, other := range others {
		if other == r {
			continue
		}
		for _, effect := range effects {
			if f := effect(other); f != nil && (f == other.matches || wanted(f)) {
				cases = append(cases, f)
			}
		}
	}
	return cases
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
