package gate

import (
	"fmt"
	"slices"

	"motionshield/internal/geom"
	"motionshield/pkg/policy"
)

// Packet is a decision as programs read it, the same JSON everywhere.
type Packet struct {
	Decision       policy.Verdict     `json:"decision"`
	Action         string             `json:"action,omitempty"`
	Violations     []string           `json:"violations"`
	Constraints    map[string]float64 `json:"constraints"`
	Obligations    []string           `json:"obligations"`
	Counterexample *Counterexample    `json:"counterexample,omitempty"`
	Proof          []Step             `json:"proof"`
}

// Step is one rule's part in a decision.
type Step struct {
	Rule    string         `json:"rule"`
	Verdict policy.Verdict `json:"verdict"`
	Because string         `json:"because"`
	At      string         `json:"at,omitempty"` // the policy's file and line; empty for the engine
	Facts   []FactValue    `json:"facts,omitempty"`
}

// FactValue is a fact as a rule saw it.
type FactValue struct {
	Name   string  `json:"name"`
	Value  any     `json:"value"` // a number, bool or string; nil if missing
	Unit   string  `json:"unit,omitempty"`
	Source string  `json:"source,omitempty"`
	Age    float64 `json:"age"` // s
}

// Counterexample is the place where a proposal goes wrong.
type Counterexample struct {
	Segment int          `json:"segment"`
	Zone    string       `json:"zone,omitempty"`
	Link    string       `json:"link,omitempty"`
	Object  string       `json:"object,omitempty"`
	Time    float64      `json:"time,omitempty"` // s into the motion
	Point   [3]float64   `json:"point"`
	Hint    string       `json:"hint,omitempty"`
	Repair  [][3]float64 `json:"repair,omitempty"` // a path that passes. Copies share it, so never change it.
}

// Packet explains the decision. It allocates, so call it off the command path.
func (d *Decision) Packet() Packet {
	packet := Packet{
		Decision: d.Verdict, Action: d.Action, Violations: []string{}, Constraints: map[string]float64{},
		Obligations: []string{AuditObligation}, Counterexample: d.counterexample(), Proof: d.proof(),
	}
	for _, step := range packet.Proof {
		if step.Verdict != policy.Allow {
			packet.Violations = appendNew(packet.Violations, step.Rule)
		}
	}
	for _, c := range d.caps {
		if highest, capped := d.Cap(c.slot); capped {
			packet.Constraints[d.policy.Facts[c.slot].Name] = highest
		}
	}
	for _, rule := range d.rules {
		if d.binds(rule) {
			packet.Obligations = appendNew(packet.Obligations, rule.Obligations...)
		}
	}
	return packet
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// proof lists the engine's causes and the matching rules, strictest first.
func (d *Decision) proof() []Step {
	steps := make([]Step, 0, len(d.causes)+len(d.rules))
	for i := range d.causes {
		steps = append(steps, d.explain(&d.causes[i]))
	}
	for _, rule := range d.rules {
		step := Step{Rule: rule.Name, Verdict: rule.Verdict, Because: rule.Because, At: rule.At.String()}
		for _, slot := range rule.Uses {
			step.Facts = append(step.Facts, d.factValue(slot))
		}
		steps = append(steps, step)
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return int(a.Verdict) - int(b.Verdict) })
	return steps
}

// reading is what was last stated about a fact, unless something invalid was stated before.
func (d *Decision) reading(slot policy.Slot) (last *reading) {
	for i := range d.readings {
		if d.readings[i].slot == slot && (last == nil || last.state != invalid) {
			last = &d.readings[i]
		}
	}
	return last
}

func (d *Decision) factValue(slot policy.Slot) FactValue {
	fact, r := &d.policy.Facts[slot], d.reading(slot)
	shown := FactValue{Name: fact.Name, Unit: fact.Unit}
	if r == nil {
		return shown
	}
	shown.Source, shown.Age = r.source, r.age.Seconds()
	switch {
	case r.state == valid:
		shown.Value = fact.Show(r.value)
	case r.state == stale:
	case r.text != "":
		shown.Value = r.text
	case finite(r.value):
		shown.Value = r.value
	default:
		shown.Value = fmt.Sprint(r.value) // JSON has no NaN
	}
	return shown
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !geom.Finite(v) })
}

func (d *Decision) counterexample() *Counterexample {
	for _, e := range d.examples {
		printable := finite(e.Time) && finite(e.Point[:]...) && !slices.ContainsFunc(e.Repair, func(p [3]float64) bool { return !finite(p[:]...) })
		if d.Verdict != policy.Allow && printable && (e.slot == anyFact || d.restsOn(e.slot)) {
			return &e.Counterexample
		}
	}
	return nil
}

// restsOn reports whether the fact is behind the verdict.
func (d *Decision) restsOn(slot policy.Slot) bool {
	return slices.ContainsFunc(d.rules, func(r *policy.Rule) bool { return r.Verdict == d.Verdict && slices.Contains(r.Uses, slot) }) ||
		slices.ContainsFunc(d.causes, func(c cause) bool { return c.kind == limited && c.verdict() == d.Verdict && c.slot == slot })
}
