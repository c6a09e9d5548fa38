package verify

import (
	"slices"

	"motionshield/pkg/policy"
)

// ruling is a rule as formulas.
type ruling struct {
	rule    *policy.Rule
	matches formula
	denies  formula // by its verdict, or by a cap that cannot be computed or obeyed
	caps    []policy.Cap
	bounds  []bound // of matches
}

func newRuling(rule *policy.Rule, facts []policy.Fact) *ruling {
	r := &ruling{rule: rule, matches: rule.When, denies: rule.When, caps: rule.Caps, bounds: boundsOf(nil, rule.When)}
	if rule.Verdict == policy.Deny {
		return r
	}
	var broken []formula
	for _, c := range rule.Caps {
		if len(c.Max.Terms) > 0 {
			broken = append(broken, policy.Negate(atMost(number(policy.Exact(facts[c.Slot].LowestCap)), c.Max)))
		}
	}
	if r.denies = policy.Constant(false); broken != nil {
		r.denies = allOf(rule.When, anyOf(broken...))
	}
	return r
}

func (r *ruling) rewritten(replace func(formula) formula) *ruling {
	next := &ruling{rule: r.rule, matches: rewrite(r.matches, replace), caps: r.caps}
	if next.denies, next.bounds = next.matches, boundsOf(nil, next.matches); r.denies != r.matches {
		next.denies = rewrite(r.denies, replace)
	}
	return next
}

// capOn is nil if the rule leaves the fact uncapped.
func (r *ruling) capOn(slot policy.Slot) *policy.Linear {
	for _, c := range r.caps {
		if c.Slot == slot {
			return c.Max
		}
	}
	return nil
}

// A property is when a rule has some effect, or nil if it never does.
type property func(*ruling) formula

func matching(r *ruling) formula { return r.matches }
func denying(r *ruling) formula  { return r.denies }

func asStrictAs(verdict policy.Verdict) property {
	return func(r *ruling) formula {
		if r.rule.Verdict > verdict {
			return nil
		}
		return r.matches
	}
}

func capping(slot policy.Slot, bound *policy.Linear) property {
	return func(r *ruling) formula {
		switch limit := r.capOn(slot); {
		case limit == nil:
			return nil
		case len(limit.Terms)+len(bound.Terms) > 0:
			return allOf(r.matches, atMost(limit, bound))
		case order(limit.Constant, bound.Constant) > 0:
			return nil
		default:
			return r.matches
		}
	}
}

func obliging(obligation string) property {
	return func(r *ruling) formula {
		if !slices.Contains(r.rule.Obligations, obligation) {
			return nil
		}
		return r.matches
	}
}

// outcome is what the gate decides for one action, as formulas.
type outcome struct {
	rulings []*ruling
	invalid formula // the gate denies before it looks at a rule
}

func (o outcome) giving(verdicts ...policy.Verdict) []*ruling {
	return slices.DeleteFunc(slices.Clone(o.rulings), func(r *ruling) bool { return !slices.Contains(verdicts, r.rule.Verdict) })
}

// some holds where at least one rule has the property.
func (o outcome) some(has property) formula {
	var parts []formula
	for _, r := range o.rulings {
		if part := has(r); !never(part) {
			parts = append(parts, part)
		}
	}
	return anyOf(parts...)
}

func (o outcome) none(has property) formula { return policy.Negate(o.some(has)) }

func (o outcome) denied() formula { return anyOf(o.invalid, o.some(denying), o.none(matching)) }

// atMost holds where the verdict is this one or a stricter one.
func (o outcome) atMost(verdict policy.Verdict) formula {
	return anyOf(o.denied(), o.some(asStrictAs(verdict)))
}

func (o outcome) exactly(verdict policy.Verdict) formula {
	if verdict == policy.Deny {
		return o.denied()
	}
	return allOf(o.atMost(verdict), policy.Negate(o.atMost(verdict-1)))
}

// verdictAt is the decision at a point, with the rules that give it.
func (o outcome) verdictAt(at point) (verdict policy.Verdict, by []*policy.Rule) {
	values := at.roughly()
	o.rulings = slices.DeleteFunc(slices.Clone(o.rulings), func(r *ruling) bool { return r.excludes(values) })
	for !at.holds(o.atMost(verdict)) {
		verdict++
	}
	for _, r := range o.rulings {
		if at.holds(r.denies) || r.rule.Verdict == verdict && at.holds(r.matches) {
			by = append(by, r.rule)
		}
	}
	return verdict, by
}

// lowestCap is the rule whose cap on the fact wins at a point, and that cap.
func (o outcome) lowestCap(slot policy.Slot, at point) (winner *policy.Rule, lowest *policy.Linear) {
	for _, r := range o.rulings {
		if limit := r.capOn(slot); limit != nil && at.holds(r.matches) && at.sum(limit) != nil && (lowest == nil || !at.holds(atMost(lowest, limit))) {
			winner, lowest = r.rule, limit
		}
	}
	return winner, lowest
}

func names(rules []*policy.Rule) []string {
	var listed []string
	seen := map[string]bool{}
	for _, rule := range rules {
		if !seen[rule.Name] {
			listed, seen[rule.Name] = append(listed, rule.Name), true
		}
	}
	return listed
}
