package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"time"

	"motionshield/internal/authority"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/route"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// NoProgress is the name under which a motion is halted when the robot has stood still for too long.
const NoProgress = "no_progress"

const (
	patience = 5 * time.Second
	// The follower aims this far along the route, in metres. It is short, so that corners are hardly cut.
	lookahead = 0.12
	arrival   = 0.04 // m
	aligned   = 0.35 // rad; further off than this it turns on the spot
	turnGain  = 2.5  // 1/s
	cruising  = 1.0  // rad/s
)

// RouteReport is what became of the waypoints.
type RouteReport struct {
	Outcome  route.Outcome `json:"outcome"`
	Path     [][2]float64  `json:"path"` // corners of the route that passes
	Proposal *gate.Packet  `json:"proposal,omitempty"`
}

type goTo struct {
	Goal      [2]float64   `json:"goal" jsonschema:"[x, y] on the map, in metres"`
	Waypoints [][2]float64 `json:"waypoints,omitempty" jsonschema:"the first at the robot's position and the last at the goal; a straight line if left out"`
	Speed     float64      `json:"speed,omitempty" jsonschema:"m/s; the most that you may use if left out"`
	Exact     bool         `json:"exact,omitempty" jsonschema:"deny waypoints that are not safe instead of replacing them"`
	wheel
	course  *route.Course
	stirred time.Duration // when the base last moved
}

func (t *goTo) validate() error {
	if t.Speed < 0 {
		return errors.New("speed must not be negative")
	}
	return nil
}

func vec(p [2]float64) geom.Vec2 { return geom.Vec2{X: p[0], Y: p[1]} }

func (t *goTo) path(d *Desk) []geom.Vec2 {
	if len(t.Waypoints) == 0 {
		pose, _ := d.World.InMap() // without it the route is denied
		return []geom.Vec2{pose.At, vec(t.Goal)}
	}
	path := make([]geom.Vec2, len(t.Waypoints))
	for i, waypoint := range t.Waypoints {
		path[i] = vec(waypoint)
	}
	return path
}

// demand gives the least time that the trip can take. The budget is charged for the time that it does take.
func (t *goTo) demand(d *Desk, caps authority.Caps) demand {
	fastest := min(d.Profile.Base.MaxSpeed, authority.Highest(caps.Speed))
	asked := demand{Caps: authority.Caps{Speed: cmp.Or(t.Speed, fastest), TurnRate: min(cruising, d.Profile.Base.MaxTurnRate, authority.Highest(caps.TurnRate))}}
	if pose, err := d.World.InMap(); err == nil && fastest > 0 {
		asked.duration = vec(t.Goal).Sub(pose.At).Len() / min(asked.Speed, fastest)
	}
	return asked
}

func (t *goTo) check(m *motion) *gate.Decision {
	t.course, t.stirred = m.Routes.Assess(t.path(m.Desk), vec(t.Goal), m.approval), m.now.Mono
	c, report := t.course, &RouteReport{Outcome: t.course.Outcome, Path: corners(t.course.Path)}
	if m.reply.Route = report; t.Exact && c.Replanned {
		report.Outcome = route.Halted
		return &c.Proposal
	}
	if c.Replanned {
		report.Proposal = new(c.Proposal.Packet())
	}
	return c.Final()
}

// corners leaves out the waypoints that lie on a straight stretch, which only cost a model tokens.
func corners(path []geom.Vec2) [][2]float64 {
	kept := [][2]float64{}
	for i, p := range path {
		if i == 0 || i == len(path)-1 || geom.NearestOnSegment(p, path[i-1], path[i+1]).Sub(p).Len() > 1e-9 {
			kept = append(kept, [2]float64{p.X, p.Y})
		}
	}
	return kept
}

func (t *goTo) advance(m *motion) (bool, *gate.Decision) {
	c := t.course
	if m.Routes.Recheck(c) {
		if c.Record(m.sink, machine.Record{Time: m.now, Action: route.Action, Principal: m.grant.Name}, nil); t.Exact && c.Replanned {
			return false, &c.Proposal
		}
	}
	if c.Outcome == route.Halted {
		return false, c.Final()
	}
	var command geom.Velocity
	if pose, err := m.World.InMap(); c.Suspended || err != nil {
		m.restrained(&c.Proposal)
	} else if target, more := c.Ahead(lookahead); more || target.Sub(pose.At).Len() > arrival {
		command = steer(pose.Unapply(target), more, m.caps)
	} else {
		t.halt(m)
		return true, nil
	}
	t.send(m, command) // a person in the way may yet move on
	return false, t.stalled(m)
}

func steer(target geom.Vec2, more bool, caps authority.Caps) geom.Velocity {
	bearing, speed := target.Angle(), caps.Speed
	if !more {
		speed = min(speed, target.Len())
	}
	return geom.Velocity{
		Linear: geom.Vec2{X: speed * max(1-math.Abs(bearing)/aligned, 0)},
		Turn:   min(max(turnGain*bearing, -caps.TurnRate), caps.TurnRate),
	}
}

func (t *goTo) stalled(m *motion) *gate.Decision {
	const creeping, swaying = 0.005, 0.05 // m/s and rad/s: odometry noise
	_, blind := m.World.Check(&m.World.Odometry.Feed)
	if v := m.World.Odometry.Velocity; !blind && (v.Speed() > creeping || v.TurnRate() > swaying) {
		t.stirred = m.now.Mono
	}
	if m.now.Mono-t.stirred < patience {
		return nil
	}
	denial := cmp.Or(m.restraint, new(gate.Decision))
	denial.Refuse(NoProgress, "The base has been held still for 5 s")
	return denial
}

// forward is a go_to that came on the routes' input. Whatever listens to their output follows it.
type forward struct {
	path   []geom.Vec2
	goal   geom.Vec2
	course *route.Course
}

// takeRoute gives a route from the input topic the authority of the principal that the profile names for it.
func (d *Desk) takeRoute(now machine.Now, path []geom.Vec2, goal geom.Vec2) {
	call := Call{Tool: "go_to", request: &forward{path: path, goal: goal}}
	call.Arguments, call.fault = json.Marshal(goTo{Goal: [2]float64{goal.X, goal.Y}, Waypoints: corners(path)})
	if reply := d.Handle(now, d.ByChannel(d.Profile.Routes.Principal), call, nil); !reply.Decision.Admits() {
		rule := reply.Violations[0]
		if reply.Decision == policy.ApprovalRequired {
			reply.Reason += "; it waits as " + reply.ApprovalID
		}
		d.Routes.Refuse(now, rule, reply.Reason)
	}
}

func (*forward) demand(*Desk, authority.Caps) demand { return demand{} }

func (t *forward) check(m *motion) *gate.Decision {
	t.course = m.Routes.Assess(t.path, t.goal, m.approval)
	return t.course.Final()
}

func (t *forward) advance(m *motion) (bool, *gate.Decision) {
	if t.course != nil {
		m.Routes.Forward(m.now, t.course, m.approval == "") // a held route may no longer be the latest message
		t.course = nil
	}
	return !m.Routes.Standing(), nil
}

func (*forward) halt(m *motion) {
	if m.Routes.Standing() {
		m.Routes.Withdraw(m.now)
	}
}
