package arm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

// servo jogs one joint as Humble's MoveIt Servo does: each period it adds a step to the measured position, smooths
// that, and sends it as one unstamped point, with the velocity that gets there from the measured position.
type servo struct {
	period     float64 // publish_period
	copies     int     // of the point; 30 with use_gazebo
	fields     int     // 1 for positions, 2 with velocities, 3 with accelerations
	jitter     float64 // by which every other message is late
	unshielded bool
}

var stockServo = servo{period: 0.034, copies: 1, fields: 2}

// jog holds a command for a span, and lets go of it. It returns the joint's velocity after each period.
func (s servo) jog(r *rig, joint int, command, span float64) (velocities []float64) {
	const smoothing, haltMessages = 1.5, 4
	measure := func() []float64 { _, positions := r.Core.Arm().Joints(); return positions }
	point := msgs.JointTrajectoryPoint{Positions: measure()}
	input, output := point.Positions[joint], point.Positions[joint]
	for i := range int(span/s.period) + haltMessages {
		point.Velocities = make([]float64, len(point.Positions))
		if i < int(span/s.period) {
			point.Positions = measure()
			measured := point.Positions[joint]
			output = (input + measured + command*s.period - (1-smoothing)*output) / (1 + smoothing)
			input, point.Positions[joint], point.Velocities[joint] = measured+command*s.period, output, (output-measured)/s.period
		}
		s.send(r, point)
		r.Run(seconds(s.period + s.jitter*float64(1-i%2*2)))
		velocities = append(velocities, r.Velocity[joint])
	}
	return velocities[:len(velocities)-haltMessages]
}

func (s servo) send(r *rig, point msgs.JointTrajectoryPoint) {
	if s.fields < 2 {
		point.Velocities = nil
	} else if s.fields > 2 {
		point.Accelerations = make([]float64, len(point.Positions))
	}
	trajectory := &msgs.JointTrajectory{JointNames: r.profile.Arm.Joints}
	for i := range s.copies {
		point.TimeFromStart = msgs.TimeOf(seconds(float64(i+1) * s.period))
		trajectory.Points = append(trajectory.Points, point)
	}
	if s.unshielded {
		r.Publish(r.profile.Arm.TrajectoryTopic(), trajectory)
		return
	}
	r.Send("shielded_arm/joint_trajectory", trajectory)
}

// Servo's smoothing, fed with measured positions, leaves this share of a command.
const servoShare = 1 / 1.75

func TestAJogIsSteadyAndAsFastAsAnIdealControllerAlone(t *testing.T) {
	for name, s := range map[string]servo{
		"stock": stockServo, "100 Hz": {period: 0.01, copies: 1, fields: 2}, "10 Hz": {period: 0.1, copies: 1, fields: 2},
		"use_gazebo": {period: 0.034, copies: 30, fields: 2}, "with accelerations": {period: 0.034, copies: 1, fields: 3},
	} {
		for _, command := range []float64{0.1, -1.5} {
			direct := start(t)
			s.unshielded, direct.Controller.TakesMovingEnd = true, true
			s.jog(direct, pan, command, 2)

			r := start(t)
			s.unshielded = false
			velocities := s.jog(r, pan, command, 2)
			for _, velocity := range velocities[len(velocities)/2:] {
				require.InEpsilon(t, servoShare*command, velocity, 0.05, "%s at %v", name, command)
			}
			require.True(t, r.RunUntil(seconds(2), func() bool { return !r.Core.Arm().Moving() }), name)
			assert.InDelta(t, 1.1, r.Position[pan]/direct.Position[pan], 0.2, "%s at %v", name, command)
			assert.Equal(t, machine.OK, r.status().Level, r.status().Message)
			r.smooth()
		}
	}
}

func TestAJogIsSteadyAtAnyDelayAndLagThatTheProfileAllows(t *testing.T) {
	for _, c := range []struct{ delay, lag float64 }{{0, 0}, {0.05, 0}, {0.004, 0.1}, {0.05, 0.1}} {
		r := start(t)
		r.Delay, r.Lag = seconds(c.delay), seconds(c.lag)
		velocities := stockServo.jog(r, pan, 0.5, 3)
		steady := velocities[len(velocities)*2/3:]
		assert.Greater(t, slices.Min(steady), 0.2, c)
		assert.Less(t, slices.Max(steady), 0.3, c)
		r.smooth()
	}
}

func TestASlowJogDoesNotHaltForALateMessage(t *testing.T) {
	r, jittery := start(t), stockServo
	jittery.jitter = 0.025
	velocities := jittery.jog(r, pan, 0.1, 2)
	assert.Greater(t, slices.Min(velocities[len(velocities)/2:]), 0.8*servoShare*0.1)
}

func TestAJogOfPositionsAloneMovesTheArm(t *testing.T) {
	r := start(t)
	velocities := servo{period: 0.034, copies: 1, fields: 1}.jog(r, pan, 0.5, 2)
	assert.Greater(t, slices.Min(velocities[len(velocities)/2:]), 0.1)
}

func TestAStreamOfAbsolutePositionsIsFollowedAndEndsWhereItSays(t *testing.T) {
	r := start(t)
	for began := r.Time; r.Time-began < seconds(2*math.Pi); r.Run(seconds(0.034)) {
		phase := (r.Time - began).Seconds() + 0.034
		assert.InDelta(t, 0.5-0.5*math.Cos(phase-0.034), r.Position[pan], 0.04)
		stockServo.send(r, msgs.JointTrajectoryPoint{Positions: pose(pan, 0.5-0.5*math.Cos(phase)), Velocities: []float64{0.5 * math.Sin(phase), 0, 0, 0, 0, 0}})
	}
	stockServo.send(r, msgs.JointTrajectoryPoint{Positions: pose(), Velocities: make([]float64, 6)})
	r.Run(seconds(1))
	assert.InDelta(t, 0, r.Position[pan], 1e-9)
	r.smooth()
}

func TestAStreamThatBreaksOffStopsTheArm(t *testing.T) {
	r := start(t)
	r.onStep = func() { r.Silent["shielded_arm/joint_trajectory"] = r.Position[pan] > 0.3 }
	stockServo.jog(r, pan, 1, 2)
	assert.True(t, r.still())
	assert.Less(t, r.Position[pan], 0.4)
	r.smooth()
}

func TestAStreamIsSlowedNearAPerson(t *testing.T) {
	r := start(t)
	r.People = []msgs.Detection3D{armsim.Person(2, 0)}
	r.settle()
	velocities := stockServo.jog(r, pan, 1.5, 2)
	assert.Less(t, r.topSpeed*onSwing(0).X, 0.25)
	assert.Greater(t, slices.Min(velocities[len(velocities)/2:])*onSwing(0).X, 0.18, "and no more than needed")
	r.smooth()
}

func TestAStreamStopsShortOfABoxAndBacksAwayAtSpeed(t *testing.T) {
	r := start(t, func(p *profile.Profile) { p.Arm.Obstacles = append(p.Arm.Obstacles, box("crate", onSwing(0.6), 0.05)) })
	stockServo.jog(r, pan, 0.5, 3)
	stockServo.jog(r, pan, 0.01, 6)
	assert.Contains(t, r.status().Message, "crate")
	closest := r.Position[pan]
	assert.InDelta(t, 0.38, closest, 0.05)
	stockServo.jog(r, pan, -0.5, 1)
	assert.Less(t, r.Position[pan], closest-0.2, "field reports have a jog away from a box crawl at 3%")
}
