package msgs

// The values of DiagnosticStatus.Level.
const (
	DiagnosticOK uint8 = iota
	DiagnosticWarn
	DiagnosticError
	DiagnosticStale
)

// KeyValue is one detail of a DiagnosticStatus.
type KeyValue struct {
	Key, Value string
}

func (m *KeyValue) walk(c *coder) {
	c.string(&m.Key)
	c.string(&m.Value)
}

// DiagnosticStatus is the health of one component.
type DiagnosticStatus struct {
	Level                     uint8
	Name, Message, HardwareID string
	Values                    []KeyValue
}

func (m *DiagnosticStatus) walk(c *coder) {
	number(c, &m.Level)
	c.string(&m.Name)
	c.string(&m.Message)
	c.string(&m.HardwareID)
	for i := range sequence(c, &m.Values, 8) {
		m.Values[i].walk(c)
	}
}

// DiagnosticArray is what /diagnostics carries.
type DiagnosticArray struct {
	Header Header
	Status []DiagnosticStatus
}

// TypeName implements Message.
func (*DiagnosticArray) TypeName() string { return "diagnostic_msgs/msg/DiagnosticArray" }

func (m *DiagnosticArray) code(c coder) coder {
	m.Header.walk(&c)
	for i := range sequence(&c, &m.Status, 17) {
		m.Status[i].walk(&c)
	}
	return c
}

// The values of Log.Level.
const (
	LogDebug uint8 = 10 * (iota + 1)
	LogInfo
	LogWarn
	LogError
	LogFatal
)

// Log is one line on /rosout.
type Log struct {
	Stamp                     Time
	Level                     uint8
	Name, Msg, File, Function string
	Line                      uint32
}

// TypeName implements Message.
func (*Log) TypeName() string { return "rcl_interfaces/msg/Log" }

func (m *Log) code(c coder) coder {
	m.Stamp.walk(&c)
	number(&c, &m.Level)
	c.string(&m.Name)
	c.string(&m.Msg)
	c.string(&m.File)
	c.string(&m.Function)
	number(&c, &m.Line)
	return c
}
