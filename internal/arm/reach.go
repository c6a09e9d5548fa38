package arm

import (
	"slices"

	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/spline"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

// Horizons, in metres: a search stops caring beyond these. pkg/facts/arm.yaml states them to policy writers.
const (
	obstacleHorizon  = 0.1
	foldHorizon      = 0.02 // or arm.self_horizon, if that is more
	riskHorizon      = 0.3
	stabilityHorizon = 1.0
	unlimitedSpeed   = 100.0 // m/s
)

const (
	// maxAccelerationShare leaves the rest of each joint's limit for braking along the path.
	maxAccelerationShare = 0.9
	gravity              = 9.81
	// limitDip is how far a joint may stray towards a limit while it moves away from it.
	limitDip = 0.001
	// A curve that passes a limit by wildExcess is refused without a search, which could take seconds over so long a way.
	wildExcess = 1.0
	// approachRange is how far from the gripper an object still counts as the one being approached, or carried.
	approachRange = 0.15
)

// reach proposes to run a curve from some time on it. It is decided on admission and again while it runs.
type reach struct {
	m              *Machine
	curve          *spline.Curve
	demand         spline.Demand
	from           float64
	retreat, exact bool
	hopeless       bool // no further hearing can admit it

	// What depends only on the curve and the cell is measured once, and holds for every later from.
	cell    *cell
	fastest clearance.Fastest
	fixed   [2]*fixedGaps // as a plain motion, and as a retreat

	advice string      // how to uncover what the arm has stopped for
	people []personGap // of the last plain measure
	memos  struct {
		objects, risky, cloud, unseen clearance.Memo
		people                        []clearance.Memo
	}
}

func (m *Machine) newReach(points []spline.Point, entry []float64) *reach {
	curve := spline.New(points)
	return &reach{m: m, curve: curve, demand: curve.Demand(m.model.Limits, entry)}
}

// standing is the reach that stays where the arm is.
func (m *Machine) standing() *reach {
	here := slices.Clone(m.joints.arm())
	return m.newReach([]spline.Point{{Position: here}, {Time: 1, Position: here}}, make([]float64, len(here)))
}

// Action implements gate.Proposal.
func (r *reach) Action() string { return "reach" }

// Measure implements gate.Proposal.
func (r *reach) Measure(_ *perception.WorldState, into *gate.Evidence) {
	e := r.m.measureState(into)
	r.useCell()
	e.number("rated_speed", r.m.settings.MaxSpeed)
	e = e.from(fromTrajectory, 0)
	e.truth("retreating", r.retreat)
	// Counterexamples are kept in the order given, so what can deny comes before what can only slow.
	if r.measureLimits(e) < -wildExcess {
		return
	}
	r.measureSpace(e)
	r.measurePeople(e, true)
	r.measurePace(e)
}

func (r *reach) useCell() {
	if r.cell != r.m.cell {
		r.cell, r.fixed, r.fastest = r.m.cell, [2]*fixedGaps{}, clearance.TopSpeed(r.m.cell.body, r.curve)
	}
}

func (r *reach) query(horizon float64) clearance.Query {
	return clearance.Query{Body: r.cell.body, Curve: r.curve, From: r.from, Horizon: horizon, Retreat: r.retreat, Exact: r.exact}
}

// sensed is nearest for what a sensor reports again and again.
func (r *reach) sensed(memo *clearance.Memo, subject clearance.Subject, query clearance.Query) clearance.Nearest {
	return memo.Nearest(&r.m.search, subject, query, r.m.world.Now.Mono)
}

func (r *reach) postureAt(t float64) kinematics.Posture {
	positions := make([]float64, r.curve.Joints)
	r.curve.At(t, positions, nil)
	return r.cell.body.Place(positions, nil)
}

// atJoint is a counterexample at the link that a joint moves.
func (r *reach) atJoint(joint int, t float64) gate.Counterexample {
	body := r.cell.body
	link := body.Robot.LinkOn(body.Joints[joint].Name)
	r.m.positions = append(r.m.positions[:0], r.curve.Points[0].Position...)
	r.curve.At(t, r.m.positions, nil)
	r.m.posture = body.Place(r.m.positions, r.m.posture)
	at := body.LinkPose(r.m.posture, link).At
	return r.place(&clearance.Nearest{Link: body.Robot.Links[link].Name, Other: body.Joints[joint].Name, Time: t, Point: at})
}

func (r *reach) measureLimits(e evidence) (margin float64) {
	start, end := r.curve.Points[0].Position, r.curve.Points[r.curve.Segments()].Position
	margin, worst, when := 1.0, 0, 0.0
	for j := range r.cell.body.Joints {
		joint := &r.cell.body.Joints[j]
		lowest, highest := r.curve.Lowest[j], r.curve.Highest[j]
		if room := lowest.Value - joint.Lower; !(room >= margin) && (lowest.Value < start[j]-limitDip || end[j] < start[j]) {
			margin, worst, when = room, j, lowest.Time
		}
		if room := joint.Upper - highest.Value; !(room >= margin) && (highest.Value > start[j]+limitDip || end[j] > start[j]) {
			margin, worst, when = room, j, highest.Time
		}
	}
	if e.number("joint_limit_margin", margin); margin < 1 {
		e.CounterexampleFor(e.gate.Slot("joint_limit_margin"), r.atJoint(worst, when))
	}
	if margin < 0 {
		e.Refuse(positionRule, r.cell.body.Joints[worst].Name+" would pass its position limit")
		e.Counterexample(r.atJoint(worst, when))
		r.hopeless = true
	}
	return margin
}

func (r *reach) accelerationShare() spline.Share {
	if r.demand.Corner.Value > r.demand.Acceleration.Value {
		return r.demand.Corner
	}
	return r.demand.Acceleration
}

func (r *reach) measurePace(e evidence) {
	fastest := clearance.Nearest{Link: r.fastest.Link, Time: r.fastest.Time, Point: r.fastest.Point}
	e.number("speed", r.fastest.Speed)
	e.CounterexampleFor(e.gate.Slot("speed"), r.place(&fastest))
	limit := func(fact string, share spline.Share, rule, because string, highest float64) {
		e.number(fact, share.Value)
		e.Limit(rule, because, e.gate.Slot(fact), highest)
		e.CounterexampleFor(e.gate.Slot(fact), r.atJoint(share.Joint, r.curve.Points[share.Segment].Time))
	}
	limit("velocity_share", r.demand.Velocity, velocityRule, "A joint would exceed its velocity limit", 1)
	limit("acceleration_share", r.accelerationShare(), accelerationRule,
		"A joint would have too little acceleration left to brake along the path", maxAccelerationShare)
}

// tool is the point between the fingers, with the hand's axes.
func (m *Machine) tool(posture kinematics.Posture) geom.Pose3 {
	pose := m.model.Body.LinkPose(posture, m.model.hand)
	if g := m.settings.Gripper; g != nil {
		pose.At = pose.Apply(g.Centre.Vec3())
	}
	return pose
}

// ToolSlopes is ToolAt, and also writes the tool's twist for a unit of speed of each joint.
func (m *Machine) ToolSlopes(positions []float64, slopes []kinematics.Twist) geom.Pose3 {
	m.posture = m.model.Body.Place(positions, m.posture)
	m.model.Body.Jacobian(m.posture, m.model.hand, slopes)
	return m.tool(m.posture)
}
