package msgs

// Vector3 is a direction with a length.
type Vector3 struct {
	X, Y, Z float64
}

// TypeName implements Message.
func (*Vector3) TypeName() string { return "geometry_msgs/msg/Vector3" }

func (m *Vector3) code(c coder) coder { m.walk(&c); return c }

func (m *Vector3) walk(c *coder) {
	number(c, &m.X)
	number(c, &m.Y)
	number(c, &m.Z)
}

// Point is a position in metres.
type Point Vector3

// TypeName implements Message.
func (*Point) TypeName() string { return "geometry_msgs/msg/Point" }

func (m *Point) code(c coder) coder { m.walk(&c); return c }

func (m *Point) walk(c *coder) { (*Vector3)(m).walk(c) }

// Quaternion is a rotation. Its zero value is not one: ROS's default has W = 1.
type Quaternion struct {
	X, Y, Z, W float64
}

func (m *Quaternion) walk(c *coder) {
	number(c, &m.X)
	number(c, &m.Y)
	number(c, &m.Z)
	number(c, &m.W)
}

// Pose is a position and an orientation.
type Pose struct {
	Position    Point
	Orientation Quaternion
}

// TypeName implements Message.
func (*Pose) TypeName() string { return "geometry_msgs/msg/Pose" }

func (m *Pose) code(c coder) coder { m.walk(&c); return c }

func (m *Pose) walk(c *coder) {
	m.Position.walk(c)
	m.Orientation.walk(c)
}

// PoseStamped is a Pose with its time and frame.
type PoseStamped struct {
	Header Header
	Pose   Pose
}

// TypeName implements Message.
func (*PoseStamped) TypeName() string { return "geometry_msgs/msg/PoseStamped" }

func (m *PoseStamped) code(c coder) coder { m.walk(&c); return c }

func (m *PoseStamped) walk(c *coder) {
	m.Header.walk(c)
	m.Pose.walk(c)
}

// PoseArray is several poses in one frame.
type PoseArray struct {
	Header Header
	Poses  []Pose
}

// TypeName implements Message.
func (*PoseArray) TypeName() string { return "geometry_msgs/msg/PoseArray" }

func (m *PoseArray) code(c coder) coder {
	m.Header.walk(&c)
	for i := range sequence(&c, &m.Poses, 56) {
		m.Poses[i].walk(&c)
	}
	return c
}

// PoseWithCovariance is an uncertain Pose.
type PoseWithCovariance struct {
	Pose       Pose
	Covariance [36]float64
}

func (m *PoseWithCovariance) walk(c *coder) {
	m.Pose.walk(c)
	array(c, m.Covariance[:])
}

// PoseWithCovarianceStamped is what a localizer publishes.
type PoseWithCovarianceStamped struct {
	Header Header
	Pose   PoseWithCovariance
}

// TypeName implements Message.
func (*PoseWithCovarianceStamped) TypeName() string {
	return "geometry_msgs/msg/PoseWithCovarianceStamped"
}

func (m *PoseWithCovarianceStamped) code(c coder) coder {
	m.Header.walk(&c)
	m.Pose.walk(&c)
	return c
}

// Transform places a child frame in its parent.
type Transform struct {
	Translation Vector3
	Rotation    Quaternion
}

func (m *Transform) walk(c *coder) {
	m.Translation.walk(c)
	m.Rotation.walk(c)
}

// TransformStamped is a Transform whose parent is the header's frame.
type TransformStamped struct {
	Header       Header
	ChildFrameID string
	Transform    Transform
}

// TypeName implements Message.
func (*TransformStamped) TypeName() string { return "geometry_msgs/msg/TransformStamped" }

func (m *TransformStamped) code(c coder) coder { m.walk(&c); return c }

func (m *TransformStamped) walk(c *coder) {
	m.Header.walk(c)
	c.name(&m.ChildFrameID)
	m.Transform.walk(c)
}

// TFMessage is what /tf and /tf_static carry.
type TFMessage struct {
	Transforms []TransformStamped
}

// TypeName implements Message.
func (*TFMessage) TypeName() string { return "tf2_msgs/msg/TFMessage" }

func (m *TFMessage) code(c coder) coder {
	for i := range sequence(&c, &m.Transforms, 72) {
		m.Transforms[i].walk(&c)
	}
	return c
}
