package gate

import (
	"math"
	"time"

	"motionshield/pkg/facts"
	"motionshield/pkg/policy"
)

// Evidence collects what a Proposal measures. It is valid only during Measure.
type Evidence struct {
	facts    []policy.Fact
	values   []float64 // by slot; NaN where missing
	limits   []cause
	decision *Decision
}

type readingState uint8

const (
	valid readingState = iota
	invalid
	stale
)

type reading struct {
	slot   policy.Slot
	state  readingState
	value  float64
	source string
	age    time.Duration
	text   string // stands in for an invalid value that is not a number
}

// Set states a fact: a bool as 0 or 1, an enum by its index in pkg/facts. A value that is not finite or is out of
// range denies. A fact that the policy binds to a topic keeps the topic's value.
func (e *Evidence) Set(slot policy.Slot, value float64, source string, age time.Duration) {
	fact := &e.facts[slot]
	if fact.Type == facts.Enum && fact.Engine != nil {
		if index := int(value); float64(index) == value && index >= 0 && index < len(fact.Engine.Values) {
			e.SetEnum(slot, fact.Engine.Values[index], source, age) // the policy may list the values in another order
			return
		}
		value = math.NaN()
	}
	e.measured(fact, reading{slot: slot, value: value, source: source, age: age})
}

// SetBool states a bool fact.
func (e *Evidence) SetBool(slot policy.Slot, value bool, source string, age time.Duration) {
	e.Set(slot, number(value), source, age)
}

// SetEnum states an enum fact by the name of its value.
func (e *Evidence) SetEnum(slot policy.Slot, member, source string, age time.Duration) {
	fact := &e.facts[slot]
	e.measured(fact, reading{slot: slot, value: fact.Index(member), source: source, age: age, text: member})
}

func number(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}

func (e *Evidence) measured(fact *policy.Fact, r reading) {
	if fact.Misread() {
		e.decision.add(cause{rule: InvalidEvidence, kind: misread, slot: r.slot})
	} else if fact.Binding == nil {
		e.store(r)
	}
}

func (e *Evidence) store(r reading) {
	if e.facts[r.slot].Valid(r.value) {
		e.values[r.slot] = r.value
	} else {
		r.state = invalid
		e.decision.add(cause{rule: InvalidEvidence, kind: outOfRange, slot: r.slot})
	}
	e.decision.readings = append(e.decision.readings, r)
}

// Refuse is a denial by the engine, which no policy can lift.
func (e *Evidence) Refuse(rule, because string) { e.decision.Refuse(rule, because) }

// Limit is a cap by the engine, which no policy can lift. It binds if the fact exceeds highest.
func (e *Evidence) Limit(rule, because string, slot policy.Slot, highest float64) {
	e.limits = append(e.limits, cause{rule: rule, because: because, kind: limited, slot: slot, max: highest})
}

// Counterexample says where the proposal goes wrong. It is reported with any verdict but allow.
func (e *Evidence) Counterexample(c Counterexample) { e.CounterexampleFor(anyFact, c) }

// CounterexampleFor is reported only if a violated rule uses the fact. The first one that applies is kept.
func (e *Evidence) CounterexampleFor(slot policy.Slot, c Counterexample) {
	e.decision.examples = append(e.decision.examples, example{slot, c})
}
