package core_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/testfile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func TestStartsFrozenAndKeepsSayingSo(t *testing.T) {
	r := coldRig(t)
	r.ranges, r.noOdometry = nil, true
	r.run(time.Second, 0.2, 0)
	r.requireStopped("sensor_missing")
	assert.GreaterOrEqual(t, r.outputs, 20)
	r.core.Explain("odom", "it has no publisher")
	assert.Equal(t, "frozen: nothing has arrived on odom: it has no publisher", r.why())
}

func TestSilenceBecomesAStop(t *testing.T) {
	for name, c := range map[string]struct {
		silence func(*rig)
		after   time.Duration
		why     string
	}{
		"lidar":    {func(r *rig) { r.ranges = nil }, 460 * ms, "frozen: scan is 0.46 s old, limit 0.45 s"},
		"odometry": {func(r *rig) { r.noOdometry = true }, 320 * ms, "frozen: odom is 0.32 s old, limit 0.3 s"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c.silence(r)
			r.run(c.after-20*ms, 0.2, 0)
			require.Equal(t, 0.2, r.out.Linear.X)
			r.run(20 * ms)
			r.requireStopped("sensor_stale")
			assert.Equal(t, c.why, r.why())
		})
	}
	t.Run("planner", func(t *testing.T) {
		r := newRig(t)
		r.ask(0.2, 0)
		r.run(500 * ms)
		require.Equal(t, 0.2, r.out.Linear.X)
		r.run(20 * ms)
		r.requireStopped("command_timeout")
		assert.Equal(t, 0.2, r.ask(0.2, 0), "silence is no intervention, so there is no ramp")
	})
}

func TestNewScanDecidesTheStandingCommand(t *testing.T) {
	r := newRig(t)
	r.ask(0.2, 0)
	r.ranges = ahead(0.2, -inf)
	r.send("scan", r.scan())
	r.requireStopped("stopping_distance")
	r.run(3*time.Second, 0.2, 0)
	assert.Contains(t, r.why(), "stopped for 3 s")
	require.NotNil(t, r.core.Scene().Limit)
	assert.InDelta(t, 0.04, r.core.Scene().Limit.X, 0.02)
}

func TestOneFactorScalesAllAxes(t *testing.T) {
	r := newRig(t, "max_speed: 0.22", "max_speed: 0.1")
	r.ask(0.4, 0.8)
	assert.Equal(t, *twist(0.1, 0.2), r.out)
	assert.Equal(t, map[string]float64{"speed": 0.1}, r.decision.Packet().Constraints)
	r.ask(0.05, 5.68)
	assert.Equal(t, *twist(0.025, 2.84), r.out)
}

func TestOnlyCheckedAxesAreSent(t *testing.T) {
	sideways := &msgs.Twist{Linear: msgs.Vector3{X: 0.1, Y: 0.1, Z: 1}, Angular: msgs.Vector3{X: 1}}
	r := newRig(t)
	r.send("cmd_vel_in", sideways)
	assert.Equal(t, *twist(0.1, 0), r.out)
	r = newRig(t, "drive: differential", "drive: Holonomic")
	r.send("cmd_vel_in", sideways)
	assert.Equal(t, msgs.Twist{Linear: msgs.Vector3{X: 0.1, Y: 0.1}}, r.out)
}

func TestBadCommandStopsAndRecovers(t *testing.T) {
	for name, cdr := range map[string][]byte{
		"NaN":                    msgs.Append(nil, twist(math.NaN(), 0)),
		"infinite":               msgs.Append(nil, twist(0.1, inf)),
		"overflows":              msgs.Append(nil, twist(1e300, 0)),
		"overflows in the sweep": msgs.Append(nil, twist(0, 1e200)),
		"truncated":              msgs.Append(nil, twist(0.1, 0))[:20],
	} {
		r := newRig(t)
		r.ask(0.2, 0)
		r.deliver("cmd_vel_in", cdr)
		assert.Zero(t, r.out, name)
		assert.Equal(t, 0.2, r.settled(0.2, 0), name)
	}
}

func TestStampedCommandIsAgedByItsStamp(t *testing.T) {
	for ahead, want := range map[time.Duration]float64{0: 0.2, 100 * ms: 0.2, -400 * ms: 0.2, -1000 * time.Second: 0.2, 200 * ms: 0, -600 * ms: 0} {
		r := newRig(t, "type: Twist  ", "type: TwistStamped")
		r.send("cmd_vel_in", &msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.TimeOf(r.now.ROS + ahead)}, Twist: *twist(0.2, 0)})
		assert.Equal(t, want, r.out.Linear.X, ahead)
		r.run(520 * ms)
		assert.Zero(t, r.out, ahead)
	}
}

