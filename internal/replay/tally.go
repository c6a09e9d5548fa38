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

// A machine records a standing decision again well within this time.
const standingPeriod = 5 * machine.TickPeriod

// tally is the core's sink: it sends nothing anywhere and adds up the decisions.
type tally struct {
	Result
	lanes    []*lane
	awaiting bool   // the latest proposal has had no verdict yet
	answer   answer // to the latest proposal
}

// lane follows one action type, since a base, an arm and routes are decided side by side.
type lane struct {
	action             string
	heard              time.Duration
	proposed, admitted Motion
	open               *Intervention
	decision           gate.Decision // of the open intervention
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
func (*tally) Announce(machine.Now, string)                         {}
func (*tally) Elapsed(machine.Now) time.Duration                    { return 0 }

func (t *tally) Record(r *machine.Record) {
	l := t.lane(r.Action)
	l.follow(r)
	t.sample(r.Time.Mono)
	// A stop while nobody proposes holds nothing back.
	intervenes := r.Decision.Verdict != policy.Allow && (r.Fresh || r.Principal != "")
	now := r.Time.Mono.Seconds()
	if l.open != nil {
		if l.open.End = now; !intervenes || !r.Decision.Like(&l.decision) {
			l.open = nil
		}
	}
	if intervenes && l.open == nil {
		l.open = &Intervention{Start: now, End: now, Proposed: l.proposed, Admitted: l.admitted, Packet: r.Decision.Packet()}
		t.Interventions = append(t.Interventions, l.open)
		r.Decision.CopyTo(&l.decision)
	}
	if r.Fresh && t.awaiting {
		t.count(r.Decision.Verdict, l)
	}
}

func (t *tally) lane(action string) *lane {
	if i := slices.IndexFunc(t.lanes, func(l *lane) bool { return l.action == action }); i >= 0 {
		return t.lanes[i]
	}
	t.lanes = append(t.lanes, &lane{action: action})
	return t.lanes[len(t.lanes)-1]
}

func (l *lane) follow(r *machine.Record) {
	l.heard = r.Time.Mono
	// An arm repeats neither its trajectory nor its output when it decides again, and stops with a trajectory.
	continues := !r.Fresh && r.Proposal == nil && r.Principal != ""
	switch {
	case !continues:
		l.proposed, l.admitted = motionOf(r.Proposal), motionOf(r.Output)
	case !r.Decision.Verdict.Admits():
		l.admitted = Motion{}
	case r.Output != nil:
		l.admitted = motionOf(r.Output)
	}
}

// expire ends what has not been decided again: a refused trajectory, or one that has run its course.
func (t *tally) expire(now time.Duration) {
	for _, l := range t.lanes {
		if now-l.heard > standingPeriod {
			l.open, l.proposed, l.admitted = nil, Motion{}, Motion{}
		}
	}
	t.sample(now)
}

func (t *tally) sample(now time.Duration) {
	next := Sample{Time: now.Seconds()}
	for _, l := range t.lanes {
		next.Proposed.add(l.proposed)
		next.Admitted.add(l.admitted)
	}
	if last := len(t.Samples) - 1; last < 0 || t.Samples[last].Proposed != next.Proposed || t.Samples[last].Admitted != next.Admitted {
		t.Samples = append(t.Samples, next)
		t.Proposed.raise(next.Proposed)
		t.Admitted.raise(next.Admitted)
	}
}

func (t *tally) count(verdict policy.Verdict, l *lane) {
	t.Proposals++
	t.Decisions[verdict]++
	t.awaiting = false
	t.answer = answer{Outcome{verdict, []string{}, l.admitted}, l.proposed, true}
	if l.open != nil {
		l.open.Proposals++
		t.answer.Violations = l.open.Packet.Violations
	}
}

func (t *tally) finish(end time.Duration) {
	t.Seconds = end.Seconds()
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
			rule.until = max(rule.until, in.End)
			rule.Proposals += in.Proposals
			rule.Seconds += in.End - in.Start
		}
	}
	slices.SortStableFunc(t.Rules, func(a, b *Rule) int { return cmp.Compare(b.Seconds, a.Seconds) })
}
