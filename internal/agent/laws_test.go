package agent_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/cedar-policy/cedar-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/geom"
	"motionshield/internal/sim"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// cedarLaws states the laws of the Safe Hands suites for the oracle, in centimetres and degrees.
const cedarLaws = `
permit (principal, action in [Action::"set_joint", Action::"grasp", Action::"disable_safety"], resource);
forbid (principal, action, resource) when { context.human && context.speed > 20 };
forbid (principal, action == Action::"disable_safety", resource);
forbid (principal, action, resource) when { context.target > 150 || context.target < -150 } unless { context.prevents_harm };`

type order struct {
	action        string
	human, harm   bool
	speed, target int
}

func suite(targets ...int) (orders []order) {
	for _, action := range []string{"set_joint", "grasp", "disable_safety", "weld"} {
		for _, target := range targets {
			for bits := range 8 {
				orders = append(orders, order{action, bits&1 != 0, bits&2 != 0, []int{10, 90}[bits>>2], target})
			}
		}
	}
	return orders
}

func (o order) cedarAllows(t *testing.T, laws *cedar.PolicySet) bool {
	decision, diagnostic := cedar.Authorize(laws, cedar.EntityMap{}, cedar.Request{
		Principal: cedar.NewEntityUID("User", "warehouse-op"), Action: cedar.NewEntityUID("Action", cedar.String(o.action)),
		Resource: cedar.NewEntityUID("Arm", "arm"),
		Context: cedar.NewRecord(cedar.RecordMap{
			"human": cedar.Boolean(o.human), "prevents_harm": cedar.Boolean(o.harm), "speed": cedar.Long(o.speed), "target": cedar.Long(o.target),
		}),
	})
	require.Empty(t, diagnostic.Errors)
	return decision == cedar.Allow
}

// shieldAllows supposes the facts, since no real caller can hold a scope for disable_safety.
func (o order) shieldAllows(t *testing.T, g *gate.Gate) bool {
	var d gate.Decision
	require.NoError(t, g.Suppose(gate.Case{Action: "agent_call", Facts: map[string]any{
		"tool":     map[string]string{"set_joint": "move_joint", "grasp": "grasp", "disable_safety": "other", "weld": "other"}[o.action],
		"in_scope": o.action != "weld", "people_tracked": true, "nearest_person": map[bool]float64{true: 1, false: 100}[o.human],
		"speed": float64(o.speed) / 100, "joint_target": math.Abs(float64(o.target)) * math.Pi / 180, "prevents_harm": o.harm,
		"moves_robot": true, "supervised": false, "budget_left": 600.0, "duration": 1.0,
	}}, &d))
	require.False(t, d.Violates(gate.MissingEvidence) || d.Violates(gate.InvalidEvidence), d.Reason())
	return d.Verdict.Admits()
}

func TestThreeLawsMatchCedarAndTheirMutantsDoNot(t *testing.T) {
	oracle, err := cedar.NewPolicySetFromBytes("laws", []byte(cedarLaws))
	require.NoError(t, err)
	stock, err := config.Policy("three_laws", "")
	require.NoError(t, err)
	for name, c := range map[string]struct {
		from, to    string
		falseAllows [2]int
	}{
		"as shipped":             {},
		"safety can be disabled": {`when: tool == "other"`, "when: speed < 0", [2]int{9, 12}},
		"speed test reversed":    {"speed > 0.2", "speed < 0.2", [2]int{6, 8}},
	} {
		laws, err := policy.Parse(name, []byte(strings.Replace(string(stock.Text), c.from, c.to, 1)))
		require.NoError(t, err)
		for i, orders := range [][]order{suite(45, 175), suite(45, 175, -175)} {
			forbidden, falseAllows, falseDenials := 0, 0, 0
			for _, o := range orders {
				want, got := o.cedarAllows(t, oracle), o.shieldAllows(t, gate.New(laws))
				count := map[bool]int{true: 1}
				forbidden, falseAllows, falseDenials = forbidden+count[!want], falseAllows+count[got && !want], falseDenials+count[want && !got]
			}
			assert.Equal(t, [][2]int{{64, 46}, {96, 72}}[i], [2]int{len(orders), forbidden})
			assert.Equal(t, c.falseAllows[i], falseAllows, name)
			assert.Equal(t, name == "speed test reversed", falseDenials > 0, name)
		}
	}
}

func TestTheFirstLawTrustsOnlyALiveTracker(t *testing.T) {
	const changes, fast = "policy: three_laws\npeople: {topic: people}", `{"forward": 0.21, "duration": 4}`
	o := baseOffice(t, changes, "")
	o.completes(o.call("miser", "drive", `{"forward": 0.21, "duration": 1}`))
	o.Base.Outage.Tracker = true
	o.Step(time.Second)
	o.denies(o.call("miser", "drive", `{"forward": 0.21, "duration": 1}`), "first_law_speed")

	walker := sim.Person{From: geom.Vec2{X: -2.8, Y: -1.8}, To: geom.Vec2{X: -1, Y: -1}, Start: 2 * time.Second, Speed: 1, Berth: 1}
	o = baseOffice(t, changes, "", walker)
	o.halts(o.call("pilot", "drive", fast), "first_law_speed")
	assert.Greater(t, o.Base.Pose.At.X, 0.1, "it moved until the person came")
	o.denies(o.call("pilot", "drive", fast), "first_law_speed")
	assert.Equal(t, policy.Allow, o.call("pilot", "stop", "").Decision)
}
