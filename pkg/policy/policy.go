// Package policy holds typed facts and the rules over them, read from YAML and compiled for evaluation.
package policy

import (
	"fmt"
	"slices"
)

// Verdict is ordered from the strictest, which is the zero value, to the most permissive.
type Verdict uint8

// The four verdicts.
const (
	Deny Verdict = iota
	ApprovalRequired
	AllowWithConstraints
	Allow
)

// Verdicts lists them from the strictest.
func Verdicts() []Verdict { return []Verdict{Deny, ApprovalRequired, AllowWithConstraints, Allow} }

func (v Verdict) String() string {
	return [...]string{"deny", "approval_required", "allow_with_constraints", "allow"}[v]
}

// Admits reports whether the proposal may move the robot now.
func (v Verdict) Admits() bool { return v >= AllowWithConstraints }

// MarshalText gives the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	for _, verdict := range Verdicts() {
		if verdict.String() == string(text) {
			*v = verdict
			return nil
		}
	}
	return fmt.Errorf("%q is not a verdict: use deny, approval_required, allow_with_constraints or allow", text)
}

// Position is a place in a policy file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

func (p Position) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: line %d: %w", p.File, p.Line, fmt.Errorf(format, args...))
}

// Cap is the highest value that a fact of the proposal may keep.
type Cap struct {
	Slot Slot
	Max  *Linear
}

// Clause is what rules and invariants share.
type Clause struct {
	Name    string
	Because string
	At      Position
	On      []string   // nil means every action
	When    *Condition // for a require rule, the case in which it denies
	Caps    []Cap
	Uses    []Slot // every fact that it reads or caps
}

// AppliesTo reports whether the clause counts for an action.
func (c *Clause) AppliesTo(action string) bool { return c.On == nil || slices.Contains(c.On, action) }

// Rule gives a verdict when its condition holds.
type Rule struct {
	Clause
	Verdict     Verdict
	Requires    bool // it was written as `require`
	Obligations []string
}

// Invariant is a property that the rules must have. It takes no part in a decision.
type Invariant struct {
	Clause
	Must []Verdict // any one of these; empty if it only bounds caps
}

// Policy is read-only once loaded, so goroutines may share it.
type Policy struct {
	Name       string
	Facts      []Fact // by Slot. The engine's come first, so their slots are the same in every policy.
	Rules      []*Rule
	Invariants []*Invariant
	Actions    []*Action // the engine's and those that the policy names, sorted

	slots   map[string]Slot
	actions map[string]*Action
	bound   []*Fact
}

// Slot finds a fact by name.
func (p *Policy) Slot(fact string) (Slot, bool) {
	slot, found := p.slots[fact]
	return slot, found
}

// Action is the rules for one type of proposal, or nil if neither engine nor policy knows that type.
func (p *Policy) Action(name string) *Action { return p.actions[name] }

// Bound lists the facts that some rule uses and that come from a topic of the user's choice.
func (p *Policy) Bound() []*Fact { return p.bound }

// noteUses marks the facts that rules use, and lists the bound ones among them.
func (p *Policy) noteUses() {
	for _, rule := range p.Rules {
		for _, slot := range rule.Uses {
			p.Facts[slot].used = true
		}
	}
	for slot := range p.Facts {
		if fact := &p.Facts[slot]; fact.used && fact.Binding != nil {
			p.bound = append(p.bound, fact)
		}
	}
}
