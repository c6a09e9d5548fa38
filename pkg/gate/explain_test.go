package gate_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

func TestAnIndexThatNamesNoMemberDenies(t *testing.T) {
	g := newGate(t, "facts: {floor: {type: enum, values: [dry, wet, icy, oily]}}\n"+rules)
	for _, index := range []float64{-1, 0.5, 3} {
		assert.True(t, decide(g, drive(set(floor, index))).Violates(gate.InvalidEvidence), index)
	}
	assert.Equal(t, policy.Allow, decide(g, drive(set(floor, 2))).Verdict)
}

func TestADenialLeavesNothingOfTheDecisionBefore(t *testing.T) {
	g := newGate(t, rules)
	d := decide(g, drive(set(floor, 1)))
	d.Deny("lift", "silent", "No command")
	assert.Equal(t, "lift", d.Action)
	assert.Empty(t, d.Matched())

	d = decide(g, drive())
	require.Error(t, g.Suppose(gate.Case{Action: "drive", Facts: map[string]any{"sped": 1.0}}, d))
	assert.Equal(t, policy.Deny, d.Verdict)
}

func TestDecisionsThatDifferInOneThingAreUnlike(t *testing.T) {
	denial := func(action, rule string) *gate.Decision {
		var d gate.Decision
		d.Deny(action, rule, "")
		return &d
	}
	assert.True(t, denial("drive", "estop").Like(denial("drive", "estop")))
	assert.False(t, denial("drive", "estop").Like(denial("lift", "estop")))
	assert.False(t, denial("drive", "estop").Like(denial("drive", "silent")))
	g := newGate(t, rules)
	assert.False(t, decide(g, drive(set(speed, -1))).Like(decide(g, drive(set(lit, 2)))))
}

func TestTheProofIsStrictestFirstAndShowsAnApproval(t *testing.T) {
	d := decide(newGate(t, rules), drive(set(speed, 2), limit(speed, 1)))
	d.Approve("The supervisor agreed")
	var order []string
	for _, step := range d.Packet().Proof {
		order = append(order, step.Rule)
	}
	require.Equal(t, []string{"fast", "stoppable", "approved", "go"}, order)
	assert.Equal(t, []gate.FactValue{{Name: "speed", Value: 2.0, Unit: "m/s"}}, d.Packet().Proof[1].Facts)
}

func TestACopyKeepsOnlyTheCounterexampleThatApplies(t *testing.T) {
	var kept gate.Decision
	decide(newGate(t, rules), drive(refuse, func(e *gate.Evidence) {
		e.Counterexample(gate.Counterexample{Zone: "unprintable", Time: math.Inf(1)})
		e.CounterexampleFor(speed, gate.Counterexample{Zone: "not the cause"})
		e.Counterexample(gate.Counterexample{Zone: "wall"})
	})).CopyTo(&kept)
	require.NotNil(t, kept.Packet().Counterexample)
	assert.Equal(t, "wall", kept.Packet().Counterexample.Zone)
}

func TestThreeReasonsFitInALine(t *testing.T) {
	var d gate.Decision
	for _, because := range []string{"a", "b", "c"} {
		d.Refuse("late", because)
	}
	assert.Equal(t, "a; b; c", d.Reason())
}
