package gate_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/profile"
	"motionshield/pkg/facts"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

const (
	speed policy.Slot = iota
	person
	floor
	lit
)

const rules = `rules:
  - {name: go, on: drive, then: allow, because: Nothing forbids it}
  - {name: lights, on: drive, require: lit, because: It must be light, obligations: [call_for_light]}
  - {name: near, on: drive, when: person < 1, then: allow_with_constraints, cap: {speed: person - 0.5}, obligations: [beep]}
  - {name: wet, on: drive, when: floor == "wet", then: allow_with_constraints, cap: {speed: 0.3}, obligations: [beep]}
  - {name: fast, on: drive, when: speed > 1.5, then: approval_required}
`

func newGate(t testing.TB, text string) *gate.Gate {
	p, err := policy.Compile(config.File{Name: "test", Text: []byte(text)}, facts.Catalog{Actions: []string{"drive", "lift"}, Facts: []facts.Fact{
		{Name: "speed", Declaration: facts.Declaration{Type: facts.Number, Unit: "m/s", Min: new(0.0)}, Cappable: true},
		{Name: "person", Declaration: facts.Declaration{Type: facts.Number, Unit: "m", Optional: true}},
		{Name: "floor", Declaration: facts.Declaration{Type: facts.Enum, Values: []string{"dry", "wet", "icy"}}},
		{Name: "lit", Declaration: facts.Declaration{Type: facts.Bool}},
	}})
	require.NoError(t, err)
	return gate.New(p)
}

type measure func(*gate.Evidence)

type proposal struct {
	action  string
	measure measure
}

func (p *proposal) Action() string                                     { return p.action }
func (p *proposal) Measure(_ *perception.WorldState, e *gate.Evidence) { p.measure(e) }

// drive is a harmless proposal, and then the changes.
func drive(changes ...measure) *proposal {
	return &proposal{"drive", func(e *gate.Evidence) {
		e.Set(speed, 1, "/cmd_vel_in", 0)
		e.SetEnum(floor, "dry", "/floor", 0)
		e.SetBool(lit, true, "/lamp", 40*time.Millisecond)
		for _, change := range changes {
			change(e)
		}
	}}
}

func set(slot policy.Slot, value float64) measure {
	return func(e *gate.Evidence) { e.Set(slot, value, "", 0) }
}

func limit(slot policy.Slot, highest float64) measure {
	return func(e *gate.Evidence) { e.Limit("stoppable", "It must be able to stop", slot, highest) }
}

func refuse(e *gate.Evidence) { e.Refuse("estop", "The e-stop is pressed") }

func decide(g *gate.Gate, p gate.Proposal) *gate.Decision {
	var d gate.Decision
	g.Decide(p, &perception.WorldState{}, &d)
	return &d
}

