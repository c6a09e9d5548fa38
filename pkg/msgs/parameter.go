package msgs

// The values of ParameterValue.Type.
const (
	ParameterNotSet uint8 = iota
	ParameterBool
	ParameterInteger
	ParameterDouble
	ParameterString
	ParameterByteArray
	ParameterBoolArray
	ParameterIntegerArray
	ParameterDoubleArray
	ParameterStringArray
)

// ParameterValue holds the one of its fields that Type names.
type ParameterValue struct {
	Type              uint8
	BoolValue         bool
	IntegerValue      int64
	DoubleValue       float64
	StringValue       string
	ByteArrayValue    []byte
	BoolArrayValue    []bool
	IntegerArrayValue []int64
	DoubleArrayValue  []float64
	StringArrayValue  []string
}

func (m *ParameterValue) walk(c *coder) {
	number(c, &m.Type)
	c.bool(&m.BoolValue)
	number(c, &m.IntegerValue)
	number(c, &m.DoubleValue)
	c.string(&m.StringValue)
	c.bytes(&m.ByteArrayValue)
	for i := range sequence(c, &m.BoolArrayValue, 1) {
		c.bool(&m.BoolArrayValue[i])
	}
	numbers(c, &m.IntegerArrayValue)
	numbers(c, &m.DoubleArrayValue)
	for i := range sequence(c, &m.StringArrayValue, 4) {
		c.string(&m.StringArrayValue[i])
	}
}

// Parameter is a named value.
type Parameter struct {
	Name  string
	Value ParameterValue
}

func (m *Parameter) walk(c *coder) {
	c.string(&m.Name)
	m.Value.walk(c)
}

func (c *coder) parameters(list *[]Parameter) {
	for i := range sequence(c, list, 46) {
		(*list)[i].walk(c)
	}
}

// FloatingPointRange bounds a double parameter.
type FloatingPointRange struct {
	FromValue, ToValue, Step float64
}

func (m *FloatingPointRange) walk(c *coder) {
	number(c, &m.FromValue)
	number(c, &m.ToValue)
	number(c, &m.Step)
}

// IntegerRange bounds an integer parameter.
type IntegerRange struct {
	FromValue, ToValue int64
	Step               uint64
}

func (m *IntegerRange) walk(c *coder) {
	number(c, &m.FromValue)
	number(c, &m.ToValue)
	number(c, &m.Step)
}

// ParameterDescriptor documents a parameter.
type ParameterDescriptor struct {
	Name                               string
	Type                               uint8
	Description, AdditionalConstraints string
	ReadOnly, DynamicTyping            bool
	FloatingPointRange                 []FloatingPointRange // at most one
	IntegerRange                       []IntegerRange       // at most one
}

func (m *ParameterDescriptor) walk(c *coder) {
	c.string(&m.Name)
	number(c, &m.Type)
	c.string(&m.Description)
	c.string(&m.AdditionalConstraints)
	c.bool(&m.ReadOnly)
	c.bool(&m.DynamicTyping)
	for i := range sequence(c, &m.FloatingPointRange, 24) {
		m.FloatingPointRange[i].walk(c)
	}
	for i := range sequence(c, &m.IntegerRange, 24) {
		m.IntegerRange[i].walk(c)
	}
}

// SetParametersResult says whether a change was made.
type SetParametersResult struct {
	Successful bool
	Reason     string
}

func (m *SetParametersResult) walk(c *coder) {
	c.bool(&m.Successful)
	c.string(&m.Reason)
}

// ListParametersResult names parameters and their groups.
type ListParametersResult struct {
	Names, Prefixes []string
}

func (m *ListParametersResult) walk(c *coder) {
	c.names(&m.Names)
	c.names(&m.Prefixes)
}

// ParameterEvent announces changes to a node's parameters.
type ParameterEvent struct {
	Stamp                                               Time
	Node                                                string
	NewParameters, ChangedParameters, DeletedParameters []Parameter
}

// TypeName implements Message.
func (*ParameterEvent) TypeName() string { return "rcl_interfaces/msg/ParameterEvent" }

func (m *ParameterEvent) code(c coder) coder {
	m.Stamp.walk(&c)
	c.string(&m.Node)
	c.parameters(&m.NewParameters)
	c.parameters(&m.ChangedParameters)
	c.parameters(&m.DeletedParameters)
	return c
}
