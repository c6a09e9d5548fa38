package arm

import (
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/spline"
	"motionshield/pkg/msgs"
)

const (
	lapseReason = "The shield's heartbeat lapsed, so the dead man stopped the arm"
	// An arm that has sped up for one timeout of the dead man's can be back in this many, within the same acceleration.
	returnTimeouts = 5
)

// will is what the dead man would make of the arm if the latest heartbeat were the last.
type will struct {
	course
	expiry time.Duration // monotonic; when the dead man acts
	due    time.Duration // on the controller's clock; when its stop is sure to have arrived
}

// lastWill is the stop for a heartbeat to carry: the brake along the path, starting when the dead man's timeout has run out.
func (m *Machine) lastWill(now machine.Now) msgs.Message {
	mo, timeout := m.motion, m.profile.DeadMan.Timeout.Duration()
	next := &will{expiry: m.expiry(now), due: m.delivery(now) + timeout}
	switch {
	case mo != nil && mo.hold != nil:
		m.will = nil
		return mo.hold
	case mo == nil || mo.frozen:
		return m.standingWill(next)
	case mo.jumps != m.world.Jumps:
		m.will = nil
		return nil
	case m.overdue(now) > 0: // the dead man has acted on the last, which the next event takes up
	default:
		next.course, m.will = *mo.running(next.due), next
		next.schedule = next.schedule.Changed(next.at(next.due), 0, m.model.Limits.Acceleration)
	}
	stamp, points := m.will.remainder(m.clock())
	return m.trajectory(stamp, holding(points, (next.due-stamp).Seconds()))
}

// expiry is when the dead man acts, in monotonic time, if a heartbeat that is sent now is the last.
func (m *Machine) expiry(now machine.Now) time.Duration {
	return now.Mono + m.sink.Elapsed(now) + m.profile.DeadMan.Timeout.Duration()
}

// standingWill keeps an idle arm where it is. Without one, a shield whose announcement of a trajectory was lost, and
// which then died, would leave the arm to run all of it.
func (m *Machine) standingWill(next *will) msgs.Message {
	if _, obstructed := m.obstructed(); obstructed || !m.atRest() {
		m.will = nil
		return nil
	}
	next.reach, next.epoch, m.will = m.standing(), m.clock(), next
	next.schedule = spline.Steady(next.reach.curve, 0)
	return m.trajectory(0, []spline.Point{{
		Time: returnTimeouts * float64(m.profile.DeadMan.Timeout), Position: next.reach.curve.Points[0].Position, Velocity: make([]float64, m.joints.count),
	}})
}

// overdue is how long ago the dead man acted on the will, if it is positive.
func (m *Machine) overdue(now machine.Now) time.Duration {
	if m.will == nil {
		return 0
	}
	return now.Mono + m.sink.Elapsed(now) - m.will.expiry
}

// lapsed ends a motion that the dead man has stopped. A brake from where the shield had meant the arm to be would
// throw it forward. The dead man's own is repeated if it has yet to begin, in case the heartbeat was just in time.
func (m *Machine) lapsed(now machine.Now, mo *motion) bool {
	overdue := m.overdue(now)
	if overdue <= 0 {
		return false
	}
	if mo.course, m.will = m.will.course, nil; overdue >= m.settings.Latency.Duration() {
		mo.rate = 0
	}
	m.abandon(now, mo, lapseRule, lapseReason)
	return true
}

// announce gives the dead man the will of a new course before the controller gets that course. If the shield dies
// between the two or just after, the dead man publishes the will before the old course and the new one part.
// It is false if the dead man's timeout has run out meanwhile, when the command would throw a braking arm forward.
func (m *Machine) announce(now machine.Now) bool {
	m.sink.Announce(now, m.settings.TrajectoryTopic())
	m.announced = m.will
	return m.overdue(now) <= 0
}

// overridden sends the course again, since the controller may have got the announced will after the command.
// Once that will may have begun to brake, it is too late, and the motion ends as for any lapse.
func (m *Machine) overridden(now machine.Now) {
	mo, latest := m.motion, m.will
	if mo == nil || mo.frozen || mo.jumps != m.world.Jumps || m.announced == nil {
		return
	}
	if m.will = m.announced; !m.lapsed(now, mo) {
		m.will = latest
		m.transmit(now, mo, m.rest(mo, m.delivery(now)))
	}
}
