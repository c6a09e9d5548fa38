package route

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// Pilot rules on routes in the live world: it keeps the map, and reads the pose and zones from the WorldState.
type Pilot struct {
	profile *profile.Profile
	world   *perception.WorldState
	rules   Rules
	judge   *Judge
	terrain *Terrain
	mapFeed perception.Feed
	request Request
}

func newPilot(p *profile.Profile, world *perception.WorldState) *Pilot {
	settings := p.Routes
	pilot := &Pilot{profile: p, world: world, rules: Rules{Radius: p.Base.Outline.Reach + p.Base.Margin, CrossUnknown: settings.CrossUnknown}}
	pilot.mapFeed = perception.Feed{Topic: settings.Map, MaxAge: settings.MapMaxAge.Duration()}
	if p.Base.Drive == profile.Differential && len(p.Base.Outline.Sides) > 0 {
		pilot.rules.Footprint, pilot.rules.Margin = p.Base.Outline.Corners, p.Base.Margin
	}
	for _, zone := range world.Zones {
		if zone.Settings.Type == profile.KeepOut {
			pilot.rules.KeepOut = append(pilot.rules.KeepOut, KeepOut{zone.Settings.Name, zone.Mask, zone.Settings.Outline})
		}
	}
	return pilot
}

// reduceMap prepares a map off the command path. A bad one removes the last, which it was meant to replace.
func (p *Pilot) reduceMap(cdr []byte) func() {
	var message msgs.OccupancyGrid
	var grid *gridmap.Grid
	err := msgs.Unmarshal(cdr, &message)
	if err == nil {
		grid, err = gridmap.FromOccupancyGrid(&message)
	}
	if err == nil && !sameFrame(message.Header.FrameID, p.profile.Frames.Map) {
		err = fmt.Errorf("it is in frame %.40q, not %q (frames.map)", message.Header.FrameID, p.profile.Frames.Map)
	}
	if err != nil {
		return func() { p.mapFeed.Break(perception.InvalidRule, "cannot be used: %v", err) }
	}
	terrain := NewTerrain(grid, p.rules)
	return func() {
		if stamp := message.Header.Stamp.Duration(); p.mapFeed.MaxAge == 0 || p.world.Timely(&p.mapFeed, stamp) {
			p.terrain = terrain
			p.mapFeed.Accept(stamp)
		}
	}
}

// Map is the latest map, or nil.
func (p *Pilot) Map() *gridmap.Grid {
	if p.terrain == nil {
		return nil
	}
	return p.terrain.grid
}

// Pose is where the robot is on the map. Without all that a route needs, it denies d instead.
func (p *Pilot) Pose(d *gate.Decision) (geom.Pose2, bool) {
	feed := p.mapFeed
	if feed.MaxAge == 0 {
		feed.Stamp, feed.MaxAge = p.world.Now.ROS, machine.TickPeriod+p.profile.Timing.FutureTolerance.Duration()
	}
	fault, faulty := p.world.Held()
	if !faulty {
		fault, faulty = p.world.Check(&feed)
	}
	if !faulty {
		fault, faulty = p.world.Check(&p.world.Odometry.Feed)
	}
	if faulty {
		d.Deny(Action, fault.Rule, fault.Because)
		return geom.Pose2{}, false
	}
	pose, err := p.world.InMap()
	if err != nil {
		d.Deny(Action, perception.NoTransformRule, err.Error())
	}
	return pose, err == nil
}

// inMap brings points from a message's frame to the map's. Orientations must be finite too, since a route that passes
// reaches its follower as it came.
func (p *Pilot) inMap(frame string, poses []msgs.PoseStamped) ([]geom.Vec2, error) {
	if frame == "" {
		return nil, errors.New("it names no frame")
	}
	transform, err := p.world.Locate(p.profile.Frames.Map, frame)
	points := make([]geom.Vec2, len(poses))
	for i := range poses {
		if own := poses[i].Header.FrameID; own != "" && !sameFrame(own, frame) {
			return nil, fmt.Errorf("it mixes the frames %.40q and %.40q", frame, own)
		}
		at, q := geom.Vec3(poses[i].Pose.Position), poses[i].Pose.Orientation
		if !geom.Finite(at.Dot(at) + q.X*q.X + q.Y*q.Y + q.Z*q.Z + q.W*q.W) {
			return nil, fmt.Errorf("pose %d is not finite", i)
		}
		points[i] = transform.Pose.Apply(at).XY()
	}
	return points, err
}

