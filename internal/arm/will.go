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
	// longestWait bounds how long a takeover waits for the will, since the old path is not decided again meanwhile.
	longestWait = 150 * time.Millisecond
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
	next := &will{expiry: now.Mono + m.sink.Elapsed(now) + timeout, due: m.delivery(now) + timeout}
	switch {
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

// standingWill keeps an idle arm where it is. Without one, a shield that died between sending a trajectory and its
// next heartbeat would leave the arm to run all of it.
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

// unopposed is the earliest time from a given one at which the arm can leave its course without the will undoing that.
// The dead man holds the old will until the next heartbeat, which may never come.
func (m *Machine) unopposed(earliest time.Duration) time.Duration {
	if m.will == nil || m.will.due > earliest+longestWait {
		return earliest
	}
	return max(earliest, m.will.due)
}
