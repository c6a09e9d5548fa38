package gate

import (
	"slices"

	"motionshield/pkg/policy"
)

// The names under which the gate itself denies.
const (
	UnknownAction   = "unknown_action"
	MissingEvidence = "missing_evidence"
	InvalidEvidence = "invalid_evidence"
	NoRuleMatches   = "no_rule_matches"
	CheckFailed     = "check_failed"
)

// AuditObligation comes with every decision.
const AuditObligation = "emit_audit_event"

const anyFact policy.Slot = -1

// Decision is a verdict with all that led to it. The zero value denies. Copy one with CopyTo, not by assignment.
type Decision struct {
	Verdict policy.Verdict
	Action  string

	policy   *policy.Policy
	causes   []cause        // the engine's
	rules    []*policy.Rule // the policy's that matched, strictest first
	caps     []constraint
	readings []reading
	examples []example
}

type causeKind uint8

const (
	refused causeKind = iota
	unknownAction
	missing
	unchecked
	outOfRange
	misread
	impossibleCap
	limited
	granted
)

// cause is something that the engine says about a proposal. It is put into words off the command path.
type cause struct {
	rule, because string
	kind          causeKind
	slot          policy.Slot
	max           float64
}

func (c *cause) verdict() policy.Verdict {
	switch c.kind {
	case limited:
		return policy.AllowWithConstraints
	case granted:
		return policy.Allow
	default:
		return policy.Deny
	}
}

type constraint struct {
	slot policy.Slot
	max  float64
}

type example struct {
	slot policy.Slot
	Counterexample
}

func (d *Decision) reset(p *policy.Policy, action string) {
	d.Verdict, d.Action, d.policy = policy.Deny, action, p
	d.causes, d.rules, d.caps, d.readings, d.examples = d.causes[:0], d.rules[:0], d.caps[:0], d.readings[:0], d.examples[:0]
}

func (d *Decision) add(c cause) {
	d.causes = append(d.causes, c)
	d.Verdict = min(d.Verdict, c.verdict())
}

// Refuse turns the decision into a denial, as when it has missed its deadline.
func (d *Decision) Refuse(rule, because string) { d.add(cause{rule: rule, because: because}) }

// OmitLimits stops naming the engine's limits, and their place, once a policy's cap has undercut them all.
// The verdict and the caps stay, and a denial keeps everything.
func (d *Decision) OmitLimits() {
	if d.Verdict != policy.Deny {
		d.causes = slices.DeleteFunc(d.causes, func(c cause) bool { return c.kind == limited })
		d.examples = d.examples[:0]
	}
}

// Deny replaces the decision with a denial that needed no measuring.
func (d *Decision) Deny(action, rule, because string) {
	d.reset(nil, action)
	d.Refuse(rule, because)
}

// AllowStop replaces the decision with the one that every stop gets, whatever the policy and the world.
func (d *Decision) AllowStop(action string) {
	d.reset(nil, action)
	d.Verdict = policy.Allow
	d.add(cause{rule: "stop", because: "A stop always passes", kind: granted})
}

// Approve lifts approval_required, and only that. Caps and obligations stay.
func (d *Decision) Approve(because string) {
	if d.Verdict != policy.ApprovalRequired {
		return
	}
	d.Verdict = policy.Allow
	if len(d.caps) > 0 || slices.ContainsFunc(d.rules, func(r *policy.Rule) bool { return r.Verdict == policy.AllowWithConstraints }) {
		d.Verdict = policy.AllowWithConstraints
	}
	d.add(cause{rule: "approved", because: because, kind: granted})
}

// Cap is the highest value that the fact may keep, if there is one. A denial has no caps.
func (d *Decision) Cap(slot policy.Slot) (float64, bool) {
	for _, c := range d.caps {
		if c.slot == slot && d.Verdict != policy.Deny {
			return c.max, true
		}
	}
	return 0, false
}

// Lowered is a value of the fact, brought down to its cap if it has one.
func (d *Decision) Lowered(slot policy.Slot, value float64) float64 {
	if highest, capped := d.Cap(slot); capped {
		return min(value, highest)
	}
	return value
}

// Obliges reports whether a rule behind the verdict carries the obligation.
func (d *Decision) Obliges(obligation string) bool {
	return slices.ContainsFunc(d.rules, func(r *policy.Rule) bool { return d.binds(r) && slices.Contains(r.Obligations, obligation) })
}

// binds is false for what a permitting rule asks of a motion that is denied.
func (d *Decision) binds(rule *policy.Rule) bool {
	return d.Verdict != policy.Deny || rule.Verdict == policy.Deny
}

// Violates reports whether the packet would list the rule among its violations.
func (d *Decision) Violates(rule string) bool {
	return slices.ContainsFunc(d.causes, func(c cause) bool { return c.rule == rule && c.kind != granted }) ||
		slices.ContainsFunc(d.rules, func(r *policy.Rule) bool { return r.Name == rule && r.Verdict != policy.Allow })
}

// Matched is the policy's rules whose conditions held, strictest first. It lasts until the decision is next written.
func (d *Decision) Matched() []*policy.Rule { return d.rules }

// CopyTo makes dst an independent copy, reusing its memory.
func (d *Decision) CopyTo(dst *Decision) {
	dst.Verdict, dst.Action, dst.policy = d.Verdict, d.Action, d.policy
	dst.causes = append(dst.causes[:0], d.causes...)
	dst.rules = append(dst.rules[:0], d.rules...)
	dst.caps = append(dst.caps[:0], d.caps...)
	dst.readings = append(dst.readings[:0], d.readings...)
	dst.examples = append(dst.examples[:0], d.examples...)
}

// Like reports that two decisions have the same action, verdict and rules. Their values may differ.
func (d *Decision) Like(other *Decision) bool {
	return d.Verdict == other.Verdict && d.Action == other.Action && slices.Equal(d.rules, other.rules) &&
		slices.EqualFunc(d.causes, other.causes, func(a, b cause) bool { return a.rule == b.rule && a.slot == b.slot })
}
