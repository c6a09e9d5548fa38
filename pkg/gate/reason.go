package gate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// maxReasons keeps Reason to one readable line; the packet has them all.
const maxReasons = 3

// Reason says in one line why the verdict is what it is.
func (d *Decision) Reason() string { return d.Packet().Reason() }

// Reason says in one line why the verdict is what it is.
func (p Packet) Reason() string {
	var reasons []string
	for _, step := range p.Proof {
		if step.Verdict == p.Decision {
			reasons = appendNew(reasons, step.reason())
		}
	}
	if more := len(reasons) - maxReasons; more > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", more))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Constraints)) {
		reasons = append(reasons, fmt.Sprintf("%s is capped at %.4g", name, p.Constraints[name]))
	}
	return strings.Join(strings.Fields(cmp.Or(strings.Join(reasons, "; "), "Nothing has been decided")), " ")
}

func (s Step) reason() string {
	if s.At == "" {
		return s.Because
	}
	details := []string{"rule " + s.Rule}
	for _, fact := range s.Facts {
		details = append(details, fact.String())
	}
	return fmt.Sprintf("%s (%s)", s.Because, strings.Join(details, ", "))
}

func (f FactValue) String() string {
	switch value := f.Value.(type) {
	case nil:
		return f.Name + " is missing"
	case float64:
		return strings.TrimSpace(fmt.Sprintf("%s is %.4g %s", f.Name, value, f.Unit))
	default:
		return fmt.Sprintf("%s is %v", f.Name, value)
	}
}

func (d *Decision) explain(c *cause) Step {
	step := Step{Rule: c.rule, Verdict: c.verdict(), Because: c.because}
	switch c.kind {
	case refused, granted:
	case unknownAction:
		step.Because = fmt.Sprintf("Neither the engine nor the policy knows the action %q", d.Action)
	default:
		step.Facts = []FactValue{d.factValue(c.slot)}
		step.Because = d.factProblem(c)
	}
	return step
}

func (d *Decision) factProblem(c *cause) string {
	fact := &d.policy.Facts[c.slot]
	switch c.kind {
	case missing, unchecked:
		if fact.Binding == nil {
			return fact.Name + " is missing"
		}
		if r := d.reading(c.slot); r != nil {
			return ageText(fact.Name+" from "+fact.Binding.Topic, r.age, fact.Binding.MaxAge.Seconds())
		}
		return fact.Name + " is missing: nothing has arrived on " + fact.Binding.Topic
	case outOfRange:
		return fmt.Sprintf("%s is %v, but must be %s", fact.Name, d.factValue(c.slot).Value, fact.Range())
	case misread:
		return "The policy declares " + fact.Name + " with another type or unit than the engine measures"
	case impossibleCap:
		if math.IsNaN(c.max) {
			return "The cap on " + fact.Name + " cannot be computed"
		}
		return fmt.Sprintf("%s cannot be lowered to %.4g", fact.Name, c.max)
	default:
		return c.because
	}
}

func ageText(source string, age time.Duration, limit float64) string {
	if age < 0 {
		return fmt.Sprintf("%s is stamped %v s in the future", source, -age.Round(time.Millisecond).Seconds())
	}
	return fmt.Sprintf("%s is %v s old, limit %v s", source, age.Round(time.Millisecond).Seconds(), limit)
}
