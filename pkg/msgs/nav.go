package msgs

// Odometry is a pose in the header's frame and a velocity in the child frame.
type Odometry struct {
	Header       Header
	ChildFrameID string
	Pose         PoseWithCovariance
	Twist        TwistWithCovariance
}

// TypeName implements Message.
func (*Odometry) TypeName() string { return "nav_msgs/msg/Odometry" }

func (m *Odometry) code(c coder) coder {
	m.Header.walk(&c)
	c.name(&m.ChildFrameID)
	m.Pose.walk(&c)
	m.Twist.walk(&c)
	return c
}

// Path is a route.
type Path struct {
	Header Header
	Poses  []PoseStamped
}

// TypeName implements Message.
func (*Path) TypeName() string { return "nav_msgs/msg/Path" }

func (m *Path) code(c coder) coder {
	m.Header.walk(&c)
	for i := range sequence(&c, &m.Poses, 68) {
		m.Poses[i].walk(&c)
	}
	return c
}

// MapMetaData places a grid.
type MapMetaData struct {
	MapLoadTime   Time
	Resolution    float32 // m a cell
	Width, Height uint32
	Origin        Pose // the outer corner of cell (0, 0)
}

func (m *MapMetaData) walk(c *coder) {
	m.MapLoadTime.walk(c)
	number(c, &m.Resolution)
	number(c, &m.Width)
	number(c, &m.Height)
	m.Origin.walk(c)
}

// OccupancyGrid is a map. Decoding does not compare the length of Data with Info.
type OccupancyGrid struct {
	Header Header
	Info   MapMetaData
	Data   []int8 // row by row: 0 free to 100 occupied, -1 unknown
}

// TypeName implements Message.
func (*OccupancyGrid) TypeName() string { return "nav_msgs/msg/OccupancyGrid" }

func (m *OccupancyGrid) code(c coder) coder {
	m.Header.walk(&c)
	m.Info.walk(&c)
	numbers(&c, &m.Data)
	return c
}

// SpeedLimit tells Nav2's controller how fast it may plan.
type SpeedLimit struct {
	Header     Header
	Percentage bool
	SpeedLimit float64 // 0 means no limit, not stop
}

// TypeName implements Message.
func (*SpeedLimit) TypeName() string { return "nav2_msgs/msg/SpeedLimit" }

func (m *SpeedLimit) code(c coder) coder {
	m.Header.walk(&c)
	c.bool(&m.Percentage)
	number(&c, &m.SpeedLimit)
	return c
}
