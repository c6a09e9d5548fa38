package arm

import "motionshield/internal/solid"

// OthersMoving reports whether anyone but the principal is asking the arm to move. Braking is not asking.
func (m *Machine) OthersMoving(principal string) bool {
	return m.waiting != nil && m.waiting.principal != principal ||
		m.motion != nil && m.motion.ending == nil && m.motion.request.principal != principal ||
		m.gripper != nil && m.gripper.busy && m.gripper.goal != nil
}

// EachObject visits what is in the hand, with no box, and then each detected object.
// The class is empty where the detection is not to be trusted. Call it only once Joints has given positions.
func (m *Machine) EachObject(visit func(class string, box *solid.Box)) {
	trusted := func(o *object) string {
		if o.confidence < trustedConfidence {
			return ""
		}
		return o.class
	}
	if m.gripper != nil {
		if held := m.between(); held != nil {
			visit(trusted(&held.object), nil)
		}
	}
	for i := 0; m.objects != nil && i < len(m.objects.list); i++ {
		visit(trusted(&m.objects.list[i]), &m.objects.list[i].Box)
	}
}
