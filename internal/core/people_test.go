package core_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/msgs"
)

type detection struct {
	class       string
	score, x, y float64
}

func withPeople(t *testing.T, people *[]detection, edits ...string) *rig {
	r := newRig(t, append(edits, "", "people: {topic: people, ignore: [pallet]}", "max_speed: 0.22", "max_speed: 1")...)
	r.each = func() {
		m := &msgs.Detection3DArray{Header: r.header("odom")}
		for _, p := range *people {
			m.Detections = append(m.Detections, msgs.Detection3D{
				Bbox:    msgs.BoundingBox3D{Center: msgs.Pose{Position: msgs.Point{X: p.x, Y: p.y}}},
				Results: []msgs.ObjectHypothesisWithPose{{Hypothesis: msgs.ObjectHypothesis{ClassID: p.class, Score: p.score}}},
			})
		}
		r.send("people", m)
	}
	return r
}

func speedAmong(t *testing.T, people ...detection) float64 {
	r := withPeople(t, &people)
	r.sense()
	return r.ask(1, 0)
}

func TestSeparationFollowsTheFullFormula(t *testing.T) {
	for _, x := range []float64{1, 1.5, 2.5} {
		v := speedAmong(t, detection{"person", 0.9, x, 0})
		const walking, reaction, braking, intrusion, uncertainty = 1.6, 0.1 + 0.07 + 0.02, 0.8, 0.2, 0.1
		protective := walking*(reaction+v/braking) + v*reaction + v*v/(2*braking) + intrusion + uncertainty
		assert.InDelta(t, x-0.25-0.038, protective, 1e-9)
	}
	assert.Zero(t, speedAmong(t, detection{"person", 0.9, 0.85, 0}))
	assert.Equal(t, 1.0, speedAmong(t, detection{"person", 0.9, 4, 0}))
	assert.Equal(t, 1.0, speedAmong(t))
}

func TestWiderMargins(t *testing.T) {
	adult := speedAmong(t, detection{"Person", 0.9, 1.8, 0})
	unknown := speedAmong(t, detection{"forklift", 0.9, 1.8, 0})
	assert.Less(t, unknown, adult)
	assert.Less(t, speedAmong(t, detection{"child", 0.3, 1.8, 0}), unknown)
	assert.Equal(t, unknown, speedAmong(t, detection{"person", 0.3, 1.8, 0}))
	assert.Equal(t, unknown, speedAmong(t, detection{"pallet", math.NaN(), 1.8, 0}))
	assert.Equal(t, 1.0, speedAmong(t, detection{"pallet", 0.9, 1.8, 0}))
	assert.Less(t, speedAmong(t, detection{"person", 0.9, 1.8, 0}, detection{"person", 0.9, 2, 0.5}), adult)
	assert.Zero(t, speedAmong(t, detection{"person", 0.9, math.NaN(), 0}))
}

func TestWallsKeepPlainBrakingDistance(t *testing.T) {
	r := withPeople(t, &[]detection{})
	r.ranges = wall(0.85)
	r.run(2*time.Second, 0.8, 0)
	assert.Equal(t, 0.8, r.out.Linear.X)
}

func TestMovingAwayFromAPersonStaysAllowed(t *testing.T) {
	r := withPeople(t, &[]detection{{"person", 0.9, 0.5, 0}})
	for _, command := range [][2]float64{{0.2, 0}, {0, 1}, {-0.03, 2.8}} {
		r.settled(command[0], command[1])
		r.requireStopped("separation_distance")
	}
	assert.Equal(t, -0.25, r.settled(-1, 0))
}

func TestSilentTrackerIsNotAnEmptyRoom(t *testing.T) {
	r := newRig(t, "", "people: {type: poses, topic: people}")
	r.settled(0.2, 0)
	r.requireStopped("sensor_missing")
	r.each = func() { r.send("people", &msgs.PoseArray{Header: r.header("")}) }
	require.Equal(t, 0.2, r.settled(0.2, 0))
	r.each = nil
	r.settled(0.2, 0)
	r.requireStopped("sensor_stale")
	r.send("people", &msgs.PoseArray{Header: r.header("base_scan"), Poses: []msgs.Pose{{Position: msgs.Point{Y: 1}}}})
	r.requireStopped("separation_distance")
}

func TestMovingReturnsArePeople(t *testing.T) {
	r := newRig(t, "", "people: {type: moving_returns}")
	r.ranges = ahead(0.1, 2)
	require.Equal(t, 0.2, r.settled(0.2, 0))
	r.run(time.Second)
	for distance := 2.0; distance > 1; distance -= 0.1 {
		r.ranges = ahead(0.1, distance)
		r.run(100*ms, 0.2, 0)
	}
	r.requireStopped("separation_distance")
	r.run(2*time.Second, 0.2, 0)
	assert.Equal(t, 0.2, r.out.Linear.X, "what stands still is an obstacle")
}

func TestMovingReturnsInAHallOfZeros(t *testing.T) {
	r := newRig(t, "", "people: {type: moving_returns}")
	r.ranges = ahead(1.3, 0)
	r.run(time.Second)
	require.Equal(t, 0.1, r.settled(0.1, 0))
	r.ranges = func(angle float64) float64 { return max(ahead(1.3, 0)(angle), 3-ahead(0.1, 2.2)(angle)) }
	r.run(100*ms, 0.1, 0)
	r.requireStopped("separation_distance")
}

func TestTheCounterexampleBelongsToTheLimitThatBinds(t *testing.T) {
	r := withPeople(t, &[]detection{{"person", 0.9, 0, 2.5}})
	r.sense()
	r.ask(1, 0)
	require.Equal(t, []string{"separation_distance"}, r.decision.Packet().Violations)
	assert.Equal(t, "person", r.decision.Packet().Counterexample.Object)
	r.ranges = wall(0.3)
	r.sense()
	require.Equal(t, []string{"stopping_distance"}, r.decision.Packet().Violations)
	assert.Empty(t, r.decision.Packet().Counterexample.Object)
	assert.InDelta(t, 0.3+lidarX, r.decision.Packet().Counterexample.Point[0], 0.01)
}
