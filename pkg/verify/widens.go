package verify

import (
	"fmt"
	"slices"

	"motionshield/pkg/policy"
)

// widens lists regions in which the policy is more permissive than the old one.
func (v *prover) widens(old *older) {
	v.noteOtherSources(old.policy)
	var done []*policy.Action
	for _, a := range v.actions {
		was := old.policy.Action(a.Name)
		if was != nil && slices.ContainsFunc(done, func(b *policy.Action) bool {
			return slices.Equal(a.Rules, b.Rules) && slices.Equal(was.Rules, old.policy.Action(b.Name).Rules)
		}) {
			continue
		}
		oldFacts := declared(old.policy)
		if was != nil {
			done, oldFacts = append(done, a), append(oldFacts, was.Uses...)
		}
		for i, slot := range oldFacts {
			oldFacts[i] = old.slots[slot]
		}
		v.widensAction(a, old.outcome(a.Name), oldFacts)
	}
}

// noteOtherSources points out what no proof over values can see, such as a reading that is now trusted for longer.
func (v *prover) noteOtherSources(old *policy.Policy) {
	for _, slot := range mentioned(v.policy) {
		now := &v.policy.Facts[slot]
		if oldSlot, found := old.Slot(now.Name); found && sourceOf(&old.Facts[oldSlot]) != sourceOf(now) {
			v.report.Notes = append(v.report.Notes, fmt.Sprintf("Not compared: %s came from %s, and now comes from %s.",
				now.Name, sourceOf(&old.Facts[oldSlot]), sourceOf(now)))
		}
	}
}

func sourceOf(fact *policy.Fact) string {
	if b := fact.Binding; b != nil {
		return fmt.Sprintf("%s of %s on %s, up to %v old", b.Field, b.Message, b.Topic, b.MaxAge)
	}
	return "no topic"
}

func (v *prover) widensAction(a *policy.Action, before outcome, oldFacts []policy.Slot) {
	now := v.outcome(a)
	alsoKnown := slices.DeleteFunc(slices.Clone(oldFacts), func(slot policy.Slot) bool { return int(slot) >= len(v.policy.Facts) })
	for _, found := range v.looser(before, now, policy.Constant(true), maxRegions) {
		_, by := now.verdictAt(found.at)
		baseline := v.caseOf(a.Name, found.at, oldFacts)
		v.add(v.witnessed(Finding{
			Kind: Widens, Rules: names(slices.Concat(by, found.lost)), Baseline: &baseline,
			Summary: "for " + a.Name + ", " + found.change, Region: v.space.words(found.where),
			Hint: "If this is meant, review it as a new permission. If not, restore the old limit.",
		}, a, found.at, alsoKnown...), by[0].At)
	}
}
