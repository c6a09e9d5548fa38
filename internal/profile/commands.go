package profile

// Message types of a command topic.
const (
	Twist        = "Twist"
	TwistStamped = "TwistStamped"
)

// Ways to stop.
const (
	Immediate = "immediate"
	Ramped    = "ramped"
)

const defaultCommandTimeout = 0.5

// Input is one source of velocity proposals. The live one with the highest priority drives.
type Input struct {
	Name        string  `yaml:"name"`
	Topic       string  `yaml:"topic"`
	Type        string  `yaml:"type"`
	Timeout     Seconds `yaml:"timeout"`
	Priority    int     `yaml:"priority"`
	MaxSpeed    float64 `yaml:"max_speed,omitempty"`
	MaxTurnRate float64 `yaml:"max_turn_rate,omitempty"`
}

// UnmarshalYAML fills in defaults.
func (in *Input) UnmarshalYAML(decode func(any) error) error {
	type plain Input
	*in = Input{Type: Twist, Timeout: defaultCommandTimeout}
	return decode((*plain)(in))
}

// Lock is a Bool topic that, while true, shuts out every input of lower priority.
type Lock struct {
	Name     string  `yaml:"name"`
	Topic    string  `yaml:"topic"`
	Timeout  Seconds `yaml:"timeout"` // silence for this long counts as locked; zero never does
	Priority int     `yaml:"priority"`
}

// UnmarshalYAML fills in defaults.
func (l *Lock) UnmarshalYAML(decode func(any) error) error {
	type plain Lock
	*l = Lock{Priority: 256} // above every input
	return decode((*plain)(l))
}

// Output is where admitted commands go.
type Output struct {
	Topic string `yaml:"topic"`
	Type  string `yaml:"type"`
	// SpeedLimit is Nav2's topic. It is used only with people, docking, or shared or speed zones; empty turns it off.
	SpeedLimit string `yaml:"speed_limit"`
}

// Stops chooses how the base stops for each cause that is not a hazard. Hazards always stop it immediately.
type Stops struct {
	Silence string `yaml:"silence"`
	Lock    string `yaml:"lock"`
	Zero    string `yaml:"zero"`
}

func (p *Profile) checkCommands(c checker) {
	c.at("output", "topic").topic(p.Output.Topic)
	c.at("output", "type").choice(&p.Output.Type, Twist, TwistStamped)
	if p.Output.SpeedLimit != "" {
		c.at("output", "speed_limit").topic(p.Output.SpeedLimit)
	}
	c.at("stops", "silence").choice(&p.Stops.Silence, Immediate, Ramped)
	c.at("stops", "lock").choice(&p.Stops.Lock, Immediate, Ramped)
	c.at("stops", "zero").choice(&p.Stops.Zero, Immediate, Ramped)
	c.at("inputs").count(len(p.Inputs), 64)
	c.at("locks").count(len(p.Locks), 64)
	names, topics := map[string]bool{}, map[string]bool{p.Output.Topic: true}
	for i := range p.Inputs {
		in, c := &p.Inputs[i], c.item("inputs", i)
		c.at("name").unique(in.Name, names)
		c.at("topic").topic(in.Topic)
		c.at("topic").unique(in.Topic, topics)
		c.at("type").choice(&in.Type, Twist, TwistStamped)
		c.at("timeout").seconds(in.Timeout, 0.02, 60)
		c.at("priority").number(float64(in.Priority), 0, 255)
		c.at("max_speed").optional(in.MaxSpeed, 0.001, 10)
		c.at("max_turn_rate").optional(in.MaxTurnRate, 0.001, 20)
	}
	names = map[string]bool{}
	for i, lock := range p.Locks {
		c := c.item("locks", i)
		c.at("name").unique(lock.Name, names)
		c.at("topic").topic(lock.Topic)
		c.at("topic").unique(lock.Topic, topics)
		c.at("timeout").seconds(lock.Timeout, 0, 3600)
		c.at("priority").number(float64(lock.Priority), 0, 256)
	}
}
