package arm

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/spline"
)

// handoverAllowance is how long a trajectory may take to check, if it is to take over from a moving arm.
const handoverAllowance = 10 * time.Millisecond

// atRest is true if the arm is still, and nothing that has been sent will move it.
func (m *Machine) atRest() bool { return m.joints.still() && (m.motion == nil || m.stopped(m.motion)) }

// origin is the state that a new curve starts from: the measured one at rest, and otherwise the one that the running
// motion will have at the handover.
func (m *Machine) origin(p *plan) (position, velocity []float64) {
	position, velocity = slices.Clone(m.joints.arm()), make([]float64, m.joints.count)
	if !p.atRest {
		m.motion.commanded(p.handover-1, position, velocity) // before any corner that a superseded takeover has there
	}
	return position, velocity
}

// handover is when a moving arm can leave its course for a new one.
func (m *Machine) handover(now machine.Now) time.Duration {
	return max(m.parting(now)+handoverAllowance, m.motion.epoch)
}

// hindrance says why a plan that is safe in itself cannot be started, if it cannot.
func (m *Machine) hindrance(now machine.Now, p *plan) (rule, because string) {
	switch {
	case p.atRest && m.overdue(now) > 0:
		return lapseRule, "The shield's heartbeat lapsed while the trajectory was checked; send a shorter one, or raise dead_man.timeout"
	case p.atRest:
	case p.rate < 1 || m.cornersTooSoon(p):
		return stopFirstRule, "The arm cannot join this trajectory at its present speed, so it stops first"
	case m.parting(now) > p.handover || m.overdue(now) > 0:
		return stopFirstRule, "The trajectory took too long to check for a moving arm to join it, so the arm stops first"
	}
	return "", ""
}

// cornersTooSoon is true if a takeover's jump in velocity follows the last one's more closely than the joints can.
func (m *Machine) cornersTooSoon(p *plan) bool {
	before := m.motion.running(p.handover - 1)
	since := before.at(p.handover)
	if since <= 0 || since >= spline.CornerTime || before.reach.curve.Points[0].Velocity != nil {
		return false
	}
	position, entry := m.origin(p)
	exit := make([]float64, len(entry))
	p.curve.At(0, position, exit)
	for j, limit := range m.accelerations(maxAccelerationShare) {
		if math.Abs(exit[j]-entry[j]) > limit*since {
			return true
		}
	}
	return false
}
