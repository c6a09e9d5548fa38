package msgs

// ObjectHypothesis is a class and the confidence in it.
type ObjectHypothesis struct {
	ClassID string
	Score   float64
}

func (m *ObjectHypothesis) walk(c *coder) {
	c.name(&m.ClassID)
	number(c, &m.Score)
}

// ObjectHypothesisWithPose is an ObjectHypothesis with the pose that it implies.
type ObjectHypothesisWithPose struct {
	Hypothesis ObjectHypothesis
	Pose       PoseWithCovariance
}

func (m *ObjectHypothesisWithPose) walk(c *coder) {
	m.Hypothesis.walk(c)
	m.Pose.walk(c)
}

// BoundingBox3D is an oriented box.
type BoundingBox3D struct {
	Center Pose
	Size   Vector3 // full extents, m
}

func (m *BoundingBox3D) walk(c *coder) {
	m.Center.walk(c)
	m.Size.walk(c)
}

// Detection3D is one detected object.
type Detection3D struct {
	Header  Header
	Results []ObjectHypothesisWithPose
	Bbox    BoundingBox3D
	ID      string
}

func (m *Detection3D) walk(c *coder) {
	m.Header.walk(c)
	for i := range sequence(c, &m.Results, 356) {
		m.Results[i].walk(c)
	}
	m.Bbox.walk(c)
	c.name(&m.ID)
}

// Detection3DArray is everything that a detector sees.
type Detection3DArray struct {
	Header     Header
	Detections []Detection3D
}

// TypeName implements Message.
func (*Detection3DArray) TypeName() string { return "vision_msgs/msg/Detection3DArray" }

func (m *Detection3DArray) code(c coder) coder {
	m.Header.walk(&c)
	for i := range sequence(&c, &m.Detections, 100) {
		m.Detections[i].walk(&c)
	}
	return c
}
