package profile

// Kinds of people source.
const (
	Detections    = "detections"     // vision_msgs/Detection3DArray
	Poses         = "poses"          // geometry_msgs/PoseArray
	MovingReturns = "moving_returns" // no tracker: what moves in the sources is a person
)

// People turns on speed and separation monitoring. The letters are those of ISO/TS 15066.
type People struct {
	Type          string   `yaml:"type"`
	Topic         string   `yaml:"topic,omitempty"`
	MaxAge        Seconds  `yaml:"max_age"`
	Speed         float64  `yaml:"speed"`       // v_h, m/s
	Radius        float64  `yaml:"radius"`      // of a body
	Intrusion     float64  `yaml:"intrusion"`   // C
	Uncertainty   float64  `yaml:"uncertainty"` // Z_d + Z_r
	MinConfidence float64  `yaml:"min_confidence"`
	Adults        []string `yaml:"adults,flow"`   // class names
	Children      []string `yaml:"children,flow"` // class names
	Ignore        []string `yaml:"ignore,flow"`   // class names that are not people; any other is an unknown
	ChildMargin   float64  `yaml:"child_margin"`
	UnknownMargin float64  `yaml:"unknown_margin"`
	CrowdMargin   float64  `yaml:"crowd_margin"`
	CrowdDistance float64  `yaml:"crowd_distance"` // two or more people this near are a crowd
	RetreatSpeed  float64  `yaml:"retreat_speed"`  // m/s, always allowed away from a person
}

// UnmarshalYAML fills in defaults.
func (p *People) UnmarshalYAML(decode func(any) error) error {
	type plain People
	*p = People{
		Type: Detections, MaxAge: 0.5, Speed: 1.6, Radius: 0.25, Intrusion: 0.2, Uncertainty: 0.1, MinConfidence: 0.6,
		Adults: []string{"person", "adult", "human", "pedestrian"}, Children: []string{"child", "animal", "dog", "cat"},
		ChildMargin: 0.5, UnknownMargin: 0.3, CrowdMargin: 0.3, CrowdDistance: 2, RetreatSpeed: 0.25,
	}
	return decode((*plain)(p))
}

func (p *People) check(c checker) {
	c.at("type").choice(&p.Type, Detections, Poses, MovingReturns)
	if p.Type != MovingReturns {
		c.at("topic").topic(p.Topic)
	} else if p.Topic != "" {
		c.at("topic").fail("has no use with moving_returns, which reads the sources")
	}
	c.at("max_age").seconds(p.MaxAge, 0.01, 5)
	c.at("speed").number(p.Speed, 0.1, 10)
	c.at("radius").number(p.Radius, 0, 2)
	c.at("intrusion").number(p.Intrusion, 0, 5)
	c.at("uncertainty").number(p.Uncertainty, 0, 5)
	c.at("min_confidence").number(p.MinConfidence, 0, 1)
	c.at("child_margin").number(p.ChildMargin, 0, 5)
	c.at("unknown_margin").number(p.UnknownMargin, 0, 5)
	c.at("crowd_margin").number(p.CrowdMargin, 0, 5)
	c.at("crowd_distance").number(p.CrowdDistance, 0, 20)
	c.at("retreat_speed").number(p.RetreatSpeed, 0.01, 2)
}
