package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"motionshield/pkg/facts"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Case is a what-if: an action and the facts to suppose, as JSON holds them. A fact left out or null is missing.
type Case struct {
	Action string         `json:"action"`
	Facts  map[string]any `json:"facts"`
}

// ParseCase reads one JSON object. An unknown key is an error.
func ParseCase(line []byte) (Case, error) {
	var c Case
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&c)
	if err == nil && len(bytes.TrimSpace(line[decoder.InputOffset():])) > 0 {
		err = errors.New("there is more after the object")
	}
	if err != nil {
		return Case{}, fmt.Errorf(`expected {"action": ..., "facts": {...}} on one line: %w`, err)
	}
	return c, nil
}

// Suppose decides a Case as if its facts had been measured. Naming an undeclared fact is an error, and denies.
func (g *Gate) Suppose(c Case, d *Decision) error {
	proposal := supposed{Case: c, policy: g.policy, names: slices.Sorted(maps.Keys(c.Facts))}
	for _, name := range proposal.names {
		if _, found := g.policy.Slot(name); !found {
			err := fmt.Errorf("unknown fact %q", name)
			d.Deny(c.Action, InvalidEvidence, err.Error())
			return err
		}
	}
	g.Decide(proposal, nil, d)
	return nil
}

type supposed struct {
	Case   Case
	policy *policy.Policy
	names  []string
}

func (s supposed) Action() string { return s.Case.Action }

func (s supposed) Measure(_ *perception.WorldState, e *Evidence) {
	for _, name := range s.names {
		slot, _ := s.policy.Slot(name)
		fact, r := &e.facts[slot], reading{slot: slot, source: "input"}
		given := s.Case.Facts[name]
		if given == nil {
			continue
		}
		if r.value = valueOf(fact, given); fact.Type != facts.Number || math.IsNaN(r.value) {
			r.text = fmt.Sprintf("%#v", given)
		}
		e.store(r)
	}
}

// valueOf is NaN unless what is given has the fact's type.
func valueOf(fact *policy.Fact, given any) float64 {
	if value, ok := given.(float64); ok && fact.Type == facts.Number {
		return value
	}
	if truth, ok := given.(bool); ok && fact.Type == facts.Bool {
		return number(truth)
	}
	if member, ok := given.(string); ok && fact.Type == facts.Enum {
		return fact.Index(member)
	}
	return math.NaN()
}
