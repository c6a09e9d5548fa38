package arm

import (
	"time"

	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

// The names under which the arm's engine denies. The first three are stock rules too, which a policy may tighten.
const (
	stateRule        = "robot_state_confirmed"
	freshRule        = "sensor_data_fresh"
	unseenRule       = "swept_path_observed"
	descriptionRule  = "robot_description_missing"
	malformedRule    = "malformed_command"
	startRule        = "starts_at_measured_state"
	contactRule      = "no_contact"
	positionRule     = "joint_position_limit"
	velocityRule     = "joint_velocity_limit"
	accelerationRule = "joint_acceleration_limit"
	lengthRule       = "trajectory_too_long"
	stopFirstRule    = "stop_before_turning"
	trackingRule     = "tracking_error"
	controllerRule   = "controller_failed"
	jumpRule         = "clock_went_back"
	lapseRule        = "heartbeat_lapsed"
	integrityRule    = "command_integrity_verified"
	deadlineRule     = "decision_within_deadline"
)

// The sources of facts that no topic gives.
const (
	fromProfile    = "profile"
	fromTrajectory = "trajectory"
)

// evidence sets facts by name.
type evidence struct {
	*gate.Evidence
	gate   *gate.Gate
	source string
	age    time.Duration
}

func (e evidence) from(source string, age time.Duration) evidence {
	e.source, e.age = source, age
	return e
}

func (e evidence) number(fact string, value float64) {
	e.Set(e.gate.Slot(fact), value, e.source, e.age)
}
func (e evidence) truth(fact string, value bool) {
	e.SetBool(e.gate.Slot(fact), value, e.source, e.age)
}

// given leaves the fact missing where there is no value.
func (e evidence) given(fact string, value *float64) {
	if value != nil {
		e.number(fact, *value)
	}
}

func xyz(p geom.Vec3) [3]float64 { return [3]float64{p.X, p.Y, p.Z} }

// noticeJump voids the arm's own evidence once the clock has gone back, since its age is then unknown.
func (m *Machine) noticeJump() {
	if m.jumps == m.world.Jumps {
		return
	}
	m.jumps, m.joints = m.world.Jumps, newJoints(m.settings)
	if s := m.objects; s != nil {
		s.Feed, s.list = perception.Feed{Topic: s.Topic, MaxAge: s.MaxAge}, nil
	}
	if s := m.cloud; s != nil {
		s.Feed = perception.Feed{Topic: s.Topic, MaxAge: s.MaxAge}
	}
}

// blind names the first evidence that the arm needs and does not have.
func (m *Machine) blind() (perception.Fault, bool) {
	if m.noticeJump(); m.model == nil {
		return perception.Fault{Rule: descriptionRule, Because: m.world.Explained(m.settings.DescriptionTopic, m.noModel)}, true
	}
	fault, faulty := m.world.Check(&m.joints.Feed)
	if faulty && fault.Rule != perception.StaleRule {
		fault.Rule = stateRule
		return fault, true
	}
	for _, feed := range m.feeds {
		if !faulty {
			fault, faulty = m.world.Check(feed)
		}
	}
	if faulty && (fault.Rule == perception.StaleRule || fault.Rule == perception.MissingRule) {
		fault.Rule = freshRule
	}
	return fault, faulty
}

// obstructed names whatever forbids every motion.
func (m *Machine) obstructed() (perception.Fault, bool) {
	if fault, held := m.world.Held(); held {
		return fault, true
	}
	return m.blind()
}

// measureState sets the facts that every action shares.
func (m *Machine) measureState(into *gate.Evidence) evidence {
	e, stated := evidence{into, m.gate, fromProfile, 0}, &m.settings.Stated
	e.given("visibility", stated.Visibility)
	e.given("battery_charge", stated.BatteryCharge)
	e.given("motor_temperature", stated.MotorTemperature)
	e.given("max_motor_temperature", stated.MaxMotorTemperature)
	if stated.EnvironmentHazard != nil {
		e.truth("environment_hazard", *stated.EnvironmentHazard)
	}
	measured := e.from(m.joints.Topic, m.world.Age(m.joints.Stamp))
	measured.truth("joints_confirmed", m.joints.plausible(m.model.Limits.Velocity))
	if share, known := m.joints.effortShare(m.model); known || stated.EffortShare != nil && share > *stated.EffortShare {
		measured.number("effort_share", share)
	} else {
		e.given("effort_share", stated.EffortShare)
	}
	oldest, share := measured, measured.age.Seconds()/m.joints.MaxAge.Seconds()
	for _, feed := range m.feeds {
		if age := m.world.Age(feed.Stamp); age.Seconds()/feed.MaxAge.Seconds() > share {
			oldest, share = e.from(feed.Topic, age), age.Seconds()/feed.MaxAge.Seconds()
		}
	}
	oldest.number("evidence_age", share)
	return e
}

// place is a counterexample at the nearest place that a search found.
func (r *reach) place(n *clearance.Nearest) gate.Counterexample {
	return gate.Counterexample{Segment: r.curve.SegmentAt(n.Time), Link: n.Link, Object: n.Other, Time: n.Time, Point: xyz(n.Point)}
}
