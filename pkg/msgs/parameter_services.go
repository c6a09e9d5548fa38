package msgs

// GetParametersRequest asks for values.
type GetParametersRequest struct {
	Names []string
}

// TypeName implements Message.
func (*GetParametersRequest) TypeName() string { return "rcl_interfaces/srv/GetParameters_Request" }

func (m *GetParametersRequest) code(c coder) coder { c.names(&m.Names); return c }

// GetParametersResponse has a value for each name.
type GetParametersResponse struct {
	Values []ParameterValue
}

// TypeName implements Message.
func (*GetParametersResponse) TypeName() string { return "rcl_interfaces/srv/GetParameters_Response" }

func (m *GetParametersResponse) code(c coder) coder {
	for i := range sequence(&c, &m.Values, 42) {
		m.Values[i].walk(&c)
	}
	return c
}

// GetParameterTypesRequest asks for types.
type GetParameterTypesRequest struct {
	Names []string
}

// TypeName implements Message.
func (*GetParameterTypesRequest) TypeName() string {
	return "rcl_interfaces/srv/GetParameterTypes_Request"
}

func (m *GetParameterTypesRequest) code(c coder) coder { c.names(&m.Names); return c }

// GetParameterTypesResponse has a type for each name.
type GetParameterTypesResponse struct {
	Types []uint8
}

// TypeName implements Message.
func (*GetParameterTypesResponse) TypeName() string {
	return "rcl_interfaces/srv/GetParameterTypes_Response"
}

func (m *GetParameterTypesResponse) code(c coder) coder { numbers(&c, &m.Types); return c }

// DescribeParametersRequest asks for descriptors.
type DescribeParametersRequest struct {
	Names []string
}

// TypeName implements Message.
func (*DescribeParametersRequest) TypeName() string {
	return "rcl_interfaces/srv/DescribeParameters_Request"
}

func (m *DescribeParametersRequest) code(c coder) coder { c.names(&m.Names); return c }

// DescribeParametersResponse has a descriptor for each name.
type DescribeParametersResponse struct {
	Descriptors []ParameterDescriptor
}

// TypeName implements Message.
func (*DescribeParametersResponse) TypeName() string {
	return "rcl_interfaces/srv/DescribeParameters_Response"
}

func (m *DescribeParametersResponse) code(c coder) coder {
	for i := range sequence(&c, &m.Descriptors, 23) {
		m.Descriptors[i].walk(&c)
	}
	return c
}

// ListParametersRequest asks for names.
type ListParametersRequest struct {
	Prefixes []string
	Depth    uint64 // 0 means any
}

// TypeName implements Message.
func (*ListParametersRequest) TypeName() string { return "rcl_interfaces/srv/ListParameters_Request" }

func (m *ListParametersRequest) code(c coder) coder {
	c.names(&m.Prefixes)
	number(&c, &m.Depth)
	return c
}

// ListParametersResponse has the names.
type ListParametersResponse struct {
	Result ListParametersResult
}

// TypeName implements Message.
func (*ListParametersResponse) TypeName() string { return "rcl_interfaces/srv/ListParameters_Response" }

func (m *ListParametersResponse) code(c coder) coder { m.Result.walk(&c); return c }

// SetParametersRequest asks for changes, one by one.
type SetParametersRequest struct {
	Parameters []Parameter
}

// TypeName implements Message.
func (*SetParametersRequest) TypeName() string { return "rcl_interfaces/srv/SetParameters_Request" }

func (m *SetParametersRequest) code(c coder) coder {
	c.parameters(&m.Parameters)
	return c
}

// SetParametersResponse has a result for each change.
type SetParametersResponse struct {
	Results []SetParametersResult
}

// TypeName implements Message.
func (*SetParametersResponse) TypeName() string { return "rcl_interfaces/srv/SetParameters_Response" }

func (m *SetParametersResponse) code(c coder) coder {
	for i := range sequence(&c, &m.Results, 5) {
		m.Results[i].walk(&c)
	}
	return c
}

// SetParametersAtomicallyRequest asks for all changes or none.
type SetParametersAtomicallyRequest struct {
	Parameters []Parameter
}

// TypeName implements Message.
func (*SetParametersAtomicallyRequest) TypeName() string {
	return "rcl_interfaces/srv/SetParametersAtomically_Request"
}

func (m *SetParametersAtomicallyRequest) code(c coder) coder {
	c.parameters(&m.Parameters)
	return c
}

// SetParametersAtomicallyResponse has the one result.
type SetParametersAtomicallyResponse struct {
	Result SetParametersResult
}

// TypeName implements Message.
func (*SetParametersAtomicallyResponse) TypeName() string {
	return "rcl_interfaces/srv/SetParametersAtomically_Response"
}

func (m *SetParametersAtomicallyResponse) code(c coder) coder { m.Result.walk(&c); return c }
