package msgs

// Bool is one flag.
type Bool struct {
	Data bool
}

// TypeName implements Message.
func (*Bool) TypeName() string { return "std_msgs/msg/Bool" }

func (m *Bool) code(c coder) coder { c.bool(&m.Data); return c }

// String is one text.
type String struct {
	Data string
}

// TypeName implements Message.
func (*String) TypeName() string { return "std_msgs/msg/String" }

func (m *String) code(c coder) coder { c.string(&m.Data); return c }

// Float32 is one number.
type Float32 struct {
	Data float32
}

// TypeName implements Message.
func (*Float32) TypeName() string { return "std_msgs/msg/Float32" }

func (m *Float32) code(c coder) coder { number(&c, &m.Data); return c }

// Float64 is one number.
type Float64 struct {
	Data float64
}

// TypeName implements Message.
func (*Float64) TypeName() string { return "std_msgs/msg/Float64" }

func (m *Float64) code(c coder) coder { number(&c, &m.Data); return c }

// Int8 is one number.
type Int8 struct {
	Data int8
}

// TypeName implements Message.
func (*Int8) TypeName() string { return "std_msgs/msg/Int8" }

func (m *Int8) code(c coder) coder { number(&c, &m.Data); return c }

// Int16 is one number.
type Int16 struct {
	Data int16
}

// TypeName implements Message.
func (*Int16) TypeName() string { return "std_msgs/msg/Int16" }

func (m *Int16) code(c coder) coder { number(&c, &m.Data); return c }

// Int32 is one number.
type Int32 struct {
	Data int32
}

// TypeName implements Message.
func (*Int32) TypeName() string { return "std_msgs/msg/Int32" }

func (m *Int32) code(c coder) coder { number(&c, &m.Data); return c }

// Int64 is one number.
type Int64 struct {
	Data int64
}

// TypeName implements Message.
func (*Int64) TypeName() string { return "std_msgs/msg/Int64" }

func (m *Int64) code(c coder) coder { number(&c, &m.Data); return c }

// UInt8 is one number.
type UInt8 struct {
	Data uint8
}

// TypeName implements Message.
func (*UInt8) TypeName() string { return "std_msgs/msg/UInt8" }

func (m *UInt8) code(c coder) coder { number(&c, &m.Data); return c }

// UInt16 is one number.
type UInt16 struct {
	Data uint16
}

// TypeName implements Message.
func (*UInt16) TypeName() string { return "std_msgs/msg/UInt16" }

func (m *UInt16) code(c coder) coder { number(&c, &m.Data); return c }

// UInt32 is one number.
type UInt32 struct {
	Data uint32
}

// TypeName implements Message.
func (*UInt32) TypeName() string { return "std_msgs/msg/UInt32" }

func (m *UInt32) code(c coder) coder { number(&c, &m.Data); return c }

// UInt64 is one number.
type UInt64 struct {
	Data uint64
}

// TypeName implements Message.
func (*UInt64) TypeName() string { return "std_msgs/msg/UInt64" }

func (m *UInt64) code(c coder) coder { number(&c, &m.Data); return c }

// empty is a message without fields, which ROS sends as one byte.
type empty struct{}

func (empty) code(c coder) coder { number(&c, new(uint8)); return c }

// Empty carries nothing but its arrival.
type Empty struct{ empty }

// TypeName implements Message.
func (*Empty) TypeName() string { return "std_msgs/msg/Empty" }

// TriggerRequest calls a service that takes no argument.
type TriggerRequest struct{ empty }

// TypeName implements Message.
func (*TriggerRequest) TypeName() string { return "std_srvs/srv/Trigger_Request" }

// TriggerResponse answers a TriggerRequest.
type TriggerResponse struct {
	Success bool
	Message string
}

// TypeName implements Message.
func (*TriggerResponse) TypeName() string { return "std_srvs/srv/Trigger_Response" }

func (m *TriggerResponse) code(c coder) coder {
	c.bool(&m.Success)
	c.string(&m.Message)
	return c
}
