package msgs

// Twist is a velocity.
type Twist struct {
	Linear  Vector3 // m/s
	Angular Vector3 // rad/s
}

// TypeName implements Message.
func (*Twist) TypeName() string { return "geometry_msgs/msg/Twist" }

func (m *Twist) code(c coder) coder { m.walk(&c); return c }

func (m *Twist) walk(c *coder) {
	m.Linear.walk(c)
	m.Angular.walk(c)
}

// TwistStamped is a Twist with its time and frame.
type TwistStamped struct {
	Header Header
	Twist  Twist
}

// TypeName implements Message.
func (*TwistStamped) TypeName() string { return "geometry_msgs/msg/TwistStamped" }

func (m *TwistStamped) code(c coder) coder {
	m.Header.walk(&c)
	m.Twist.walk(&c)
	return c
}

// TwistWithCovariance is an uncertain Twist.
type TwistWithCovariance struct {
	Twist      Twist
	Covariance [36]float64
}

func (m *TwistWithCovariance) walk(c *coder) {
	m.Twist.walk(c)
	array(c, m.Covariance[:])
}

// Wrench is a load.
type Wrench struct {
	Force  Vector3 // N
	Torque Vector3 // N m
}

// TypeName implements Message.
func (*Wrench) TypeName() string { return "geometry_msgs/msg/Wrench" }

func (m *Wrench) code(c coder) coder { m.walk(&c); return c }

func (m *Wrench) walk(c *coder) {
	m.Force.walk(c)
	m.Torque.walk(c)
}

// WrenchStamped is a force-torque sensor's reading.
type WrenchStamped struct {
	Header Header
	Wrench Wrench
}

// TypeName implements Message.
func (*WrenchStamped) TypeName() string { return "geometry_msgs/msg/WrenchStamped" }

func (m *WrenchStamped) code(c coder) coder {
	m.Header.walk(&c)
	m.Wrench.walk(&c)
	return c
}