func TestDecisions(t *testing.T) {
	const constrained, none = policy.AllowWithConstraints, -1.0
	g := newGate(t, rules) // shared, so that evidence left over from one case would show in the next
	for name, c := range map[string]struct {
		proposal   *proposal
		verdict    policy.Verdict
		cap        float64
		violations []string
		reason     string
	}{
		"harmless":             {drive(), policy.Allow, none, nil, "Nothing forbids it (rule go)"},
		"a require fails":      {drive(set(lit, 0), set(floor, 1)), policy.Deny, none, []string{"lights", "wet"}, "It must be light (rule lights, lit is false)"},
		"a computed cap":       {drive(set(person, 0.7)), constrained, 0.2, []string{"near"}, "(rule near, speed is 1 m/s, person is 0.7 m); speed is capped at 0.2"},
		"the lowest cap wins":  {drive(set(person, 0.9), set(floor, 1)), constrained, 0.3, []string{"near", "wet"}, "floor is wet"},
		"a cap under zero":     {drive(set(person, 0.4)), policy.Deny, none, []string{"near"}, "speed cannot be lowered to -0.1"},
		"approval beats a cap": {drive(set(speed, 2), set(floor, 1)), policy.ApprovalRequired, 0.3, []string{"fast", "wet"}, "rule fast"},
		"a limit that binds":   {drive(limit(speed, 0.1), set(floor, 1)), constrained, 0.1, []string{"stoppable", "wet"}, "It must be able to stop"},
		"a limit just met":     {drive(limit(speed, 1)), policy.Allow, none, nil, "Nothing forbids it"},
		"a limit of NaN":       {drive(limit(speed, math.NaN())), policy.Deny, none, []string{"stoppable"}, "cannot be computed"},
		"a limit on nothing":   {drive(limit(person, 1)), policy.Deny, none, []string{"stoppable"}, "person is missing"},
		"a refusal":            {drive(refuse), policy.Deny, none, []string{"estop"}, "The e-stop is pressed"},
		"a refusal up front":   {&proposal{"drive", refuse}, policy.Deny, none, []string{"estop"}, "The e-stop is pressed"},
		"NaN":                  {drive(set(person, math.NaN())), policy.Deny, none, []string{gate.InvalidEvidence}, "person is NaN, but must be a finite number"},
		"infinite":             {drive(set(person, math.Inf(1))), policy.Deny, none, []string{gate.InvalidEvidence}, "person is +Inf"},
		"invalid, then valid":  {drive(set(speed, -1), set(speed, 1)), policy.Deny, none, []string{gate.InvalidEvidence}, "speed is -1, but must be a number from 0 up"},
		"no such member":       {drive(set(floor, 3)), policy.Deny, none, []string{gate.InvalidEvidence}, "must be one of dry, wet, icy"},
		"a panic":              {drive(func(*gate.Evidence) { panic("oops") }), policy.Deny, none, []string{gate.CheckFailed}, "oops"},
		"an unknown action":    {&proposal{"fly", nil}, policy.Deny, none, []string{gate.UnknownAction}, `"fly"`},
		"an unnamed action":    {&proposal{"lift", drive().measure}, policy.Deny, none, []string{gate.NoRuleMatches}, "No rule"},
		"missing facts": {
			&proposal{"drive", set(speed, 1)}, policy.Deny, none, []string{gate.MissingEvidence, "lights", "wet"}, "floor is missing; lit is missing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := decide(g, c.proposal)
			assert.Equal(t, c.verdict, d.Verdict)
			if highest, capped := d.Cap(speed); assert.Equal(t, c.cap != none, capped) && capped {
				assert.Equal(t, c.cap, highest)
			}
			assert.ElementsMatch(t, c.violations, d.Packet().Violations)
			for _, rule := range c.violations {
				assert.True(t, d.Violates(rule))
			}
			assert.False(t, d.Violates("go"))
			assert.Contains(t, d.Reason(), c.reason)

			text, err := json.Marshal(d.Packet())
			require.NoError(t, err)
			var read gate.Packet
			require.NoError(t, json.Unmarshal(text, &read))
			assert.Equal(t, d.Reason(), read.Reason())
		})
	}
}

func TestPacket(t *testing.T) {
	d := decide(newGate(t, rules), drive(set(floor, 1), func(e *gate.Evidence) {
		e.SetBool(lit, false, "/lamp", 40*time.Millisecond)
		e.Counterexample(gate.Counterexample{Zone: "alpha", Point: [3]float64{1, 2, 3}})
	}))
	text, err := json.Marshal(d.Packet())
	require.NoError(t, err)
	assert.JSONEq(t, `{"decision": "deny", "action": "drive", "violations": ["lights", "wet"], "constraints": {},
		"obligations": ["emit_audit_event", "call_for_light"], "counterexample": {"segment": 0, "zone": "alpha", "point": [1, 2, 3]},
		"proof": [
			{"rule": "lights", "verdict": "deny", "because": "It must be light", "at": "test:3",
			 "facts": [{"name": "lit", "value": false, "source": "/lamp", "age": 0.04}]},
			{"rule": "wet", "verdict": "allow_with_constraints", "because": "", "at": "test:5",
			 "facts": [{"name": "speed", "value": 1, "unit": "m/s", "source": "/cmd_vel_in", "age": 0}, {"name": "floor", "value": "wet", "age": 0}]},
			{"rule": "go", "verdict": "allow", "because": "Nothing forbids it", "at": "test:2"}]}`, string(text))
	assert.False(t, d.Obliges("beep"))
	assert.Len(t, d.Matched(), 3)
}

func TestACounterexampleGoesWithTheDecidingRule(t *testing.T) {
	examples := func(e *gate.Evidence) {
		e.Counterexample(gate.Counterexample{Zone: "unprintable", Repair: [][3]float64{{math.NaN()}}})
		e.CounterexampleFor(floor, gate.Counterexample{Zone: "puddle"})
		e.CounterexampleFor(lit, gate.Counterexample{Zone: "shadow"})
		e.CounterexampleFor(speed, gate.Counterexample{Zone: "wall"})
	}
	g := newGate(t, rules)
	assert.Nil(t, decide(g, drive(examples)).Packet().Counterexample)
	assert.Equal(t, "puddle", decide(g, drive(examples, set(floor, 1))).Packet().Counterexample.Zone)
	assert.Equal(t, "shadow", decide(g, drive(examples, set(floor, 1), set(lit, 0))).Packet().Counterexample.Zone)
	assert.Equal(t, "wall", decide(g, drive(examples, limit(speed, 0))).Packet().Counterexample.Zone)
}

