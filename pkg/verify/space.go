package verify

import (
	"fmt"
	"slices"

	"motionshield/pkg/facts"
	"motionshield/pkg/policy"
)

// space is the facts that questions range over: the policy's, then those that only an older policy has.
type space struct{ policy.Policy }

func newSpace(p *policy.Policy) *space {
	return &space{policy.Policy{Facts: slices.Clone(p.Facts), Rules: p.Rules, Invariants: p.Invariants}}
}

func (s *space) add(fact policy.Fact) policy.Slot {
	s.Facts = append(s.Facts, fact)
	return policy.Slot(len(s.Facts) - 1)
}

func (s *space) addNumber() policy.Slot {
	return s.add(policy.Fact{Declaration: facts.Declaration{Type: facts.Number}})
}

// mentioned lists the facts that a policy's files declare or use.
func mentioned(p *policy.Policy) []policy.Slot {
	slots := declared(p)
	for _, rule := range p.Rules {
		slots = append(slots, rule.Uses...)
	}
	for _, invariant := range p.Invariants {
		slots = append(slots, invariant.Uses...)
	}
	return slices.Compact(slices.Sorted(slices.Values(slots)))
}

func declared(p *policy.Policy) (slots []policy.Slot) {
	for slot := range p.Facts {
		if p.Facts[slot].At.Line != 0 {
			slots = append(slots, policy.Slot(slot))
		}
	}
	return slots
}

// older is another policy, with the place of each of its facts in the space.
type older struct {
	policy *policy.Policy
	space  *space
	slots  map[policy.Slot]policy.Slot
}

func (s *space) adopt(old *policy.Policy) (*older, error) {
	if old == nil {
		return nil, nil
	}
	o := &older{old, s, map[policy.Slot]policy.Slot{}}
	shared := map[string]policy.Slot{}
	for _, slot := range mentioned(&s.Policy) {
		shared[s.Facts[slot].Name] = slot
	}
	for _, oldSlot := range mentioned(old) {
		was := &old.Facts[oldSlot]
		slot, found := shared[was.Name]
		// The engine goes on measuring a fact that the policy no longer mentions, over its whole range.
		if !found && was.Engine != nil && was.Binding == nil && !was.Misread() {
			slot, found = oldSlot, true
		}
		if !found {
			slot = s.add(*was)
		} else if now := &s.Facts[slot]; now.Type != was.Type || now.Unit != was.Unit && now.Unit != "" && was.Unit != "" {
			return nil, fmt.Errorf("the policies cannot be compared: %s has another type or unit in %s", was.Name, old.Name)
		}
		o.slots[oldSlot] = slot
	}
	return o, nil
}

func (o *older) sum(l *policy.Linear) *policy.Linear {
	moved := &policy.Linear{Constant: l.Constant}
	for _, term := range l.Terms {
		moved.Terms = append(moved.Terms, policy.Term{Slot: o.slots[term.Slot], Factor: term.Factor})
	}
	return moved
}

func (o *older) atom(f formula) formula {
	switch was, slot := &o.policy.Facts[f.Slot], o.slots[f.Slot]; {
	case f.Op == policy.Compare:
		return &policy.Condition{Op: policy.Compare, Sum: o.sum(f.Sum), Signs: f.Signs}
	case f.Op == policy.Missing:
		return missing(slot)
	case was.Type == facts.Bool:
		return is(slot, f.Member)
	case slices.Contains(o.space.Facts[slot].Values, was.Values[f.Member]):
		return is(slot, int(o.space.Facts[slot].Index(was.Values[f.Member])))
	default:
		return policy.Constant(false)
	}
}

// outcome is the old policy's decision on the new one's inputs, some of which it would have refused as invalid.
func (o *older) outcome(action string) outcome {
	a := o.policy.Action(action)
	if a == nil {
		return outcome{invalid: policy.Constant(true)}
	}
	var invalid []formula
	for _, slot := range a.Required {
		invalid = append(invalid, missing(slot))
	}
	for _, slot := range slices.Concat(declared(o.policy), a.Uses) {
		invalid = append(invalid, policy.Negate(anyOf(missing(slot), inRange(slot, &o.policy.Facts[slot]))))
	}
	result := outcome{invalid: rewrite(anyOf(invalid...), o.atom)}
	for _, rule := range a.Rules {
		r := newRuling(rule, o.policy.Facts).rewritten(o.atom)
		r.caps = nil
		for _, c := range rule.Caps {
			r.caps = append(r.caps, policy.Cap{Slot: o.slots[c.Slot], Max: o.sum(c.Max)})
		}
		result.rulings = append(result.rulings, r)
	}
	return result
}

// inRange holds for the values that a fact declares.
func inRange(slot policy.Slot, fact *policy.Fact) formula {
	var parts []formula
	if fact.Type == facts.Enum {
		for member := range fact.Values {
			parts = append(parts, is(slot, member))
		}
		return anyOf(parts...)
	}
	if fact.Min != nil {
		parts = append(parts, atMost(number(policy.Exact(*fact.Min)), slot.Sum()))
	}
	if fact.Max != nil {
		parts = append(parts, atMost(slot.Sum(), number(policy.Exact(*fact.Max))))
	}
	return allOf(parts...)
}

// origin is the input with every fact present and as near to zero as its range allows.
func (s *space) origin() point { return origin(s.Facts) }

func origin(all []policy.Fact) point {
	at := make(point, len(all))
	for slot := range all {
		at[slot] = policy.Exact(min(max(0, all[slot].Lowest), all[slot].Highest))
	}
	return at
}