// Course is a route that has been proposed, and then what is left of it.
type Course struct {
	Result
	Goal      geom.Vec2
	Suspended bool // evidence is lacking for now; the route stands again when it is back
	approval  string
	terrain   *Terrain // that the path was last checked on
}

// Assess rules on a proposed path.
func (p *Pilot) Assess(path []geom.Vec2, goal geom.Vec2, approval string) *Course {
	c := &Course{Result: Result{Outcome: Halted}, Goal: goal, approval: approval}
	if pose, ok := p.Pose(&c.Proposal); ok {
		p.request = Request{Path: slices.Clone(path), Approval: approval}
		p.judge.Rule(p.complete(c, pose), p.world, &c.Result)
	}
	return c
}

func (p *Pilot) complete(c *Course, pose geom.Pose2) *Request {
	p.request.Terrain, p.request.Start, p.request.Heading, p.request.Goal = p.terrain, pose.At, pose.Heading, c.Goal
	p.request.PoseAge, c.terrain = p.world.Age(p.world.Odometry.Stamp), p.terrain
	return &p.request
}

// Recheck decides what is left of a course in the present world, and reports whether its follower must be told.
// It was then replaced, halted, suspended or resumed.
func (p *Pilot) Recheck(c *Course) (changed bool) {
	wasSuspended := c.Suspended
	pose, ok := p.Pose(&c.Proposal)
	if c.Suspended, c.Replanned = !ok, false; !ok {
		if p.world.EStopped() { // a reset must not set the robot off again
			c.Outcome, c.Path, c.Suspended = Halted, nil, false
		}
		return !wasSuspended || c.Outcome == Halted
	}
	c.advance(pose.At)
	p.request = Request{Path: c.Path, Underway: true, Swept: c.terrain == p.terrain, Recovery: c.Outcome == Recovered, Approval: c.approval}
	if p.judge.Check(p.complete(c, pose), p.world, &c.Proposal); c.Proposal.Verdict.Admits() {
		return wasSuspended
	}
	p.request.Approval, c.approval = "", "" // it was given for the route that has just failed
	p.judge.conclude(&p.request, p.world, &c.Result)
	return true
}

// advance drops what the robot has passed. It looks only a little way on, since a route may cross itself.
func (c *Course) advance(robot geom.Vec2) {
	const window, nearer = 1.0, 0.01 // m
	passed, start, walked := 0, c.Path[0], 0.0
	for i := 0; i+1 < len(c.Path) && walked <= window; i++ {
		foot, gain := geom.NearestOnSegment(robot, c.Path[i], c.Path[i+1]), nearer
		if i == 0 || start == c.Path[i] {
			gain = 0
		}
		if foot.Sub(robot).Len() <= start.Sub(robot).Len()-gain {
			passed, start = i, foot
		}
		walked += c.Path[i+1].Sub(c.Path[i]).Len()
	}
	c.Path = c.Path[passed:]
	c.Path[0] = start
}

// Ahead is the point of the path at a distance from its start, or else its end, with reached false.
func (c *Course) Ahead(distance float64) (point geom.Vec2, reached bool) {
	for i := 1; i < len(c.Path); i++ {
		step := c.Path[i].Sub(c.Path[i-1])
		if distance < step.Len() {
			return c.Path[i-1].Add(step.Scale(distance / step.Len())), true
		}
		distance -= step.Len()
	}
	return c.Path[len(c.Path)-1], false
}

func sameFrame(a, b string) bool { return strings.TrimPrefix(a, "/") == strings.TrimPrefix(b, "/") }
