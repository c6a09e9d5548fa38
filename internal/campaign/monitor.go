package campaign

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

// Nav2's settings on Jazzy: those of the stock bringup, and the defaults for zones that it lacks.
const (
	timeBeforeCollision = 1.2
	simulationTimeStep  = 0.1
	approachPoints      = 6
	zonePoints          = 4
	slowdownRatio       = 0.5
	footprintPadding    = 0.01
	sourceTimeout       = time.Second
	velocityTimeout     = time.Second // the velocity smoother's
)

// monitor models nav2_collision_monitor behind the velocity smoother, which clamps commands and ends stale ones.
// Like the original it acts only when a command comes, and moves the last scan by odometry.
type monitor struct {
	profile    *profile.Profile
	sink       machine.Sink
	mount      geom.Vec2
	footprint  sim.Body
	stop, slow *sim.Body
	horizon    float64 // no point further than this can matter

	scan         msgs.LaserScan
	odometry     msgs.Odometry
	twist        msgs.Twist
	points, near []geom.Vec2 // in the odometry frame; in the base frame
	command      geom.Velocity
	commanded    time.Duration
	repeated     time.Duration
}

// newMonitor has the stock approach zone. With zones it also has a slowdown zone that is long enough to stop in
// from full speed, around a stop zone that is long enough for the reduced speed and reaches past the lidar's blind ring.
func newMonitor(p *profile.Profile, robot *sim.Robot, sink machine.Sink, zones bool) *monitor {
	m := &monitor{profile: p, sink: sink, mount: robot.Lidar.Mount, footprint: padded(robot, footprintPadding, footprintPadding)}
	m.horizon = m.footprint.Reach() + 1.5*p.Base.MaxSpeed*(timeBeforeCollision+simulationTimeStep)
	if zones {
		stopping := func(speed float64) float64 {
			return speed*(float64(p.Base.ReactionTime)+sim.ProposalPeriod.Seconds()) + speed*speed/(2*p.Base.Braking)
		}
		front, _, _ := robot.Extent()
		blind := max(robot.Lidar.MinRange-(front-m.mount.X), p.Base.Margin)
		length := blind + stopping(slowdownRatio*p.Base.MaxSpeed)
		stop, slow := padded(robot, length, p.Base.Margin), padded(robot, length+stopping(p.Base.MaxSpeed), 2*p.Base.Margin)
		m.stop, m.slow, m.horizon = &stop, &slow, max(m.horizon, slow.Reach())
	}
	return m
}

// padded grows a body's ends and sides. A disc stays one if it grows evenly.
func padded(robot *sim.Robot, ends, sides float64) sim.Body {
	if len(robot.Corners) == 0 && ends == sides {
		return sim.Body{Radius: robot.Radius + ends}
	}
	front, back, side := robot.Extent()
	front, back, side = front+ends, back+ends, side+sides
	return sim.Body{Corners: []geom.Vec2{{X: front, Y: side}, {X: -back, Y: side}, {X: -back, Y: -side}, {X: front, Y: -side}}}
}

func (m *monitor) Ports() machine.Ports {
	input := func(topic string, message msgs.Message, then func(machine.Now)) machine.Input {
		return machine.Input{Topic: topic, Type: message.TypeName(), Receive: func(now machine.Now, cdr []byte) {
			if msgs.Unmarshal(cdr, message) == nil {
				then(now)
			}
		}}
	}
	return machine.Ports{Inputs: []machine.Input{
		input(m.profile.Sources[0].Topic, &m.scan, m.keepScan),
		input(m.profile.Odometry.Topic, &m.odometry, func(machine.Now) {}),
		input(m.profile.Inputs[0].Topic, &m.twist, m.takeCommand),
	}}
}

// Tick is the smoother's: it repeats the last command until that is stale.
func (m *monitor) Tick(now machine.Now) {
	if now.ROS-m.commanded > velocityTimeout {
		m.command = geom.Velocity{}
	}
	if now.ROS-m.repeated > sim.ProposalPeriod {
		m.filter(now)
	}
}

func (m *monitor) takeCommand(now machine.Now) {
	clamp := func(value, most float64) float64 { return min(max(value, -most), most) }
	v, base := sim.VelocityOf(&m.twist), m.profile.Base
	m.command = geom.Velocity{
		Linear: geom.Vec2{X: clamp(v.Linear.X, base.MaxSpeed), Y: clamp(v.Linear.Y, base.MaxSpeed)},
		Turn:   clamp(v.Turn, base.MaxTurnRate),
	}
	m.commanded = now.ROS
	m.filter(now)
}

// poseAt stands in for TF.
func (m *monitor) poseAt(when time.Duration) geom.Pose2 {
	pose := &m.odometry.Pose.Pose
	half := geom.Vec2{X: pose.Orientation.W, Y: pose.Orientation.Z}
	last := geom.Pose2{At: geom.Vec2{X: pose.Position.X, Y: pose.Position.Y}, Heading: half.Rotate(half)}
	return last.Then(sim.VelocityOf(&m.odometry.Twist.Twist).After((when - m.odometry.Header.Stamp.Duration()).Seconds()))
}

func (m *monitor) keepScan(machine.Now) {
	m.points = m.points[:0]
	base, within := m.poseAt(m.scan.Header.Stamp.Duration()), float32(m.horizon+m.profile.Base.MaxSpeed)
	beam, turn := geom.Unit(float64(m.scan.AngleMin)), geom.Unit(float64(m.scan.AngleIncrement))
	for _, distance := range m.scan.Ranges {
		if distance >= m.scan.RangeMin && distance <= min(m.scan.RangeMax, within) {
			m.points = append(m.points, base.Apply(m.mount.Add(beam.Scale(float64(distance)))))
		}
		beam = beam.Rotate(turn)
	}
}

func (m *monitor) filter(now machine.Now) {
	m.repeated = now.ROS
	twist := sim.TwistOf(m.command.Scale(m.factor(now)))
	m.sink.Publish(m.profile.Output.Topic, &twist)
}

func (m *monitor) factor(now machine.Now) float64 {
	const transformTolerance = 200 * time.Millisecond
	if now.ROS-m.scan.Header.Stamp.Duration() > sourceTimeout || now.ROS-m.odometry.Header.Stamp.Duration() > transformTolerance {
		return 0
	}
	base := m.poseAt(now.ROS)
	m.near = m.near[:0]
	for _, point := range m.points {
		if d := point.Sub(base.At); d.Dot(d) < m.horizon*m.horizon {
			m.near = append(m.near, base.Unapply(point))
		}
	}
	switch {
	case m.stop != nil && m.holds(m.stop, geom.Origin2(), zonePoints):
		return 0
	case m.slow != nil && m.holds(m.slow, geom.Origin2(), zonePoints):
		return min(slowdownRatio, m.approach())
	}
	return m.approach()
}

// approach slows the command so that the first collision on its way stays timeBeforeCollision ahead.
func (m *monitor) approach() float64 {
	pose, stride := geom.Origin2(), m.command.After(simulationTimeStep)
	for t := -simulationTimeStep; t < timeBeforeCollision; t += simulationTimeStep {
		if m.holds(&m.footprint, pose, approachPoints) {
			return max(t, 0) / timeBeforeCollision
		}
		pose = pose.Then(stride)
	}
	return 1
}

func (m *monitor) holds(zone *sim.Body, at geom.Pose2, points int) bool {
	reach := zone.Reach()
	for _, point := range m.near {
		if d := point.Sub(at.At); d.Dot(d) < reach*reach && zone.Covers(at.Unapply(point)) {
			if points--; points == 0 {
				return true
			}
		}
	}
	return false
}
