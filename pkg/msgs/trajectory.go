package msgs

// JointTrajectoryPoint is one waypoint. Any of its lists may be empty.
type JointTrajectoryPoint struct {
	Positions, Velocities, Accelerations, Effort []float64
	TimeFromStart                                Duration
}

func (m *JointTrajectoryPoint) walk(c *coder) {
	numbers(c, &m.Positions)
	numbers(c, &m.Velocities)
	numbers(c, &m.Accelerations)
	numbers(c, &m.Effort)
	m.TimeFromStart.walk(c)
}

// JointTrajectory is a motion of named joints. A zero stamp means now.
type JointTrajectory struct {
	Header     Header
	JointNames []string
	Points     []JointTrajectoryPoint
}

// TypeName implements Message.
func (*JointTrajectory) TypeName() string { return "trajectory_msgs/msg/JointTrajectory" }

func (m *JointTrajectory) code(c coder) coder { m.walk(&c); return c }

func (m *JointTrajectory) walk(c *coder) {
	m.Header.walk(c)
	c.names(&m.JointNames)
	for i := range sequence(c, &m.Points, 24) {
		m.Points[i].walk(c)
	}
}

// MultiDOFJointTrajectoryPoint is one waypoint of joints that move in several directions.
type MultiDOFJointTrajectoryPoint struct {
	Transforms                []Transform
	Velocities, Accelerations []Twist
	TimeFromStart             Duration
}

func (m *MultiDOFJointTrajectoryPoint) walk(c *coder) {
	for i := range sequence(c, &m.Transforms, 56) {
		m.Transforms[i].walk(c)
	}
	for i := range sequence(c, &m.Velocities, 48) {
		m.Velocities[i].walk(c)
	}
	for i := range sequence(c, &m.Accelerations, 48) {
		m.Accelerations[i].walk(c)
	}
	m.TimeFromStart.walk(c)
}

// MultiDOFJointTrajectory is a motion of such joints.
type MultiDOFJointTrajectory struct {
	Header     Header
	JointNames []string
	Points     []MultiDOFJointTrajectoryPoint
}

func (m *MultiDOFJointTrajectory) walk(c *coder) {
	m.Header.walk(c)
	c.names(&m.JointNames)
	for i := range sequence(c, &m.Points, 20) {
		m.Points[i].walk(c)
	}
}
