package arm

import (
	"slices"
	"time"

	"motionshield/internal/machine"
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
		m.motion.commanded(p.handover, position, velocity)
	}
	return position, velocity
}

// handover is when a moving arm can leave its course for a request.
func (m *Machine) handover(now machine.Now, _ *request) time.Duration {
	return max(m.delivery(now)+handoverAllowance, m.motion.epoch)
}
