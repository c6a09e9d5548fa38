package verify

import (
	"fmt"
	"slices"
	"strings"

	"motionshield/pkg/policy"
)

const maxGuesses = 12 // samples of a rule's rivals, before all of them are put to the solver

// dead finds rules that can be deleted without changing any outcome, "no rule matches" being one.
func (v *prover) dead() {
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

// alone reports whether the formula can hold while no other rule has any of the effects.
func (v *prover) alone(r *ruling, f formula, o outcome, effects ...property) bool {
	at, settled := v.guess(f, maxGuesses, func(at point) []formula { return o.sampleAt(at, r, effects...) })
	if settled {
		return at != nil
	}
	others := outcome{rulings: slices.DeleteFunc(slices.Clone(o.rulings), func(other *ruling) bool { return other == r || other.apartFrom(r) })}
	for _, effect := range effects {
		f = allOf(f, others.none(effect))
	}
	_, possible := v.solver.find(f)
	return possible
}
