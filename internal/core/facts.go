package core

import (
	"errors"
	"fmt"
	"slices"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// connectFacts subscribes to the topics that the policy takes facts from.
func (c *Core) connectFacts() error {
	for i, fact := range c.gate.Policy().Bound() {
		field, err := msgs.NewField(fact.Binding.Message, fact.Binding.Field)
		if err != nil {
			return fmt.Errorf("fact %s: %w", fact.Name, err)
		}
		c.listen(machine.Input{Topic: fact.Binding.Topic, Type: field.TypeName(), Required: !fact.Optional, Receive: func(now machine.Now, cdr []byte) {
			c.change(now, func() { c.readFact(c.gate.Policy().Bound()[i], field, cdr) })
		}})
	}
	return nil
}

func (c *Core) readFact(fact *policy.Fact, field *msgs.Field, cdr []byte) {
	value, err := field.Read(cdr)
	if err != nil {
		c.world.DropReading(fact.Name)
		return
	}
	if field.Kind() == msgs.KindString {
		value.Number = fact.Index(value.Text)
	}
	stamp := value.Stamp.Duration()
	if stamp == 0 { // the message has no header, or its publisher leaves it empty
		stamp = c.world.Now.ROS
	}
	c.world.SetReading(fact.Name, value.Number, fact.Binding.Topic, stamp)
}

// Reload changes the policy, and decides every standing proposal by the new one.
func (c *Core) Reload(now machine.Now, rules *policy.Policy) error {
	old, next := c.gate.Policy().Bound(), rules.Bound()
	if !slices.EqualFunc(old, next, func(a, b *policy.Fact) bool {
		return a.Name == b.Name && a.Binding.Topic == b.Binding.Topic && a.Binding.Message == b.Binding.Message && a.Binding.Field == b.Binding.Field
	}) {
		return errors.New("the new policy takes facts from other topics or fields, which needs a restart")
	}
	c.change(now, func() {
		for i, fact := range next {
			if !slices.Equal(fact.Values, old[i].Values) { // a stored reading is an index into the old list
				c.world.DropReading(fact.Name)
			}
		}
		c.useGate(gate.New(rules))
	})
	return nil
}
