package msgs

// LaserScan is one sweep of a planar lidar.
type LaserScan struct {
	Header                             Header
	AngleMin, AngleMax, AngleIncrement float32 // rad
	TimeIncrement, ScanTime            float32 // s
	RangeMin, RangeMax                 float32 // m
	Ranges, Intensities                []float32
}

// TypeName implements Message.
func (*LaserScan) TypeName() string { return "sensor_msgs/msg/LaserScan" }

func (m *LaserScan) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.AngleMin)
	number(&c, &m.AngleMax)
	number(&c, &m.AngleIncrement)
	number(&c, &m.TimeIncrement)
	number(&c, &m.ScanTime)
	number(&c, &m.RangeMin)
	number(&c, &m.RangeMax)
	numbers(&c, &m.Ranges)
	numbers(&c, &m.Intensities)
	return c
}

// The values of PointField.Datatype.
const (
	PointFieldInt8 uint8 = iota + 1
	PointFieldUint8
	PointFieldInt16
	PointFieldUint16
	PointFieldInt32
	PointFieldUint32
	PointFieldFloat32
	PointFieldFloat64
)

// PointField locates one value within each point of a cloud.
type PointField struct {
	Name     string
	Offset   uint32
	Datatype uint8
	Count    uint32
}

func (m *PointField) walk(c *coder) {
	c.name(&m.Name)
	number(c, &m.Offset)
	number(c, &m.Datatype)
	number(c, &m.Count)
}

// PointCloud2 is a cloud in any layout. Decoding does not compare the length of Data with the steps.
type PointCloud2 struct {
	Header             Header
	Height, Width      uint32
	Fields             []PointField
	IsBigendian        bool
	PointStep, RowStep uint32 // bytes
	Data               []byte // aliases the decoded input
	IsDense            bool
}

// TypeName implements Message.
func (*PointCloud2) TypeName() string { return "sensor_msgs/msg/PointCloud2" }

func (m *PointCloud2) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.Height)
	number(&c, &m.Width)
	for i := range sequence(&c, &m.Fields, 13) {
		m.Fields[i].walk(&c)
	}
	c.bool(&m.IsBigendian)
	number(&c, &m.PointStep)
	number(&c, &m.RowStep)
	c.bytes(&m.Data)
	c.bool(&m.IsDense)
	return c
}

// Range is one reading of a sonar or infrared sensor.
type Range struct {
	Header                    Header
	RadiationType             uint8
	FieldOfView               float32 // rad
	MinRange, MaxRange, Range float32 // m
	Variance                  float32
	HasVariance               bool // Jazzy's layout ends with Variance; Humble's has none
}

// TypeName implements Message.
func (*Range) TypeName() string { return "sensor_msgs/msg/Range" }

func (m *Range) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.RadiationType)
	number(&c, &m.FieldOfView)
	number(&c, &m.MinRange)
	number(&c, &m.MaxRange)
	number(&c, &m.Range)
	if c.reading {
		m.Variance, m.HasVariance = 0, c.unread() >= 4
	}
	if m.HasVariance {
		number(&c, &m.Variance)
	}
	return c
}
