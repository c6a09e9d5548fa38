package verify

import (
	"slices"

	"motionshield/pkg/policy"
)

// failsOpen takes away one reading at a time. Others may be missing already, so this covers losing several.
func (v *prover) failsOpen() {
	reported := map[policy.Slot]bool{}
	for _, a := range v.unlike(func(string) bool { return true }) {
		with := v.outcome(a)
		_, hasGap := v.solver.find(with.none(matching))
		for _, slot := range a.Uses {
			if !v.policy.Facts[slot].Optional || reported[slot] {
				continue
			}
			without := with.losing(slot)
			if _, suspect := v.solver.find(allOf(policy.Negate(missing(slot)), mayLoosen(with, without, hasGap))); suspect {
				reported[slot] = v.opensWithout(slot, a, with, without)
			}
		}
	}
}

// losing is the outcome when a fact is missing and all others stay.
func (o outcome) losing(slot policy.Slot) outcome {
	without := outcome{slices.Clone(o.rulings), o.invalid}
	for i, r := range o.rulings {
		if slices.Contains(r.rule.Uses, slot) {
			without.rulings[i] = r.rewritten(func(atom formula) formula {
				if slices.Contains(slotsOf(atom), slot) {
					return policy.Constant(atom.Op == policy.Missing)
				}
				return atom
			})
		}
	}
	return without
}

// mayLoosen must hold for the loss to loosen anything: a rule stops matching, or starts to in a gap, and none denies.
// It holds only the rules that use the fact, so it clears most facts far more quickly than the whole policy would.
func mayLoosen(with, without outcome, hasGap bool) formula {
	var changes, denials []formula
	for i, before := range with.rulings {
		if after := without.rulings[i]; after != before {
			denials = append(denials, after.denies)
			changes = append(changes, allOf(before.matches, policy.Negate(after.matches)))
			if hasGap {
				changes = append(changes, allOf(policy.Negate(before.matches), after.matches))
			}
		}
	}
	return allOf(anyOf(changes...), policy.Negate(anyOf(denials...)))
}

func (v *prover) opensWithout(slot policy.Slot, a *policy.Action, with, without outcome) bool {
	openings := v.looser(with, without, policy.Negate(missing(slot)), 1)
	if len(openings) == 0 {
		return false
	}
	found := openings[0]
	if len(found.lost) == 0 { // no rule matched with the reading, so blame those that match without it
		_, found.lost = without.verdictAt(found.at)
	}
	name := v.policy.Facts[slot].Name
	f := v.witnessed(Finding{
		Kind: FailsOpen, Rules: names(found.lost), Summary: "when " + name + " is lost, " + found.change, Region: v.space.words(found.where),
		Hint: "A comparison with a missing fact is false. Add a rule for missing(" + name + ") that is at least as strict, or drop `optional`.",
	}, a, found.at)
	baseline := v.witnessed(f, a, found.at).Witness
	f.Baseline = &baseline
	delete(f.Witness.Facts, name)
	v.add(f, found.lost[0].At)
	return true
}
