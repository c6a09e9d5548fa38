package policy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"motionshield/pkg/facts"
)

// Slot is a fact's index in Policy.Facts and in a slice of values.
type Slot int32

// Binding takes a fact from a field of a topic.
type Binding struct {
	Topic   string
	Message string // as in "sensor_msgs/msg/BatteryState"
	Field   string
	MaxAge  time.Duration
}

// Fact is a typed value that rules read. As a float64, a bool is 0 or 1 and an enum is an index into Values.
type Fact struct {
	Name string
	facts.Declaration
	Lowest, Highest float64     // inclusive, and finite even where no range is declared
	LowestCap       float64     // a cap under this cannot be obeyed
	Binding         *Binding    // nil unless it comes from a topic
	Engine          *facts.Fact // nil unless the engine measures a fact of this name
	At              Position    // zero unless a policy file declares it

	used     bool  // by some rule
	conflict error // why the engine's measurement does not fit the redeclaration
}

// Valid reports whether the fact can take this value.
func (f *Fact) Valid(value float64) bool {
	return value >= f.Lowest && value <= f.Highest && (f.Type == facts.Number || value == math.Trunc(value))
}

// Index is the value of an enum's member. It is not Valid if there is no such member.
func (f *Fact) Index(member string) float64 { return float64(slices.Index(f.Values, member)) }

// Misread reports that the policy gives this name another type or unit than the engine measures it in.
func (f *Fact) Misread() bool { return f.conflict != nil }

// Show gives a Valid value as JSON holds it: a number, a bool or a member's name.
func (f *Fact) Show(value float64) any {
	switch f.Type {
	case facts.Bool:
		return value == 1
	case facts.Enum:
		return f.Values[int(value)]
	default:
		return value
	}
}

func (f *Fact) declare(d facts.Declaration) error {
	if err := checkDeclaration(d); err != nil {
		return err
	}
	f.Declaration, f.Lowest, f.Highest = d, -math.MaxFloat64, math.MaxFloat64
	if d.Type != facts.Number {
		f.Lowest, f.Highest = 0, 1
	}
	if d.Type == facts.Enum {
		f.Highest = float64(len(d.Values) - 1)
	}
	if d.Min != nil {
		f.Lowest = *d.Min
	}
	if d.Max != nil {
		f.Highest = *d.Max
	}
	if math.IsInf(f.Lowest, 0) || math.IsInf(f.Highest, 0) || !f.Valid(f.Lowest) {
		return errors.New("min and max must be finite, and min at most max")
	}
	f.LowestCap, f.conflict = f.Lowest, nil
	if f.Engine != nil && f.Binding == nil {
		f.conflict = sameMeaning(f.Engine.Declaration, d)
	}
	if f.Engine != nil && f.Engine.Cappable {
		f.LowestCap = max(f.Lowest, 0) // a negative cap would reverse the motion
	}
	return nil
}

func checkDeclaration(d facts.Declaration) error {
	switch {
	case d.Type != facts.Number && d.Type != facts.Bool && d.Type != facts.Enum:
		return fmt.Errorf("type is %q: use number, bool or enum", d.Type)
	case d.Type != facts.Number && (d.Min != nil || d.Max != nil || d.Unit != ""):
		return errors.New("only a number has a min, max or unit")
	case (d.Type == facts.Enum) != (len(d.Values) > 0):
		return errors.New("an enum, and only an enum, lists its values")
	case len(d.Values) > maxMembers:
		return fmt.Errorf("an enum has at most %d values", maxMembers)
	case len(distinct(d.Values)) != len(d.Values):
		return errors.New("a value is listed twice")
	}
	return nil
}

// sameMeaning accepts a redeclaration that reads the first one's values correctly. Units are never converted.
func sameMeaning(first, second facts.Declaration) error {
	if first.Type != second.Type {
		return fmt.Errorf("type %s, not %s", first.Type, second.Type)
	}
	if second.Unit != "" && first.Unit != second.Unit {
		return fmt.Errorf("unit %q, not %q", first.Unit, second.Unit)
	}
	return nil
}

func distinct[T string | Slot](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
