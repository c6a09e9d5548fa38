package msgs

// JointState is measured joints. The order of names varies, and any list of numbers may be empty.
type JointState struct {
	Header                     Header
	Name                       []string
	Position, Velocity, Effort []float64
}

// TypeName implements Message.
func (*JointState) TypeName() string { return "sensor_msgs/msg/JointState" }

func (m *JointState) code(c coder) coder {
	m.Header.walk(&c)
	c.names(&m.Name)
	numbers(&c, &m.Position)
	numbers(&c, &m.Velocity)
	numbers(&c, &m.Effort)
	return c
}

// BatteryState is a battery's condition. What is not measured is NaN.
type BatteryState struct {
	Header                                                      Header
	Voltage, Temperature, Current                               float32
	Charge, Capacity, DesignCapacity                            float32 // Ah
	Percentage                                                  float32 // 0 to 1
	PowerSupplyStatus, PowerSupplyHealth, PowerSupplyTechnology uint8
	Present                                                     bool
	CellVoltage, CellTemperature                                []float32
	Location, SerialNumber                                      string
}

// TypeName implements Message.
func (*BatteryState) TypeName() string { return "sensor_msgs/msg/BatteryState" }

func (m *BatteryState) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.Voltage)
	number(&c, &m.Temperature)
	number(&c, &m.Current)
	number(&c, &m.Charge)
	number(&c, &m.Capacity)
	number(&c, &m.DesignCapacity)
	number(&c, &m.Percentage)
	number(&c, &m.PowerSupplyStatus)
	number(&c, &m.PowerSupplyHealth)
	number(&c, &m.PowerSupplyTechnology)
	c.bool(&m.Present)
	numbers(&c, &m.CellVoltage)
	numbers(&c, &m.CellTemperature)
	c.string(&m.Location)
	c.string(&m.SerialNumber)
	return c
}

// Temperature is a thermometer's reading.
type Temperature struct {
	Header      Header
	Temperature float64 // degrees Celsius
	Variance    float64
}

// TypeName implements Message.
func (*Temperature) TypeName() string { return "sensor_msgs/msg/Temperature" }

func (m *Temperature) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.Temperature)
	number(&c, &m.Variance)
	return c
}

// FluidPressure is a pressure gauge's reading.
type FluidPressure struct {
	Header        Header
	FluidPressure float64 // Pa
	Variance      float64
}

// TypeName implements Message.
func (*FluidPressure) TypeName() string { return "sensor_msgs/msg/FluidPressure" }

func (m *FluidPressure) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.FluidPressure)
	number(&c, &m.Variance)
	return c
}

// RelativeHumidity is a hygrometer's reading.
type RelativeHumidity struct {
	Header           Header
	RelativeHumidity float64 // 0 to 1
	Variance         float64
}

// TypeName implements Message.
func (*RelativeHumidity) TypeName() string { return "sensor_msgs/msg/RelativeHumidity" }

func (m *RelativeHumidity) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.RelativeHumidity)
	number(&c, &m.Variance)
	return c
}

// Illuminance is a light meter's reading.
type Illuminance struct {
	Header      Header
	Illuminance float64 // lx
	Variance    float64
}

// TypeName implements Message.
func (*Illuminance) TypeName() string { return "sensor_msgs/msg/Illuminance" }

func (m *Illuminance) code(c coder) coder {
	m.Header.walk(&c)
	number(&c, &m.Illuminance)
	number(&c, &m.Variance)
	return c
}

// Imu is an inertial unit's reading.
type Imu struct {
	Header                       Header
	Orientation                  Quaternion
	OrientationCovariance        [9]float64
	AngularVelocity              Vector3
	AngularVelocityCovariance    [9]float64
	LinearAcceleration           Vector3
	LinearAccelerationCovariance [9]float64
}

// TypeName implements Message.
func (*Imu) TypeName() string { return "sensor_msgs/msg/Imu" }

func (m *Imu) code(c coder) coder {
	m.Header.walk(&c)
	m.Orientation.walk(&c)
	array(&c, m.OrientationCovariance[:])
	m.AngularVelocity.walk(&c)
	array(&c, m.AngularVelocityCovariance[:])
	m.LinearAcceleration.walk(&c)
	array(&c, m.LinearAccelerationCovariance[:])
	return c
}

// Joy is the state of a game pad or pendant.
type Joy struct {
	Header  Header
	Axes    []float32
	Buttons []int32
}

// TypeName implements Message.
func (*Joy) TypeName() string { return "sensor_msgs/msg/Joy" }

func (m *Joy) code(c coder) coder {
	m.Header.walk(&c)
	numbers(&c, &m.Axes)
	numbers(&c, &m.Buttons)
	return c
}
