package route

import (
	"cmp"
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// NoGoal is the name under which a route without a goal is halted.
const NoGoal = "goal_missing"

const (
	// A path and its goal travel on two topics, so the goal may come this much later.
	goalLateness = time.Second
	// A route is watched until this little of it is left, in metres. Followers stop short by their own tolerance.
	arrivalDistance = 0.3
	// A path is read, recorded and sent on in the deciding thread, which these limits keep to a few milliseconds.
	mostPoses, mostPathBytes = 10_000, 2 << 20
	tooManyPoses             = "A route has at most 10,000 poses, in 2 MiB"
)

// Machine stands between a planner's nav_msgs/Path and its follower. An empty path on the output means halt.
type Machine struct {
	*Pilot
	// Intake, if set, takes each well-formed proposal in place of the machine, to check who is asking.
	Intake func(now machine.Now, path []geom.Vec2, goal geom.Vec2)

	settings   *profile.Routes
	sink       machine.Sink
	goal       *geom.Vec2
	goalFacing msgs.Quaternion // in the map frame
	proposed   msgs.Path
	proposedAt time.Duration
	course     *Course // nil unless a route stands
	status     machine.Status
}

// NewMachine builds the machine for a profile with a routes section.
func NewMachine(p *profile.Profile, world *perception.WorldState, sink machine.Sink) *Machine {
	return &Machine{
		Pilot: newPilot(p, world), settings: p.Routes, sink: sink, proposedAt: math.MinInt64,
		status: machine.Status{Name: "route", State: "idle", Message: "no route has been proposed"},
	}
}

// Ports implements machine.Machine.
func (m *Machine) Ports() machine.Ports {
	path := m.proposed.TypeName()
	return machine.Ports{
		Inputs: []machine.Input{
			{Topic: m.settings.Input, Type: path, Proposes: true, Receive: m.receivePath},
			{Topic: m.settings.Goal, Type: new(msgs.PoseStamped).TypeName(), Receive: m.receiveGoal},
			{Topic: m.settings.Map, Type: new(msgs.OccupancyGrid).TypeName(), Delivery: machine.Switched, Reduce: m.receiveMap},
		},
		Outputs: []machine.Output{{Topic: m.settings.Output, Type: path, Delivery: machine.Latched}},
	}
}

// UseGate implements machine.Machine.
func (m *Machine) UseGate(g *gate.Gate) { m.judge = NewJudge(g, LiveEffort) }

func (m *Machine) receiveMap(cdr []byte) func(machine.Now) {
	install := m.reduceMap(cdr)
	return func(now machine.Now) {
		install()
		m.Redecide(now)
	}
}

func (m *Machine) receiveGoal(now machine.Now, cdr []byte) {
	before := m.goal
	m.goal = nil
	var message msgs.PoseStamped
	var points []geom.Vec2
	err := msgs.Unmarshal(cdr, &message)
	if err == nil {
		points, err = m.inMap(message.Header.FrameID, []msgs.PoseStamped{message})
	}
	if err != nil {
		m.Refuse(now, Malformed, "The goal cannot be used: "+err.Error())
		return
	}
	m.goal, m.goalFacing = &points[0], m.facing(&message)
	switch {
	case before != nil && *before == *m.goal:
	case now.Mono-goalLateness <= m.proposedAt:
		m.propose(now)
	case m.course != nil:
		m.Refuse(now, NoGoal, "The goal has changed, and no route to it has been proposed")
	}
}

// facing is the goal's heading on the map, or the zero quaternion if it has none.
func (m *Machine) facing(goal *msgs.PoseStamped) msgs.Quaternion {
	pose, valid := perception.PoseOf(goal.Pose)
	transform, err := m.world.Locate(m.profile.Frames.Map, goal.Header.FrameID)
	if !valid || err != nil {
		return msgs.Quaternion{}
	}
	return msgs.Yaw(transform.Pose.Then(pose).Flat().Heading.Angle())
}

func (m *Machine) receivePath(now machine.Now, cdr []byte) {
	m.proposedAt = math.MinInt64
	if len(cdr) > mostPathBytes {
		m.Refuse(now, Malformed, tooManyPoses)
		return
	}
	switch err := msgs.Unmarshal(cdr, &m.proposed); {
	case err != nil:
		m.Refuse(now, Malformed, "The route cannot be read: "+err.Error())
	case len(m.proposed.Poses) == 0:
		m.Withdraw(now)
	case len(m.proposed.Poses) > mostPoses:
		m.Refuse(now, Malformed, tooManyPoses)
	default:
		m.proposedAt = now.Mono
		m.propose(now)
	}
}

func (m *Machine) propose(now machine.Now) {
	path, err := m.inMap(m.proposed.Header.FrameID, m.proposed.Poses)
	switch {
	case err != nil:
		m.Refuse(now, Malformed, "The route cannot be used: "+err.Error())
	case m.goal == nil:
		m.Refuse(now, NoGoal, "No goal has arrived on "+m.settings.Goal)
	case m.Intake != nil:
		m.Intake(now, path, *m.goal)
	default:
		m.Forward(now, m.Assess(path, *m.goal, ""), true)
	}
}

// Forward makes an assessed course the standing one, and publishes it or a halt.
// Verbatim says that the course is of the latest proposal, which then goes out as it came if it passed.
func (m *Machine) Forward(now machine.Now, c *Course, verbatim bool) {
	m.course = c
	switch {
	case !verbatim:
		m.announce(now, c, nil, m.message(now, c))
	case c.Outcome == Forwarded && sameFrame(m.proposed.Header.FrameID, m.profile.Frames.Map):
		m.announce(now, c, &m.proposed, &m.proposed)
	default:
		m.announce(now, c, &m.proposed, m.message(now, c))
	}
}

// Refuse halts the route for a cause that needed no measuring.
func (m *Machine) Refuse(now machine.Now, rule, because string) {
	c := &Course{Result: Result{Outcome: Halted}}
	c.Proposal.Deny(Action, rule, because)
	m.announce(now, c, nil, m.message(now, c))
}

// Withdraw halts the route because someone asked to stop.
func (m *Machine) Withdraw(now machine.Now) {
	c := &Course{Result: Result{Outcome: Halted}}
	c.Proposal.AllowStop(Action)
	m.proposedAt = math.MinInt64
	m.announce(now, c, nil, m.message(now, c))
	m.status.Level = machine.OK
}

// Standing reports whether a route is out with the follower, or suspended.
func (m *Machine) Standing() bool { return m.course != nil }

// Redecide implements machine.Machine.
func (m *Machine) Redecide(now machine.Now) {
	c := m.course
	if c == nil {
		return
	}
	if m.Recheck(c) {
		m.announce(now, c, nil, m.message(now, c))
	} else if _, more := c.Ahead(arrivalDistance); !more && !c.Suspended {
		m.course, m.status = nil, machine.Status{Name: "route", State: "arrived", Message: "the robot has reached the end of the route"}
	}
}

// Tick implements machine.Machine.
func (m *Machine) Tick(now machine.Now) { m.Redecide(now) }

// Status implements machine.Machine.
func (m *Machine) Status(machine.Now) machine.Status { return m.status }

func (m *Machine) announce(now machine.Now, c *Course, proposal msgs.Message, output *msgs.Path) {
	m.sink.Publish(m.settings.Output, output)
	record := machine.Record{Time: now, Action: Action, Principal: cmp.Or(m.settings.Principal, m.settings.Input), Fresh: proposal != nil, Proposal: proposal}
	c.Record(m.sink, record, output)
	m.status = machine.Status{Name: "route", Level: machine.Warn, State: string(c.Outcome), Message: string(c.Outcome) + ": " + c.Proposal.Reason()}
	switch {
	case c.Suspended:
		m.status.State, m.status.Message = "suspended", "suspended: "+c.Proposal.Reason()
	case c.Outcome == Forwarded:
		m.status.Level = machine.OK
	case c.Outcome == Halted:
		m.course, m.status.Message = nil, "halted: "+c.Final().Reason()
	}
}

// Record writes down the decision on the proposal and, if there was one, that on its replacement.
func (r *Result) Record(sink machine.Sink, record machine.Record, output msgs.Message) {
	if r.Replanned {
		record.Decision = &r.Proposal
		sink.Record(&record)
		record.Fresh, record.Proposal = false, nil
	}
	record.Decision, record.Output = r.Final(), output
	sink.Record(&record)
}

// message is the course as a follower takes it: each pose faces the next, and the last faces as the goal does.
func (m *Machine) message(now machine.Now, c *Course) *msgs.Path {
	message := &msgs.Path{Header: msgs.Header{Stamp: msgs.TimeOf(now.ROS), FrameID: m.profile.Frames.Map}}
	if c.Suspended {
		return message
	}
	facing := msgs.Quaternion{W: 1}
	for i, point := range c.Path {
		if i+1 < len(c.Path) {
			facing = msgs.Yaw(c.Path[i+1].Sub(point).Angle())
		} else {
			facing = cmp.Or(m.goalFacing, facing)
		}
		pose := msgs.Pose{Position: msgs.Point{X: point.X, Y: point.Y}, Orientation: facing}
		message.Poses = append(message.Poses, msgs.PoseStamped{Header: message.Header, Pose: pose})
	}
	return message
}
