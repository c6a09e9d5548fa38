package policy

import (
	"errors"
	"fmt"
	"slices"

	"motionshield/config"
	"motionshield/pkg/facts"
	"motionshield/pkg/msgs"
)

// Load reads a policy by stock name or path, to run it on what the engine measures. It refuses one with Unenforceable parts.
func Load(nameOrPath string) (*Policy, error) {
	p, err := LoadDraft(nameOrPath)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.Unenforceable()...); err != nil {
		return nil, err
	}
	return p, nil
}

// LoadDraft reads a policy for what-ifs and proofs, where facts need no source and any action may be named.
func LoadDraft(nameOrPath string) (*Policy, error) {
	file, err := config.Policy(nameOrPath, "")
	if err != nil {
		return nil, err
	}
	return compileForEngine(file)
}

// Parse is LoadDraft for text in memory. The name starts each message.
func Parse(name string, text []byte) (*Policy, error) {
	return compileForEngine(config.File{Name: name, Text: text})
}

func compileForEngine(file config.File) (p *Policy, err error) {
	catalog, err := facts.Engine()
	if err == nil {
		p, err = Compile(file, catalog)
	}
	return p, err
}

// Unenforceable lists what stops the engine from running the policy as it is written.
func (p *Policy) Unenforceable() []error {
	var problems []error
	for slot := range p.Facts {
		if fact := &p.Facts[slot]; fact.At.Line != 0 {
			if err := fact.sourceProblem(); err != nil {
				problems = append(problems, fact.At.errorf("fact %s: %w", fact.Name, err))
			}
		}
	}
	for _, rule := range p.Rules {
		if err := p.ruleProblem(rule); err != nil {
			problems = append(problems, rule.At.errorf("rule %s: %w", rule.Name, err))
		}
	}
	for _, invariant := range p.Invariants {
		if err := p.actionProblem(&invariant.Clause); err != nil {
			problems = append(problems, invariant.At.errorf("invariant %s: %w", invariant.Name, err))
		}
	}
	return problems
}

func (p *Policy) actionProblem(c *Clause) error {
	for _, name := range c.On {
		if !p.Action(name).Engine {
			return fmt.Errorf("the engine has no action %q; `shield facts` lists them", name)
		}
	}
	return nil
}

func (f *Fact) sourceProblem() error {
	switch {
	case f.Binding != nil && f.Engine != nil && f.Engine.Cappable:
		return errors.New("it is part of the proposal, so it cannot come from a topic")
	case f.Binding != nil:
		return f.fieldProblem()
	case f.Misread():
		return fmt.Errorf("the engine measures it with %w; match that, or choose another name", f.conflict)
	case f.Engine == nil && f.used:
		return errors.New("nothing measures it; give it a topic, message, field and max_age")
	case f.Engine == nil:
		return nil
	}
	for _, member := range f.Values {
		if !slices.Contains(f.Engine.Values, member) {
			return fmt.Errorf("the engine never reports %q, only %q; use those, or bind it to a topic", member, f.Engine.Values)
		}
	}
	return nil
}

func (f *Fact) fieldProblem() error {
	field, err := msgs.NewField(f.Binding.Message, f.Binding.Field)
	if err == nil && field.Kind() == msgs.KindString && f.Type != facts.Enum {
		err = fmt.Errorf("field %s holds text, which only an enum can read", f.Binding.Field)
	}
	return err
}

func (p *Policy) ruleProblem(rule *Rule) error {
	if err := p.actionProblem(&rule.Clause); err != nil {
		return err
	}
	for _, name := range rule.On {
		for _, slot := range rule.Uses {
			fact := &p.Facts[slot]
			if fact.Binding == nil && fact.Engine != nil && !slices.Contains(fact.Engine.Actions, name) {
				return fmt.Errorf("the engine measures %s for %q, not for %s", fact.Name, fact.Engine.Actions, name)
			}
		}
	}
	for _, c := range rule.Caps {
		if fact := &p.Facts[c.Slot]; fact.Engine == nil || !fact.Engine.Cappable {
			return fmt.Errorf("the engine cannot lower %s; `shield facts` lists what it can cap", fact.Name)
		}
	}
	return nil
}
