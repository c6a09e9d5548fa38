package arm_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/deadman"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

// before runs an event just before the shield's nth message from now, counted from zero.
func (r *rig) before(n int, event func()) {
	r.OnSend = func() {
		if n--; n < 0 {
			r.OnSend = nil
			event()
		}
	}
}

func (r *rig) kill() { r.Killed, r.Hung = true, true }

func (r *rig) see(people ...msgs.Detection3D) {
	r.People = people
	r.Send("people", &msgs.Detection3DArray{Header: r.Header(), Detections: people})
}

// turn is a change of the arm's course: what leads up to it, and then what sets it off.
type turn struct{ leadUp, change func(*rig) }

func turns() map[string]turn {
	underWay := func(r *rig) { r.bend(); r.Run(seconds(1.506)) }
	stream := func(r *rig, velocity float64) {
		stockServo.send(r, msgs.JointTrajectoryPoint{Positions: pose(pan, r.Position[pan]), Velocities: []float64{velocity, 0, 0, 0, 0, 0}})
	}
	streaming := func(r *rig) {
		for range 10 {
			stream(r, 0.8)
			r.Run(seconds(0.034))
		}
	}
	return map[string]turn{
		"a start":       {func(*rig) {}, func(r *rig) { r.move(pose(pan, 1), 2) }},
		"an e-stop":     {underWay, func(r *rig) { r.Send("~/estop", &msgs.Bool{Data: true}) }},
		"a pause":       {underWay, func(r *rig) { r.see(armsim.Person(0, 0.8)) }},
		"a lower speed": {underWay, func(r *rig) { r.see(armsim.Person(0, 2)) }},
		"a takeover":    {underWay, func(r *rig) { r.onStep = nil; r.Follow(r.onward(pose(pan, -0.5), 2)) }},
		"a resume": {func(r *rig) {
			underWay(r)
			r.see(armsim.Person(0, 0.8))
			r.Run(seconds(0.5))
			r.see()
			r.Run(seconds(0.498))
		}, func(r *rig) { r.Run(seconds(0.02)) }},
		"a stream's point":    {streaming, func(r *rig) { stream(r, 1.5) }},
		"a stream's reversal": {streaming, func(r *rig) { stream(r, -1) }},
	}
}

func TestAKillBetweenAnyTwoMessagesStopsTheArmWithinItsLimits(t *testing.T) {
	for _, c := range []struct {
		timeout profile.Seconds
		delay   float64
	}{{0.07, 0.048}, {0.3, 0.002}} {
		for name, turn := range turns() {
			for sent := range 5 {
				t.Run(fmt.Sprintf("%s, %d messages in, timeout %v", name, sent, c.timeout), func(t *testing.T) {
					r := start(t)
					if c.timeout != r.profile.DeadMan.Timeout {
						r = start(t, timingOut(c.timeout))
					}
					r.Delay = seconds(c.delay)
					turn.leadUp(r)
					r.before(sent, r.kill)
					turn.change(r)
					require.True(t, r.RunUntil(seconds(0.1), func() bool { return r.Killed }))
					r.Run(seconds(float64(c.timeout) + 0.05 + 0.35)) // its timeout, the latency and the longest brake
					stopped := r.Position[pan]
					r.Run(seconds(0.6))
					assert.InDelta(t, stopped, r.Position[pan], 1e-9)
					r.smooth()
				})
			}
		}
	}
}

func TestAKillAmongRandomMovesStopsTheArmWithinItsLimits(t *testing.T) {
	for seed := range uint64(30) {
		r, random := start(t), rand.New(rand.NewPCG(seed, 3))
		r.Delay = armsim.Step * time.Duration(random.IntN(25))
		r.before(20+random.IntN(60), r.kill)
		for pause := []float64{0.3, 0.05, 0.01}[seed%3]; !r.Killed; r.Run(seconds(pause * random.Float64())) {
			if move := r.anyMove(random, 2+random.IntN(2)); random.IntN(2) == 0 {
				r.Send("shielded_arm/joint_trajectory", &move.Trajectory)
			} else if goal := r.Follow(move); random.IntN(3) == 0 {
				goal.Cancel()
			}
		}
		r.Run(seconds(1.5))
		assert.True(t, r.still(), seed)
		assert.LessOrEqual(t, r.topAcceleration, 1.02, seed)
	}
}

func TestAKillDuringAFreezeLeavesAStalledArmWhereItIs(t *testing.T) {
	for sent := 1; sent < 4; sent++ {
		r := start(t)
		r.swing()
		r.Run(seconds(1.5))
		r.Stalled = true
		r.Run(seconds(0.1))
		r.OnJoints = func(state *msgs.JointState) { // so that the next tick finds it off its path
			if r.Time%machine.TickPeriod == 0 && r.OnSend == nil {
				state.Position[pan] -= 0.1
				r.before(sent, r.kill)
			}
		}
		r.Run(seconds(1))
		require.True(t, r.Killed)
		assert.InDelta(t, r.Position[pan]-0.1, r.Controller.Position[pan], 1e-9, sent)
	}
}

// sleep suspends the shield in the middle of an event.
func (r *rig) sleep(span float64) {
	r.Hung = true
	r.Run(seconds(span))
	r.Hung = false
}

// The dead man cannot tell a shield that is slow from a dead one, so its stop may arrive after the command.
func TestAShieldThatIsOnlySlowBetweenTwoMessagesCarriesOn(t *testing.T) {
	for name, turn := range turns() {
		end := func(sent int, asleep float64) float64 {
			r := start(t)
			turn.leadUp(r)
			until := r.Time + seconds(1)
			r.before(sent, func() { r.sleep(asleep) })
			turn.change(r)
			r.Run(until - r.Time)
			r.smooth()
			return r.Position[pan]
		}
		undisturbed := end(0, 0)
		for sent := 1; sent < 3; sent++ {
			assert.InDelta(t, undisturbed, end(sent, 0.016), 1e-5, "%s, %d messages in", name, sent)
		}
	}
}

func TestACommandThatTheDeadManHasOvertakenIsNotSent(t *testing.T) {
	r := start(t)
	goal := r.bend()
	r.Run(seconds(1.506))
	r.OnAnnounced = func() {
		r.OnAnnounced = nil
		r.sleep(0.3)
		r.Busy = seconds(0.3)
	}
	r.see(armsim.Person(0, 2))
	r.Busy = 0
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "dead man")
	r.smooth()
}

func TestAnOverrideThatIsReportedLateEndsTheGoal(t *testing.T) {
	for late, status := range map[float64]int8{0.02: msgs.GoalSucceeded, 0.1: msgs.GoalAborted} {
		r := start(t)
		r.Silent[deadman.ConfirmationTopic] = true
		r.before(2, func() { r.sleep(0.01) })
		goal := r.move(pose(pan, 1), 2)
		r.Run(seconds(late))
		r.Silent[deadman.ConfirmationTopic] = false
		assert.Equal(t, status, goal.Wait(), late)
		r.smooth()
	}
}