func TestRampsUpAfterAnIntervention(t *testing.T) {
	r := newRig(t)
	r.core.Hold(r.now, "bypass", "another node publishes cmd_vel")
	r.run(time.Second, 0.2, 0.4)
	r.requireStopped("bypass")
	r.core.Release(r.now, "bypass")
	for elapsed := 0.0; elapsed < 0.19; elapsed += 0.02 {
		assert.InDelta(t, 0.8*(elapsed+0.05), r.out.Linear.X, 1e-9)
		assert.InDelta(t, 2*r.out.Linear.X, r.out.Angular.Z, 1e-9)
		r.run(20*ms, 0.2, 0.4)
	}
	assert.Equal(t, 0.2, r.settled(0.2, 0.4))
}

func TestAccelerationLimitKeepsCurvature(t *testing.T) {
	r := newRig(t, "  margin:", "  acceleration: 0.2\n  turn_acceleration: 0.2\n  margin:")
	r.ask(0.2, 0.4)
	r.run(time.Second, 0.2, 0.4)
	assert.InDelta(t, 0.21, r.out.Angular.Z, 1e-9)
	assert.InDelta(t, 0.105, r.out.Linear.X, 1e-9)
	r.run(time.Second, 0.2, 0.4)
	assert.Equal(t, *twist(0.2, 0.4), r.out)
	assert.InDelta(t, -0.01, r.ask(-0.2, 0), 1e-9, "reversing starts from rest")
}

func TestRampedStops(t *testing.T) {
	moving := func() *rig {
		r := newRig(t, "", "stops: {silence: ramped, zero: ramped}", "  margin:", "  deceleration: 0.2\n  margin:")
		r.ask(0.2, 0.2)
		return r
	}
	r := moving()
	r.run(time.Second)
	assert.InDelta(t, 0.1, r.out.Linear.X, 1e-9)
	assert.InDelta(t, 0.1, r.out.Angular.Z, 1e-9)
	r.run(520 * ms)
	assert.Zero(t, r.out)

	r = moving()
	r.ask(0, 0)
	r.run(500*ms, 0, 0)
	assert.InDelta(t, 0.1, r.out.Linear.X, 1e-9)
	r.send("~/estop", &msgs.Bool{Data: true})
	assert.Zero(t, r.out, "a hazard does not wait for the ramp")
}

func TestEStopLatchesUntilReset(t *testing.T) {
	r := newRig(t)
	r.send("~/estop", &msgs.Bool{})
	require.Equal(t, 0.2, r.ask(0.2, 0))
	r.send("~/estop", &msgs.Bool{Data: true})
	r.requireStopped("emergency_stop")
	r.send("~/estop", &msgs.Bool{})
	r.settled(0.2, 0)
	r.requireStopped("emergency_stop")
	assert.True(t, r.latched)
	r.ask(0, 0)
	assert.Equal(t, policy.Allow, r.decision.Verdict, "a stop always passes")

	r.ask(0.2, 0)
	for _, service := range r.core.Ports().Services {
		service.Serve(r.now, nil, func(m msgs.Message) { assert.True(t, m.(*msgs.TriggerResponse).Success) })
	}
	r.run(100 * ms)
	assert.False(t, r.latched)
	assert.Zero(t, r.out, "what was asked during the e-stop is void")
	assert.Equal(t, 0.2, r.settled(0.2, 0))
}

func TestLateDecisionIsADenial(t *testing.T) {
	r := newRig(t)
	r.elapsed = 50 * ms
	require.Equal(t, 0.2, r.ask(0.2, 0))
	r.elapsed++
	r.ask(0.2, 0)
	r.requireStopped("decision_within_deadline")
}

