package verify

import (
	"fmt"
	"slices"
	"strings"

	"motionshield/pkg/policy"
)

func (v *prover) invariants() {
	for _, invariant := range v.policy.Invariants {
		actions := v.unlike(invariant.AppliesTo)
		excluded := excludes(invariant)
		if _, found := v.solver.find(excluded); !found {
			v.add(v.witnessed(Finding{
				Kind: Vacuous, Rules: []string{invariant.Name}, Summary: "invariant " + invariant.Name + " excludes nothing",
				Region: v.nowhere(excluded),
				Hint:   "Every policy would satisfy it. Compare its condition and bounds with the ranges of its facts.",
			}, actions[0], v.space.origin(), invariant.Uses...), invariant.At)
			continue
		}
		for _, a := range actions {
			if v.breaks(a, invariant) {
				break
			}
		}
	}
}

// excludes holds where some decision would break the invariant.
func excludes(invariant *policy.Invariant) formula {
	var ways []formula
	if len(invariant.Must) > 0 && slices.ContainsFunc(policy.Verdicts(), func(v policy.Verdict) bool { return !slices.Contains(invariant.Must, v) }) {
		return invariant.When
	}
	for _, c := range invariant.Caps {
		ways = append(ways, exceeds(c))
	}
	return allOf(invariant.When, anyOf(ways...))
}

func exceeds(c policy.Cap) formula { return policy.Negate(atMost(c.Slot.Sum(), c.Max)) }

func (v *prover) breaks(a *policy.Action, invariant *policy.Invariant) bool {
	o := v.outcome(a)
	report := func(broken formula, demand string) bool {
		broken = allOf(invariant.When, broken)
		at, found := v.example(broken)
		if found {
			verdict, by := o.verdictAt(at)
			v.add(v.witnessed(Finding{
				Kind: Invariant, Rules: append([]string{invariant.Name}, names(by)...),
				Summary: fmt.Sprintf("%s demands %s, but %s gets %s", invariant.Name, demand, a.Name, decidedBy(verdict, by)),
				Region:  v.space.words(v.around(at, broken)),
				Hint:    "Add or change a rule for this region, or narrow the invariant with `when` or `on`.",
			}, a, at, invariant.Uses...), invariant.At)
		}
		return found
	}
	var kept []formula
	var demanded []string
	for _, verdict := range invariant.Must {
		kept, demanded = append(kept, o.exactly(verdict)), append(demanded, verdict.String())
	}
	if kept != nil && report(policy.Negate(anyOf(kept...)), strings.Join(demanded, " or ")) {
		return true
	}
	return slices.ContainsFunc(invariant.Caps, func(c policy.Cap) bool {
		return report(allOf(policy.Negate(o.denied()), exceeds(c), o.none(capping(c.Slot, c.Max))),
			v.policy.Facts[c.Slot].Name+" at most "+v.policy.SumText(c.Max))
	})
}

func decidedBy(verdict policy.Verdict, by []*policy.Rule) string {
	if len(by) == 0 {
		return verdict.String()
	}
	return fmt.Sprintf("%v from %s (%v)", verdict, by[0].Name, by[0].At)
}