func TestRedeclaredFactsAreReadCorrectlyOrNotAtAll(t *testing.T) {
	reordered := newGate(t, "facts: {floor: {type: enum, values: [wet, dry]}, speed: {type: number, max: 1}}\n"+rules)
	assert.Equal(t, policy.Allow, decide(reordered, drive(set(floor, 0))).Verdict)
	assert.True(t, decide(reordered, drive(set(floor, 1))).Violates("wet"))
	assert.Equal(t, "floor is icy, but must be one of wet, dry", decide(reordered, drive(set(floor, 2))).Reason())
	assert.Equal(t, policy.Deny, decide(reordered, drive(set(speed, 1.01))).Verdict)
	assert.Equal(t, policy.Deny, decide(reordered, drive(set(person, 0.4))).Verdict, "no declaration permits a negative cap")

	d := decide(newGate(t, "facts: {speed: {type: number, unit: km/h}}\n"+rules), drive())
	assert.Equal(t, policy.Deny, d.Verdict)
	assert.Contains(t, d.Reason(), "another type or unit")
}

func TestFactsFromTopics(t *testing.T) {
	const from = "message: m, field: f, max_age: 0.5"
	g := newGate(t, "facts: {lit: {type: bool, topic: /lamp, "+from+"}, person: {type: number, optional: true, topic: /p, "+from+"}}\n"+
		rules+"  - {name: blind, when: missing(person), then: deny, because: No reading}")
	world := worldWith(t, "")
	reason := func() string {
		var d gate.Decision
		g.Decide(drive(), world, &d)
		return d.Reason()
	}
	assert.Equal(t, "lit is missing: nothing has arrived on /lamp", reason(), "the engine's own value must not stand in")
	world.SetReading("person", 3, "/p", world.Now.ROS)
	for age, want := range map[time.Duration]string{
		500 * time.Millisecond:  "Nothing forbids it (rule go)",
		-150 * time.Millisecond: "Nothing forbids it (rule go)",
		501 * time.Millisecond:  "lit from /lamp is 0.501 s old, limit 0.5 s",
		-151 * time.Millisecond: "lit from /lamp is stamped 0.151 s in the future",
	} {
		world.SetReading("lit", 1, "/lamp", world.Now.ROS-age)
		assert.Equal(t, want, reason())
	}
	world.SetReading("lit", 1, "/lamp", world.Now.ROS)
	world.SetReading("person", 3, "/p", 0)
	assert.Equal(t, "No reading (rule blind, person is missing)", reason())
}

func worldWith(t *testing.T, timing string) *perception.WorldState {
	t.Helper()
	p, err := profile.Parse(config.File{Text: []byte("base: {radius: 0.2}\ntiming: {" + timing + "}")})
	require.NoError(t, err)
	world, err := perception.New(p)
	require.NoError(t, err)
	world.Advance(perception.Now{ROS: 10 * time.Second})
	return world
}

func TestTheProfileSaysHowFarAheadAFactMayBeStamped(t *testing.T) {
	g := newGate(t, "facts: {lit: {type: bool, topic: /lamp, message: m, field: f, max_age: 0.5}}\n"+rules)
	for _, tolerance := range []time.Duration{0, 20 * time.Millisecond, 500 * time.Millisecond} {
		world := worldWith(t, fmt.Sprint("future_tolerance: ", tolerance.Seconds()))
		for ahead, want := range map[time.Duration]policy.Verdict{tolerance: policy.Allow, tolerance + time.Millisecond: policy.Deny} {
			var d gate.Decision
			world.SetReading("lit", 1, "/lamp", world.Now.ROS+ahead)
			g.Decide(drive(), world, &d)
			assert.Equal(t, want, d.Verdict, "%v ahead, with %v tolerated", ahead, tolerance)
		}
	}
}

