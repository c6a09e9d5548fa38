package policy

import (
	"fmt"
	"slices"
)

// Action is the rules for one type of proposal, ready to run. Nothing in it grows with the facts of other actions.
type Action struct {
	Name     string
	Engine   bool    // the engine makes proposals of this type
	Named    bool    // a rule lists it under `on`
	Rules    []*Rule // strictest first
	Uses     []Slot  // the facts that those rules read or cap, sorted
	Required []Slot  // those of them that are not optional
	Bound    []Slot  // those of them that come from a topic

	program program
	starts  []int32 // by rule
}

// Match appends the rules whose conditions hold, strictest first. Values are by Slot: Valid, or NaN where missing.
func (a *Action) Match(matched []*Rule, values []float64, arithmetic *Arithmetic) []*Rule {
	for i, start := range a.starts {
		if a.program.run(start, values, arithmetic) {
			matched = append(matched, a.Rules[i])
		}
	}
	return matched
}

func (p *Policy) linkActions(engine []string) error {
	var named, stated []string
	var steps program
	starts := map[*Rule]int32{}
	for _, rule := range p.Rules {
		named, starts[rule] = append(named, rule.On...), steps.add(rule.When, holds, fails)
	}
	for _, invariant := range p.Invariants {
		stated = append(stated, invariant.On...)
	}
	names := distinct(slices.Concat(engine, named, stated))
	if len(names) > maxActions {
		return fmt.Errorf("%s: a policy has at most %d actions", p.Name, maxActions)
	}
	strictestFirst := slices.SortedStableFunc(slices.Values(p.Rules), func(a, b *Rule) int { return int(a.Verdict) - int(b.Verdict) })
	for _, name := range names {
		a := &Action{Name: name, Engine: slices.Contains(engine, name), Named: slices.Contains(named, name), program: steps}
		for _, rule := range strictestFirst {
			if rule.AppliesTo(name) {
				a.Rules, a.starts, a.Uses = append(a.Rules, rule), append(a.starts, starts[rule]), append(a.Uses, rule.Uses...)
			}
		}
		a.sortFacts(p.Facts)
		p.Actions, p.actions[name] = append(p.Actions, a), a
	}
	return nil
}

func (a *Action) sortFacts(all []Fact) {
	a.Uses = distinct(a.Uses)
	for _, slot := range a.Uses {
		if !all[slot].Optional {
			a.Required = append(a.Required, slot)
		}
		if all[slot].Binding != nil {
			a.Bound = append(a.Bound, slot)
		}
	}
}
