package policy

import (
	"encoding/json"
	"slices"
	"strings"
)

// Canonical is everything in the policy that can change a decision, for digests. Comments, layout, file names and the
// engine's unused facts are left out.
func (p *Policy) Canonical() []byte {
	declared := map[string]any{}
	for slot := range p.Facts {
		if fact := &p.Facts[slot]; fact.At.Line != 0 || p.firstUse(Slot(slot)) != nil {
			declared[fact.Name] = []any{fact.Declaration, fact.Binding}
		}
	}
	rules, invariants := map[string]any{}, map[string]any{}
	for _, rule := range p.Rules {
		rules[rule.Name] = []any{p.canonical(&rule.Clause), rule.Verdict, rule.Obligations}
	}
	for _, invariant := range p.Invariants {
		invariants[invariant.Name] = []any{p.canonical(&invariant.Clause), slices.Sorted(slices.Values(invariant.Must))}
	}
	text, _ := json.Marshal([]any{declared, rules, invariants}) // holds only strings and finite numbers
	return text
}

func (p *Policy) canonical(c *Clause) []any {
	var caps []string
	for _, limit := range c.Caps {
		caps = append(caps, p.Facts[limit.Slot].Name+" <= "+p.SumText(limit.Max))
	}
	return []any{c.On, p.Text(c.When), strings.Join(caps, ", "), c.Because}
}
