package msgs

// ControllerReference is the start of a trajectory controller's state, which is all that distributions have in common.
// It can be read from one, but not sent as one.
type ControllerReference struct {
	Header     Header
	JointNames []string
	Reference  JointTrajectoryPoint
}

// TypeName implements Message.
func (*ControllerReference) TypeName() string {
	return "control_msgs/msg/JointTrajectoryControllerState"
}

func (m *ControllerReference) code(c coder) coder {
	m.Header.walk(&c)
	c.names(&m.JointNames)
	m.Reference.walk(&c)
	return c
}
