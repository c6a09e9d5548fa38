package verify

import (
	"fmt"
	"slices"

	"motionshield/pkg/policy"
)

const (
	leadGuesses = 4 // samples of a rule's rivals, before it is set aside as hard
	// Leads stop being tried one at a time once more are hard than this allowance, plus one for so many that were settled.
	hardAllowance, settledPerHard = 8, 16
)

// loosening is an input for which one outcome is more permissive than another.
type loosening struct {
	at     point
	where  region
	change string
	lost   []*policy.Rule // the rules of the stricter outcome that made the difference
}

// comparison collects regions in which the lax outcome is more permissive than the strict one.
type comparison struct {
	*prover
	strict, lax outcome
	outside     []formula // what is not to be searched: the regions found so far, and all that is out of scope
	most        int
	found       []loosening
}

// A way to be looser: the lax outcome does not deny, one of the leads has an effect, and none of the rivals has it.
type way struct {
	leads   []*ruling
	rivals  outcome
	effect  property
	own     func(lead *ruling) property // the effect for one lead, where that is simpler; may be nil
	explain func(at point) loosening
}

// looser lists regions of the scope with a laxer verdict, then with a higher cap, then with a dropped obligation.
// Each starts from an input that no earlier one holds.
func (v *prover) looser(strict, lax outcome, scope formula, most int) []loosening {
	c := &comparison{prover: v, strict: strict, lax: lax, outside: []formula{policy.Negate(scope)}, most: most}
	refusal := &ruling{rule: &policy.Rule{}, matches: strict.invalid, denies: strict.invalid}
	c.search(way{leads: append([]*ruling{refusal}, strict.rulings...), rivals: lax, effect: denying, explain: c.laxerVerdict})
	c.search(way{leads: lax.giving(policy.ApprovalRequired, policy.AllowWithConstraints, policy.Allow), rivals: strict, effect: matching, explain: c.laxerVerdict})
	for _, verdict := range []policy.Verdict{policy.ApprovalRequired, policy.AllowWithConstraints} {
		c.search(way{leads: strict.giving(verdict), rivals: lax, effect: asStrictAs(verdict), explain: c.laxerVerdict})
	}
	slots, obligations := strict.demands()
	for _, slot := range slots {
		c.search(way{
			leads: strict.rulings, rivals: lax, effect: capping(slot, v.bound.Sum()),
			own:     func(lead *ruling) property { return capping(slot, lead.capOn(slot)) },
			explain: func(at point) loosening { return c.higherCap(slot, at) },
		})
	}
	for _, obligation := range obligations {
		c.search(way{
			leads: strict.rulings, rivals: lax, effect: obliging(obligation),
			explain: func(at point) loosening { return c.droppedObligation(obligation, at) },
		})
	}
	return c.found
}

// search takes the leads one at a time, since the solver's time for two whole policies grows far faster than they do.
// Those that only many rivals together can clear are then put to it as one question.
func (c *comparison) search(w way) {
	namesakes := map[string]*ruling{}
	for _, rival := range w.rivals.rulings {
		namesakes[rival.rule.Name] = rival
	}
	var hard outcome
	settled := 0
	for _, lead := range w.leads {
		if len(c.found) == c.most {
			return
		}
		if never(w.effect(lead)) {
			continue
		}
		effect := w.effect
		if w.own != nil {
			effect = w.own(lead)
		}
		f := effect(lead)
		if namesake := namesakes[lead.rule.Name]; namesake != nil && effect(namesake) != nil {
			if same(f, effect(namesake)) {
				continue
			}
			f = allOf(f, policy.Negate(effect(namesake)))
		}
		if len(hard.rulings) <= hardAllowance+settled/settledPerHard && c.follow(f, effect, w) {
			settled++
		} else {
			hard.rulings = append(hard.rulings, lead)
		}
	}
	if len(hard.rulings) == 0 {
		return
	}
	f := c.losing(hard, w.rivals, w.effect)
	for len(c.found) < c.most {
		at, exists := c.example(allOf(f, policy.Negate(anyOf(c.outside...))))
		if !exists {
			return
		}
		c.keep(w.explain(at))
	}
}

// follow finds the regions that one lead opens, and reports whether small questions were enough for that.
func (c *comparison) follow(f formula, effect property, w way) (settled bool) {
	for len(c.found) < c.most {
		at, settled := c.guess(f, leadGuesses, func(at point) []formula {
			reached := slices.DeleteFunc(slices.Clone(c.outside), func(f formula) bool { return !at.holds(f) })
			return slices.Concat(reached, w.rivals.sampleAt(at, nil, effect), c.lax.sampleAt(at, nil, denying))
		})
		if at == nil {
			return settled
		}
		if !at.holds(c.lax.some(matching)) || c.unspellable(at) >= 0 {
			return false
		}
		c.keep(w.explain(at))
	}
	return true
}

func (c *comparison) keep(next loosening) {
	c.found, c.outside = append(c.found, next), append(c.outside, allOf(next.where...))
}

// losing holds where the lax outcome does not deny, and an effect is had before but not after.
func (c *comparison) losing(before, after outcome, effect property) formula {
	return allOf(policy.Negate(c.lax.denied()), before.some(effect), after.none(effect))
}

func (c *comparison) laxerVerdict(at point) loosening {
	was, lost := c.strict.verdictAt(at)
	now, _ := c.lax.verdictAt(at)
	laxer := allOf(c.strict.atMost(was), policy.Negate(c.lax.atMost(was)))
	return loosening{at, c.around(at, laxer), fmt.Sprintf("%v becomes %v", was, now), lost}
}

func (c *comparison) higherCap(slot policy.Slot, at point) loosening {
	rule, lowest := c.strict.lowestCap(slot, at)
	change := fmt.Sprintf("the cap on %s goes from %s to %s", c.space.Facts[slot].Name, capText(c.strict, slot, at), capText(c.lax, slot, at))
	return loosening{at, c.around(at, c.losing(c.strict, c.lax, capping(slot, lowest))), change, []*policy.Rule{rule}}
}

func (c *comparison) droppedObligation(obligation string, at point) loosening {
	i := slices.IndexFunc(c.strict.rulings, func(r *ruling) bool { return obliging(obligation)(r) != nil && at.holds(r.matches) })
	where := c.around(at, c.losing(c.strict, c.lax, obliging(obligation)))
	return loosening{at, where, "the obligation " + obligation + " is dropped", []*policy.Rule{c.strict.rulings[i].rule}}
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