func TestClocks(t *testing.T) {
	for name, jump := range map[string]time.Duration{"back": -time.Minute, "forward": time.Minute} {
		t.Run("jump "+name, func(t *testing.T) {
			r := newRig(t)
			r.ask(0.2, 0)
			r.now.ROS += jump
			r.core.Tick(r.now)
			assert.Zero(t, r.out)
			assert.Zero(t, r.ask(0.2, 0), "the evidence is from before the jump")
			assert.Equal(t, 0.2, r.settled(0.2, 0))
		})
	}
	t.Run("paused", func(t *testing.T) {
		r := newRig(t)
		r.now.Mono += 500 * ms
		require.Equal(t, 0.2, r.ask(0.2, 0))
		r.now.Mono += 20 * ms
		r.core.Tick(r.now)
		r.requireStopped("clock_paused")
		assert.Equal(t, 0.2, r.settled(0.2, 0))
	})
	t.Run("a tenth of real time, with a 10 Hz clock behind the stamps", func(t *testing.T) {
		r := newRig(t)
		for step := range 100 {
			exact := 1000*time.Second + time.Duration(step)*25*ms
			r.now.ROS, r.now.Mono = exact, r.now.Mono+250*ms
			odometry, scan := r.odometry(), r.scan()
			r.now.ROS = exact.Truncate(100 * ms)
			if r.send("odom", odometry); step%8 == 3 {
				r.send("scan", scan)
			}
			require.Equal(t, 0.2, r.ask(0.2, 0), r.why())
		}
	})
}

const twoInputs = `    timeout: 0.5
    priority: 10
  - {name: joystick, topic: joy_vel, priority: 100, timeout: 2, max_speed: 0.1}
locks:
  - {name: pause, topic: pause, priority: 50}
`

func TestInputsAndLocks(t *testing.T) {
	r := newRig(t, "    timeout: 0.5\n", twoInputs)
	r.send("joy_vel", twist(-0.2, 0))
	r.run(2*time.Second, 0, 0)
	assert.Equal(t, -0.1, r.out.Linear.X, "one message holds for its timeout, and a zero obeys priority")
	assert.Equal(t, "joystick", r.principal)
	assert.Equal(t, 0.2, r.settled(0.2, 0))

	r.send("pause", &msgs.Bool{Data: true})
	r.requireStopped("input_locked")
	r.send("joy_vel", twist(0.1, 0))
	assert.Equal(t, 0.1, r.settled(0.2, 0), "the joystick is above the lock")
	r.ranges = ahead(0.2, -inf)
	r.settled(0.2, 0)
	r.requireStopped("stopping_distance")
}

func TestSilentLockCountsAsRaised(t *testing.T) {
	r := newRig(t, "", "locks: [{name: door, topic: door, timeout: 1}]")
	r.ask(0.2, 0)
	r.requireStopped("input_locked")
	r.send("door", &msgs.Bool{})
	assert.Equal(t, 0.2, r.settled(0.2, 0))
	r.settled(0.2, 0)
	assert.Contains(t, r.why(), "lock door is silent")
}

func TestIncompleteProfileHoldsTheBase(t *testing.T) {
	r := coldRig(t, "braking: 0.8", "braking:", "  footprint:", "  # footprint:")
	r.ranges = nil
	r.settled(0.2, 0)
	r.requireStopped("profile_incomplete")
	assert.Contains(t, r.why(), "base.footprint, base.braking")
	assert.NotNil(t, r.core.Markers(r.now))
}

func TestFactFromATopicAndReload(t *testing.T) {
	write := func(limit, topic string) string {
		return testfile.Write(t, "policy.yaml", `
include: [drive]
facts:
  door: {type: enum, values: [shut, open], topic: `+topic+`, message: std_msgs/msg/String, field: data, max_age: 2}
rules:
  - {name: door, on: [drive], when: door == "open", then: allow_with_constraints, cap: {speed: `+limit+`}, because: The door is open}
`)
	}
	reload := func(r *rig, path string) error {
		rules, err := policy.Load(path)
		require.NoError(t, err)
		return r.core.Reload(r.now, rules)
	}
	r := newRig(t, "policy: drive", "policy: "+write("0.1", "door"))
	r.ask(0.2, 0)
	r.requireStopped("missing_evidence")
	r.send("door", &msgs.String{Data: "shut"})
	assert.Equal(t, 0.2, r.settled(0.2, 0))
	r.send("door", &msgs.String{Data: "open"})
	assert.Equal(t, 0.1, r.out.Linear.X)
	require.NoError(t, reload(r, write("0.05", "door")))
	assert.Equal(t, 0.05, r.out.Linear.X)
	require.ErrorContains(t, reload(r, write("0.1", "gate")), "restart")
	r.run(2100*ms, 0.2, 0)
	assert.Zero(t, r.out, "the reading is stale")
}
