package verify

import (
	"fmt"
	"slices"

	"motionshield/pkg/policy"
)

// loosening is an input for which one outcome is more permissive than another.
type loosening struct {
	at     point
	where  region
	change string
	lost   []*policy.Rule // the rules of the stricter outcome that made the difference
}

// looser lists regions of the scope with a laxer verdict, then with a higher cap, then with a dropped obligation.
// Each starts from an input that no earlier one holds.
func (v *prover) looser(strict, lax outcome, scope formula, most int) (found []loosening) {
	search := func(f formula, explain func(at point) loosening) {
		for len(found) < most {
			at, exists := v.example(allOf(scope, f))
			if !exists {
				return
			}
			next := explain(at)
			found, scope = append(found, next), allOf(scope, policy.Negate(allOf(next.where...)))
		}
	}
	var ways []formula
	for _, verdict := range policy.Verdicts()[:policy.Allow] {
		ways = append(ways, allOf(strict.atMost(verdict), policy.Negate(lax.atMost(verdict))))
	}
	search(anyOf(ways...), func(at point) loosening {
		was, lost := strict.verdictAt(at)
		now, _ := lax.verdictAt(at)
		return loosening{at, v.around(at, ways[was]), fmt.Sprintf("%v becomes %v", was, now), lost}
	})
	admitted := policy.Negate(lax.denied())
	slots, obligations := strict.demands()
	for _, slot := range slots {
		higher := func(bound *policy.Linear) formula {
			return allOf(admitted, strict.some(capping(slot, bound)), lax.none(capping(slot, bound)))
		}
		search(higher(v.bound.Sum()), func(at point) loosening {
			rule, lowest := strict.lowestCap(slot, at)
			change := fmt.Sprintf("the cap on %s goes from %s to %s", v.space.Facts[slot].Name, capText(strict, slot, at), capText(lax, slot, at))
			return loosening{at, v.around(at, higher(lowest)), change, []*policy.Rule{rule}}
		})
	}
	for _, obligation := range obligations {
		dropped := allOf(admitted, strict.some(obliging(obligation)), lax.none(obliging(obligation)))
		search(dropped, func(at point) loosening {
			i := slices.IndexFunc(strict.rulings, func(r *ruling) bool { return obliging(obligation)(r) != nil && at.holds(r.matches) })
			return loosening{at, v.around(at, dropped), "the obligation " + obligation + " is dropped", []*policy.Rule{strict.rulings[i].rule}}
		})
	}
	return found
}

// demands lists every fact that a rule caps, and every obligation of a rule that permits.
func (o outcome) demands() (capped []policy.Slot, obligations []string) {
	for _, r := range o.rulings {
		for _, c := range r.caps {
			capped = append(capped, c.Slot)
		}
		if r.rule.Verdict != policy.Deny {
			obligations = append(obligations, r.rule.Obligations...)
		}
	}
	slices.Sort(capped)
	slices.Sort(obligations)
	return slices.Compact(capped), slices.Compact(obligations)
}

func capText(o outcome, slot policy.Slot, at point) string {
	_, lowest := o.lowestCap(slot, at)
	if lowest == nil {
		return "none"
	}
	return fmt.Sprint(nearest(at.sum(lowest)))
}

// widens lists regions in which the policy is more permissive than the old one.
func (v *prover) widens(old *older) {
	v.noteOtherSources(old.policy)
	var done []*policy.Action
	for _, a := range v.actions {
		was := old.policy.Action(a.Name)
		if was != nil && slices.ContainsFunc(done, func(b *policy.Action) bool {
			return slices.Equal(a.Rules, b.Rules) && slices.Equal(was.Rules, old.policy.Action(b.Name).Rules)
		}) {
			continue
		}
		oldFacts := declared(old.policy)
		if was != nil {
			done, oldFacts = append(done, a), append(oldFacts, was.Uses...)
		}
		for i, slot := range oldFacts {
			oldFacts[i] = old.slots[slot]
		}
		v.widensAction(a, old.outcome(a.Name), oldFacts)
	}
}

// noteOtherSources points out what no proof over values can see, such as a reading that is now trusted for longer.
func (v *prover) noteOtherSources(old *policy.Policy) {
	for _, slot := range mentioned(v.policy) {
		now := &v.policy.Facts[slot]
		if oldSlot, found := old.Slot(now.Name); found && sourceOf(&old.Facts[oldSlot]) != sourceOf(now) {
			v.report.Notes = append(v.report.Notes, fmt.Sprintf("Not compared: %s came from %s, and now comes from %s.",
				now.Name, sourceOf(&old.Facts[oldSlot]), sourceOf(now)))
		}
	}
}

func sourceOf(fact *policy.Fact) string {
	if b := fact.Binding; b != nil {
		return fmt.Sprintf("%s of %s on %s, up to %v old", b.Field, b.Message, b.Topic, b.MaxAge)
	}
	return "no topic"
}

func (v *prover) widensAction(a *policy.Action, before outcome, oldFacts []policy.Slot) {
	now := v.outcome(a)
	alsoKnown := slices.DeleteFunc(slices.Clone(oldFacts), func(slot policy.Slot) bool { return int(slot) >= len(v.policy.Facts) })
	for _, found := range v.looser(before, now, policy.Constant(true), maxRegions) {
		_, by := now.verdictAt(found.at)
		baseline := v.caseOf(a.Name, found.at, oldFacts)
		v.add(v.witnessed(Finding{
			Kind: Widens, Rules: names(slices.Concat(by, found.lost)), Baseline: &baseline,
			Summary: "for " + a.Name + ", " + found.change, Region: v.space.words(found.where),
			Hint: "If this is meant, review it as a new permission. If not, restore the old limit.",
		}, a, found.at, alsoKnown...), by[0].At)
	}
}
