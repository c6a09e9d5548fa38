package core_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/core"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

const (
	ms     = time.Millisecond
	lidarX = -0.032 // m, on a burger
)

var inf = math.Inf(1)

// rig plays a burger's sensors into a core. The base stands still unless a test moves it.
type rig struct {
	testing.TB
	core   *core.Core
	inputs map[string]machine.Input
	now    machine.Now

	x, y, yaw  float64
	measured   msgs.Twist
	beams      int
	ranges     func(angle float64) float64 // nil silences the lidar
	noOdometry bool
	each       func() // runs every 100 ms, for other sensors

	out       msgs.Twist
	outputs   int
	limits    []msgs.SpeedLimit
	lastLimit msgs.SpeedLimit // with its header
	decision  *gate.Decision
	principal string
	latched   bool
	elapsed   time.Duration
}

// burger is the stock profile with pairs of old and new text replaced, and more text added by an empty old one.
func burger(tb testing.TB, edits ...string) config.File {
	file, err := config.Profile("turtlebot3_burger")
	require.NoError(tb, err)
	text := string(file.Text)
	for i := 0; i < len(edits); i += 2 {
		if edits[i] == "" {
			text += edits[i+1] + "\n"
			continue
		}
		require.Contains(tb, text, edits[i])
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	file.Text = []byte(text)
	return file
}

// coldRig has heard nothing yet.
func coldRig(tb testing.TB, edits ...string) *rig {
	p, err := profile.Parse(burger(tb, edits...))
	require.NoError(tb, err)
	rules, err := policy.Load(p.PolicyName())
	require.NoError(tb, err)
	r := &rig{TB: tb, inputs: map[string]machine.Input{}, now: machine.Now{ROS: 1000 * time.Second}, beams: 360, ranges: all(3)}
	r.core, err = core.New(p, rules, r)
	require.NoError(tb, err)
	for _, in := range r.core.Ports().Inputs {
		r.inputs[in.Topic] = in
	}
	return r
}

func newRig(tb testing.TB, edits ...string) *rig {
	r := coldRig(tb, edits...)
	r.mount("base_footprint", "base_scan", msgs.Vector3{X: lidarX, Z: 0.18}, msgs.Quaternion{W: 1})
	r.sense()
	return r
}

func (r *rig) Publish(_ string, m msgs.Message) {
	switch m := m.(type) {
	case *msgs.Twist:
		r.out, r.outputs = *m, r.outputs+1
	case *msgs.TwistStamped:
		r.out, r.outputs = m.Twist, r.outputs+1
	case *msgs.SpeedLimit:
		r.limits = append(r.limits, msgs.SpeedLimit{Percentage: m.Percentage, SpeedLimit: m.SpeedLimit})
		r.lastLimit = *m
	}
}
func (r *rig) Call(string, msgs.Message, func(machine.Now, []byte)) {}
func (r *rig) Record(record *machine.Record) {
	r.decision, r.principal = record.Decision, record.Principal
}
func (r *rig) Latch(stopped bool)         { r.latched = stopped }
func (*rig) Announce(machine.Now, string) {}

func (r *rig) Elapsed(machine.Now) time.Duration { return r.elapsed }

func (r *rig) deliver(topic string, cdr []byte) {
	in, found := r.inputs[topic]
	require.True(r, found, topic)
	in.Deliver(r.now, cdr)
}

func (r *rig) send(topic string, m msgs.Message) { r.deliver(topic, msgs.Append(nil, m)) }

func (r *rig) header(frame string) msgs.Header {
	return msgs.Header{Stamp: msgs.TimeOf(r.now.ROS), FrameID: frame}
}

func (r *rig) mount(parent, child string, at msgs.Vector3, turn msgs.Quaternion) {
	r.send("/tf_static", &msgs.TFMessage{Transforms: []msgs.TransformStamped{
		{Header: r.header(parent), ChildFrameID: child, Transform: msgs.Transform{Translation: at, Rotation: turn}},
	}})
}

func (r *rig) odometry() *msgs.Odometry {
	m := &msgs.Odometry{Header: r.header("odom"), ChildFrameID: "base_footprint"}
	m.Pose.Pose = msgs.Pose{Position: msgs.Point{X: r.x, Y: r.y}, Orientation: msgs.Yaw(r.yaw)}
	m.Twist.Twist = r.measured
	return m
}

func (r *rig) scan() *msgs.LaserScan {
	step := 2 * math.Pi / float64(r.beams)
	m := &msgs.LaserScan{Header: r.header("base_scan"), AngleIncrement: float32(step), RangeMin: 0.12, RangeMax: 3.5}
	for i := range r.beams {
		m.Ranges = append(m.Ranges, float32(r.ranges(math.Remainder(float64(i)*step, 2*math.Pi))))
	}
	return m
}

// sense sends one message from every live sensor.
func (r *rig) sense() {
	if !r.noOdometry {
		r.send("odom", r.odometry())
	}
	if r.ranges != nil {
		r.send("scan", r.scan())
	}
	if r.each != nil {
		r.each()
	}
}

// run passes time, with the sensors at 10 Hz. If a command is given it is repeated at that rate too.
func (r *rig) run(d time.Duration, command ...float64) {
	for end := r.now.Mono + d; r.now.Mono < end; {
		r.now.ROS += machine.TickPeriod
		r.now.Mono += machine.TickPeriod
		if r.now.Mono%(100*ms) == 0 {
			if r.sense(); len(command) > 0 {
				r.ask(command[0], command[1])
			}
		}
		r.core.Tick(r.now)
	}
}

func twist(speed, turn float64) *msgs.Twist {
	return &msgs.Twist{Linear: msgs.Vector3{X: speed}, Angular: msgs.Vector3{Z: turn}}
}

// ask proposes a command and returns the speed sent on.
func (r *rig) ask(speed, turn float64) float64 {
	r.send("cmd_vel_in", twist(speed, turn))
	return r.out.Linear.X
}

// settled is the speed sent on once a command has stood long enough for any ramp.
func (r *rig) settled(speed, turn float64) float64 {
	r.run(600*ms, speed, turn)
	return r.out.Linear.X
}

func (r *rig) why() string { return r.core.Statuses(r.now)[0].Message }

func (r *rig) requireStopped(rule string) {
	r.Helper()
	require.Zero(r, r.out, r.why())
	require.True(r, r.decision.Violates(rule), "%s, not %s", rule, r.decision.Reason())
}

func all(reading float64) func(float64) float64 { return func(float64) float64 { return reading } }

// ahead gives a reading within half an angle of straight ahead, in a room of 3 m.
func ahead(half, reading float64) func(float64) float64 {
	return func(angle float64) float64 {
		if math.Abs(angle) <= half {
			return reading
		}
		return 3
	}
}

// wall is a wall across the x axis at a distance from the lidar.
func wall(distance float64) func(float64) float64 {
	return func(angle float64) float64 {
		if r := distance / math.Cos(angle); r > 0 && r < 3 {
			return r
		}
		return 3
	}
}
