// Package gate is the precondition engine: one entry point from a proposal and the world to a Decision.
package gate

import (
	"fmt"
	"math"
	"slices"

	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Proposal is something that a planner asks for. Go measures it; the policy's rules decide.
type Proposal interface {
	Action() string
	Measure(world *perception.WorldState, e *Evidence)
}

// Gate decides proposals under one policy. It reuses its memory, so one goroutine owns it.
type Gate struct {
	policy     *policy.Policy
	evidence   Evidence
	arithmetic policy.Arithmetic
	action     *policy.Action // of the last decision
}

// New makes a gate for a policy.
func New(p *policy.Policy) *Gate {
	values := slices.Repeat([]float64{math.NaN()}, len(p.Facts))
	return &Gate{policy: p, evidence: Evidence{facts: p.Facts, values: values}}
}

// Policy is what the gate decides under.
func (g *Gate) Policy() *policy.Policy { return g.policy }

// Slot looks up a fact that the engine measures. It panics on an undeclared name, which is a fault in the program.
func (g *Gate) Slot(fact string) policy.Slot {
	slot, found := g.policy.Slot(fact)
	if !found {
		panic("gate: pkg/facts does not declare " + fact)
	}
	return slot
}

// Uses reports whether any rule for the action needs the fact, so that a costly one can go unmeasured.
func (g *Gate) Uses(action string, slot policy.Slot) bool {
	a := g.policy.Action(action)
	return a != nil && slices.Contains(a.Uses, slot)
}

// Decide measures a proposal and applies the policy. Once d has grown to size it does not allocate.
func (g *Gate) Decide(p Proposal, world *perception.WorldState, d *Decision) {
	d.reset(g.policy, "")
	g.evidence.decision = d
	defer g.finish(d)
	d.Action = p.Action()
	if g.action == nil || g.action.Name != d.Action {
		g.action = g.policy.Action(d.Action)
	}
	if g.action == nil {
		d.add(cause{rule: UnknownAction, kind: unknownAction})
		return
	}
	p.Measure(world, &g.evidence)
	if world != nil {
		g.readTopics(world)
	}
	if g.complete(d) {
		g.apply(d)
	}
}

// finish turns a panic into a denial, and forgets the evidence so that none outlives its decision.
func (g *Gate) finish(d *Decision) {
	if fault := recover(); fault != nil {
		d.Refuse(CheckFailed, fmt.Sprint("A check failed to run: ", fault))
	}
	for i := range d.readings {
		g.evidence.values[d.readings[i].slot] = math.NaN()
	}
	g.evidence.limits = g.evidence.limits[:0]
}

func (g *Gate) readTopics(world *perception.WorldState) {
	for _, slot := range g.action.Bound {
		fact := &g.policy.Facts[slot]
		value, source, age, ok := world.Reading(fact.Name)
		if ok && age <= fact.Binding.MaxAge && age >= -world.FutureTolerance() {
			g.evidence.store(reading{slot: slot, value: value, source: source, age: age})
		} else if ok {
			g.evidence.decision.readings = append(g.evidence.decision.readings, reading{slot: slot, state: stale, source: source, age: age})
		}
	}
}

// complete reports whether every required fact is there. If one is not, it denies and names the rules that cannot
// be checked, unless the engine has refused already and so explained the absence.
func (g *Gate) complete(d *Decision) bool {
	complete, explained := true, len(d.causes) > 0
	for _, slot := range g.action.Required {
		if math.IsNaN(g.evidence.values[slot]) {
			if explained {
				return false
			}
			complete = false
			d.add(cause{rule: MissingEvidence, kind: missing, slot: slot})
		}
	}
	if complete {
		return true
	}
	absent := d.causes
	for _, rule := range g.action.Rules {
		i := slices.IndexFunc(absent, func(c cause) bool { return slices.Contains(rule.Uses, c.slot) })
		if i >= 0 && rule.Verdict != policy.Allow {
			d.add(cause{rule: rule.Name, kind: unchecked, slot: absent[i].slot})
		}
	}
	return false
}

// apply runs the rules and the engine's limits. The strictest verdict and the lowest cap win.
func (g *Gate) apply(d *Decision) {
	values := g.evidence.values
	d.rules = g.action.Match(d.rules, values, &g.arithmetic)
	if len(d.causes) > 0 {
		return
	}
	if len(d.rules) == 0 {
		d.add(cause{rule: NoRuleMatches, because: "No rule of the policy permits this"})
		return
	}
	if d.Verdict = d.rules[0].Verdict; d.Verdict == policy.Deny {
		return
	}
	for _, rule := range d.rules {
		for _, limit := range rule.Caps {
			g.lower(d, rule.Name, limit.Slot, g.arithmetic.Max(limit.Max, values))
		}
	}
	for _, limit := range g.evidence.limits {
		if math.IsNaN(values[limit.slot]) {
			d.add(cause{rule: limit.rule, kind: unchecked, slot: limit.slot})
		} else if values[limit.slot] > limit.max || math.IsNaN(limit.max) {
			d.add(limit)
			g.lower(d, limit.rule, limit.slot, limit.max)
		}
	}
}

func (g *Gate) lower(d *Decision, rule string, slot policy.Slot, highest float64) {
	if math.IsNaN(highest) || highest < g.policy.Facts[slot].LowestCap {
		d.add(cause{rule: rule, kind: impossibleCap, slot: slot, max: highest})
		return
	}
	for i := range d.caps {
		if d.caps[i].slot == slot {
			d.caps[i].max = min(d.caps[i].max, highest)
			return
		}
	}
	d.caps = append(d.caps, constraint{slot, highest})
}
