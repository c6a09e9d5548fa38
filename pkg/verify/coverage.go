package verify

import (
	"fmt"
	"slices"

	"motionshield/pkg/policy"
)

const (
	maxOverlaps = 1000
	firstBatch  = 8
)

// gaps finds inputs that no rule decides, for the actions that the policy names, or for all if it names none.
func (v *prover) gaps() {
	for _, a := range v.unlike(func(name string) bool { return v.policy.Action(name).Named == v.actions[0].Named }) {
		end := policy.Position{File: v.policy.Name, Line: 1}
		for _, rule := range v.policy.Rules {
			if rule.AppliesTo(a.Name) {
				end = rule.At
			}
		}
		undecided := v.outcome(a).none(matching)
		remaining := undecided
		for range maxRegions {
			at, found := v.example(remaining)
			if !found {
				break
			}
			where := v.around(at, undecided)
			remaining = allOf(remaining, policy.Negate(allOf(where...)))
			v.add(v.witnessed(Finding{
				Kind: Gap, Summary: "no rule gives " + a.Name + " a verdict", Region: v.space.words(where),
				Hint: "The gate denies here without a reason of yours. Add a rule for this region; a `require` that holds permits nothing.",
			}, a, at), end)
		}
	}
}

// overlaps lists pairs of rules that match one input with different verdicts. Those of the policy's own file come
// before those that lie wholly in what it includes.
func (v *prover) overlaps() {
	own := slices.IndexFunc(v.policy.Rules, func(rule *policy.Rule) bool { return rule.At.File == v.policy.Name })
	rules, listed := slices.Concat(v.policy.Rules[max(own, 0):], v.policy.Rules[:max(own, 0)]), 0
	for i, first := range rules {
		rivals := slices.DeleteFunc(slices.Clone(rules[i+1:]), func(second *policy.Rule) bool {
			return second.Verdict == first.Verdict || v.rules[first].apartFrom(v.rules[second]) || v.commonAction(first, second) == nil
		})
		// A small question is quick to satisfy, and a large one clears many rivals at once.
		for batch := firstBatch; len(rivals) > 0; {
			var conditions []formula
			for _, rival := range rivals[:min(batch, len(rivals))] {
				conditions = append(conditions, rival.When)
			}
			at, found := v.example(allOf(first.When, anyOf(conditions...)))
			if !found {
				rivals, batch = rivals[len(conditions):], len(rivals)
				continue
			}
			batch = firstBatch
			var rest []*policy.Rule
			for _, second := range rivals {
				if !at.holds(second.When) {
					rest = append(rest, second)
					continue
				}
				if listed++; listed > maxOverlaps {
					v.report.Notes = append(v.report.Notes, fmt.Sprintf("Only the first %d overlaps are listed.", maxOverlaps))
					return
				}
				v.addOverlap(first, second, at)
			}
			rivals = rest
		}
	}
}

func (v *prover) commonAction(first, second *policy.Rule) *policy.Action {
	for _, a := range v.actions {
		if first.AppliesTo(a.Name) && second.AppliesTo(a.Name) {
			return a
		}
	}
	return nil
}

func (v *prover) addOverlap(strict, lax *policy.Rule, at point) {
	if lax.Verdict < strict.Verdict {
		strict, lax = lax, strict
	}
	v.add(v.witnessed(Finding{
		Kind: Overlap, Rules: []string{strict.Name, lax.Name},
		Summary: fmt.Sprintf("%s (%v) overrides %s (%v, %v)", strict.Name, strict.Verdict, lax.Name, lax.Verdict, lax.At),
		Region:  v.space.words(tightest(at.reasons(nil, allOf(strict.When, lax.When), true))),
		Hint:    "The stricter verdict wins. To be clean under --strict, narrow " + lax.Name + " to leave this region out.",
	}, v.commonAction(strict, lax), at), strict.At)
}
