package replay

import (
	"cmp"
	"slices"
	"time"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// tally is the core's sink: it sends nothing anywhere and adds up the decisions.
type tally struct {
	Result
	open     *Intervention
	decision gate.Decision // of the open intervention
	answer   answer        // to the latest proposal
}

func newTally(profile string) *tally {
	t := &tally{Result: Result{Profile: profile, Decisions: map[policy.Verdict]int{}, Interventions: []*Intervention{}, Rules: []*Rule{}}}
	for _, verdict := range policy.Verdicts() {
		t.Decisions[verdict] = 0
	}
	return t
}

func (*tally) Publish(string, msgs.Message)                         {}
func (*tally) Call(string, msgs.Message, func(machine.Now, []byte)) {}
func (*tally) Latch(bool)                                           {}
func (*tally) Elapsed(machine.Now) time.Duration                    { return 0 }

func (t *tally) Record(r *machine.Record) {
	sample := Sample{r.Time.Mono.Seconds(), motionOf(r.Proposal), motionOf(r.Output)}
	if last := len(t.Samples) - 1; last < 0 || t.Samples[last].Proposed != sample.Proposed || t.Samples[last].Admitted != sample.Admitted {
		t.Samples = append(t.Samples, sample)
		t.Proposed.raise(sample.Proposed)
		t.Admitted.raise(sample.Admitted)
	}
	// A stop while nobody proposes holds nothing back.
	intervenes := r.Decision.Verdict != policy.Allow && (r.Fresh || r.Proposal != nil)
	if t.open != nil {
		if t.open.End = sample.Time; !intervenes || !r.Decision.Like(&t.decision) {
			t.open = nil
		}
	}
	if intervenes && t.open == nil {
		t.open = &Intervention{
			Start: sample.Time, End: sample.Time, Proposed: sample.Proposed, Admitted: sample.Admitted, Packet: r.Decision.Packet(),
		}
		t.Interventions = append(t.Interventions, t.open)
		r.Decision.CopyTo(&t.decision)
	}
	if r.Fresh {
		t.count(r, sample)
	}
}

func (t *tally) count(r *machine.Record, sample Sample) {
	t.Proposals++
	t.Decisions[r.Decision.Verdict]++
	t.answer.Outcome = Outcome{Decision: r.Decision.Verdict, Violations: []string{}, Admitted: sample.Admitted}
	t.answer.proposed, t.answer.given = sample.Proposed, true
	if t.open != nil {
		t.open.Proposals++
		t.answer.Violations = t.open.Packet.Violations
	}
}

func (t *tally) finish(end time.Duration) {
	if t.Seconds = end.Seconds(); t.open != nil {
		t.open.End = t.Seconds
	}
	rules := map[string]*Rule{}
	for _, in := range t.Interventions {
		for _, name := range in.Packet.Violations {
			rule := rules[name]
			if rule == nil {
				rule = &Rule{Name: name, Decision: in.Packet.Decision}
				if i := slices.IndexFunc(in.Packet.Proof, func(step gate.Step) bool { return step.Rule == name }); i >= 0 {
					rule.Decision, rule.Because = in.Packet.Proof[i].Verdict, in.Packet.Proof[i].Because
				}
				rules[name], t.Rules = rule, append(t.Rules, rule)
			}
			if rule.Times == 0 || in.Start > rule.until {
				rule.Times++
			}
			rule.until = in.End
			rule.Proposals += in.Proposals
			rule.Seconds += in.End - in.Start
		}
	}
	slices.SortStableFunc(t.Rules, func(a, b *Rule) int { return cmp.Compare(b.Seconds, a.Seconds) })
}
