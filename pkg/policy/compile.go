package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/config"
	"motionshield/pkg/facts"
)

// Compile reads a policy file, and those it includes, for an engine that measures the catalog's facts.
func Compile(file config.File, catalog facts.Catalog) (*Policy, error) {
	files := collector{seen: map[string]*source{}}
	if _, err := files.collect(file); err != nil {
		return nil, err
	}
	p := &Policy{Name: file.Name, slots: map[string]Slot{}, actions: map[string]*Action{}}
	if err := p.declareFacts(catalog, files.ordered); err != nil {
		return nil, err
	}
	c := compiler{policy: p, names: map[string]Position{}}
	for _, c.source = range files.ordered {
		if err := c.file(); err != nil {
			return nil, err
		}
	}
	if err := p.linkActions(catalog.Actions); err != nil {
		return nil, err
	}
	p.noteUses()
	return p, nil
}

type compiler struct {
	policy *Policy
	source *source
	names  map[string]Position
	size   int
}

func (c *compiler) file() error {
	for i := range c.source.Rules {
		rule, err := c.rule(i, &c.source.Rules[i])
		if err != nil {
			return err
		}
		c.policy.Rules = append(c.policy.Rules, rule)
	}
	for i := range c.source.Invariants {
		invariant, err := c.invariant(i, &c.source.Invariants[i])
		if err != nil {
			return err
		}
		c.policy.Invariants = append(c.policy.Invariants, invariant)
	}
	return nil
}

func (c *compiler) rule(index int, written *ruleSource) (*Rule, error) {
	clause, err := c.clause("rule", index, &written.Clause, &written.Require)
	if err != nil {
		return nil, err
	}
	rule := &Rule{Clause: clause, Requires: !written.Require.IsZero(), Obligations: distinct(written.Obligations)}
	if err := rule.conclude(written.Then); err != nil {
		return nil, rule.At.errorf("rule %s: %w", rule.Name, err)
	}
	return rule, nil
}

func (r *Rule) conclude(then string) error {
	if r.Requires == (then != "") {
		return errors.New("give either `then` or `require`")
	}
	if !r.Requires {
		if err := r.Verdict.UnmarshalText([]byte(then)); err != nil {
			return err
		}
	}
	if len(r.Caps) > 0 && (r.Verdict == Deny || r.Verdict == Allow) {
		return errors.New("a cap goes with allow_with_constraints or approval_required")
	}
	if r.Verdict == AllowWithConstraints && len(r.Caps)+len(r.Obligations) == 0 {
		return errors.New("allow_with_constraints needs a cap or an obligation")
	}
	return nil
}

func (c *compiler) invariant(index int, written *invariantSource) (*Invariant, error) {
	clause, err := c.clause("invariant", index, &written.Clause, &yaml.Node{})
	if err != nil {
		return nil, err
	}
	invariant := &Invariant{Clause: clause, Must: make([]Verdict, len(written.Must))}
	for i, name := range written.Must {
		err = errors.Join(err, invariant.Must[i].UnmarshalText([]byte(name)))
	}
	if len(invariant.Must)+len(invariant.Caps) == 0 {
		err = errors.New("give `must` or `cap`")
	}
	if err != nil {
		return nil, clause.At.errorf("invariant %s: %w", clause.Name, err)
	}
	return invariant, nil
}

func (c *compiler) clause(kind string, index int, written *clauseSource, require *yaml.Node) (Clause, error) {
	clause := Clause{Name: written.Name.Value, Because: strings.Join(strings.Fields(written.Because), " ")}
	if clause.Name == "" {
		return clause, c.source.at(kind+"s", strconv.Itoa(index)).errorf("this %s needs a name", kind)
	}
	clause.At = Position{c.source.file.Name, written.Name.Line}
	label := kind + " " + clause.Name
	if earlier, taken := c.names[label]; taken {
		return clause, clause.At.errorf("%s is already at %v", label, earlier)
	}
	if c.names[label] = clause.At; len(c.names) > maxClauses {
		return clause, clause.At.errorf("a policy has at most %d rules and invariants", maxClauses)
	}
	if !written.On.IsZero() {
		var on words
		if written.On.Decode(&on) != nil || len(on) == 0 {
			return clause, clause.At.errorf("%s: `on` must list actions; leave it out to mean every action", label)
		}
		clause.On = distinct(on)
	}
	if node, err := c.expressions(&clause, written, require); err != nil {
		return clause, Position{clause.At.File, node.Line}.errorf("%s: %w", label, err)
	}
	return clause, nil
}

// expressions compiles a clause's conditions and caps. With an error it returns the node at fault.
func (c *compiler) expressions(clause *Clause, written *clauseSource, require *yaml.Node) (*yaml.Node, error) {
	reader := expressionReader{policy: c.policy}
	clause.When = &Condition{Op: All}
	for _, node := range []*yaml.Node{&written.When, require} {
		if node.IsZero() {
			continue
		}
		condition, err := read(c.source, node, reader.condition)
		if err != nil {
			return node, err
		}
		if node == require {
			condition = Negate(condition)
		}
		clause.When.Args = append(clause.When.Args, condition)
	}
	for _, name := range slices.Sorted(maps.Keys(written.Cap)) {
		node := written.Cap[name]
		slot, err := reader.number(name)
		if err != nil {
			return &node, err
		}
		limit, err := read(c.source, &node, reader.cap)
		if err != nil {
			return &node, err
		}
		if lowest := c.policy.Facts[slot].LowestCap; len(limit.Terms) == 0 && limit.constant < lowest {
			return &node, fmt.Errorf("%s cannot go under %v", name, lowest)
		}
		clause.Caps = append(clause.Caps, Cap{slot, limit})
	}
	if c.size += reader.size; c.size > maxOperations {
		return &written.Name, fmt.Errorf("a policy has at most %d operators and operands", maxOperations)
	}
	clause.Uses = distinct(reader.uses)
	return nil, nil
}
