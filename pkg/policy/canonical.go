package policy

import (
	"encoding/json"
	"slices"
	"strings"
)

// Part is one fact, rule or invariant, with all of it that can change a decision.
type Part struct {
	Kind, Name string
	At         Position // zero for a fact that only the engine declares
	Meaning    json.RawMessage
}

// Parts lists what the policy is made of. Comments, layout and the engine's unused facts are left out.
func (p *Policy) Parts() (parts []Part) {
	add := func(kind, name string, at Position, meaning ...any) {
		text, _ := json.Marshal(meaning) // holds only strings and finite numbers
		parts = append(parts, Part{kind, name, at, text})
	}
	for slot := range p.Facts {
		if fact := &p.Facts[slot]; fact.At.Line != 0 || fact.used {
			add("fact", fact.Name, fact.At, fact.Declaration, fact.Binding)
		}
	}
	for _, rule := range p.Rules {
		add("rule", rule.Name, rule.At, p.canonical(&rule.Clause), rule.Verdict, rule.Obligations)
	}
	for _, invariant := range p.Invariants {
		add("invariant", invariant.Name, invariant.At, p.canonical(&invariant.Clause), slices.Sorted(slices.Values(invariant.Must)))
	}
	return parts
}

// Canonical is the meaning of all Parts, whatever their order and files, for digests.
func (p *Policy) Canonical() []byte {
	byKind := map[string]map[string]json.RawMessage{"fact": {}, "rule": {}, "invariant": {}}
	for _, part := range p.Parts() {
		byKind[part.Kind][part.Name] = part.Meaning
	}
	text, _ := json.Marshal([]any{byKind["fact"], byKind["rule"], byKind["invariant"]}) // each part is JSON already
	return text
}

func (p *Policy) canonical(c *Clause) []any {
	var caps []string
	for _, limit := range c.Caps {
		caps = append(caps, p.Facts[limit.Slot].Name+" <= "+p.SumText(limit.Max))
	}
	return []any{c.On, p.Text(c.When), strings.Join(caps, ", "), c.Because}
}