func TestChangingADecision(t *testing.T) {
	g := newGate(t, rules)
	for want, p := range map[policy.Verdict]*proposal{
		policy.Allow:                drive(set(speed, 2)),
		policy.AllowWithConstraints: drive(set(speed, 2), limit(speed, 1)),
		policy.Deny:                 drive(set(speed, 2), set(lit, 0)),
	} {
		d := decide(g, p)
		d.Approve("The supervisor agreed")
		assert.Equal(t, want, d.Verdict)
	}
	d := decide(g, drive(set(floor, 1)))
	assert.True(t, d.Obliges("beep"))
	assert.Equal(t, []float64{0.3, 0.1, 5}, []float64{d.Lowered(speed, 1), d.Lowered(speed, 0.1), d.Lowered(person, 5)})
	for _, because := range []string{"a", "b", "c", "d", "e"} {
		d.Refuse("late", because)
	}
	assert.Equal(t, "a; b; c; and 2 more", d.Reason())
	assert.Empty(t, d.Packet().Constraints)
	d.AllowStop("drive")
	assert.Equal(t, policy.Allow, d.Verdict)
	assert.Equal(t, "A stop always passes", d.Reason())
	d.Deny("drive", "silent", "No command")
	assert.Equal(t, policy.Deny, d.Verdict)
	assert.Equal(t, []string{"silent"}, d.Packet().Violations)
	assert.Equal(t, policy.Deny, new(gate.Decision).Packet().Decision)
}

func TestOnlyLimitsCanBeOmittedAndTheirCapsStay(t *testing.T) {
	g := newGate(t, rules)
	place := func(e *gate.Evidence) { e.Counterexample(gate.Counterexample{Zone: "bay"}) }
	limited := decide(g, drive(limit(speed, 0.01), place))
	assert.True(t, limited.Violates("stoppable"))
	limited.OmitLimits()
	assert.False(t, limited.Violates("stoppable"))
	assert.Nil(t, limited.Packet().Counterexample)
	assert.Equal(t, policy.AllowWithConstraints, limited.Verdict)
	assert.Equal(t, 0.01, limited.Packet().Constraints["speed"])

	refused := decide(g, drive(refuse, place))
	refused.OmitLimits()
	assert.True(t, refused.Violates("estop"))
	assert.NotNil(t, refused.Packet().Counterexample)

	refused.AllowStop("drive")
	refused.OmitLimits()
	assert.Equal(t, "A stop always passes", refused.Reason())
}

func TestCopiesAreIndependentAndLikenessIgnoresValues(t *testing.T) {
	g := newGate(t, rules)
	d, kept := decide(g, drive(set(person, 0.7), limit(speed, 0.1))), &gate.Decision{}
	want := d.Packet()
	d.CopyTo(kept)
	g.Decide(drive(set(person, 0.8), limit(speed, 0.2)), nil, d)
	assert.Equal(t, want, kept.Packet())
	assert.True(t, d.Like(kept))
	assert.False(t, d.Like(decide(g, drive(set(person, 0.8)))))
	assert.False(t, d.Like(decide(g, drive(set(floor, 1), limit(speed, 0.2)))))
}

func TestDecidingAndCopyingDoNotAllocate(t *testing.T) {
	g, world := newGate(t, rules), &perception.WorldState{}
	var d, kept gate.Decision
	for _, p := range []*proposal{drive(), drive(set(person, 0.7), limit(speed, 0.1)), drive(refuse), drive(set(speed, -1)), {"drive", set(lit, 1)}, {"fly", nil}} {
		assert.Zero(t, testing.AllocsPerRun(20, func() {
			g.Decide(p, world, &d)
			d.CopyTo(&kept)
		}), d.Reason())
	}
}

func TestLookingUpFacts(t *testing.T) {
	g := newGate(t, rules)
	assert.Equal(t, floor, g.Slot("floor"))
	assert.Panics(t, func() { g.Slot("flour") })
	assert.True(t, g.Uses("drive", floor))
	assert.False(t, g.Uses("lift", floor) || g.Uses("fly", floor))
	assert.Equal(t, "test", g.Policy().Name)
}

func TestWhatIfs(t *testing.T) {
	g := newGate(t, rules)
	for facts, want := range map[string]string{
		`"speed": 1, "lit": true, "floor": "dry", "person": null}}`: "Nothing forbids it",
		`"speed": "1", "lit": true, "floor": "dry"}}`:               `speed is "1", but must be a number`,
		`"speed": 1, "lit": 1, "floor": "dry"}}`:                    "lit is 1, but must be true or false",
		`"speed": 1, "lit": true, "floor": "Dry"}}`:                 `floor is "Dry", but must be one of`,
		`"sped": 1}}`:             `unknown fact "sped"`,
		`}, "decision": "allow"}`: `unknown field "decision"`,
		`}} {}`:                   "there is more after the object",
	} {
		var d gate.Decision
		c, err := gate.ParseCase([]byte(`{"action": "drive", "facts": {` + facts))
		if err == nil {
			err = g.Suppose(c, &d)
		}
		if err != nil {
			assert.ErrorContains(t, err, want)
		} else {
			assert.Contains(t, d.Reason(), want)
		}
		assert.Equal(t, want == "Nothing forbids it", d.Verdict.Admits())
	}
}
