package profile

import (
	"math"
	"slices"
	"strings"
)

// Kinds of source.
const (
	Scan  = "scan"
	Cloud = "cloud"
	Range = "range"
	Grid  = "grid"
)

// Odometry names the topic that gives the base's pose and velocity.
type Odometry struct {
	Topic  string  `yaml:"topic"`
	MaxAge Seconds `yaml:"max_age"`
}

// Source is one sensor of obstacles and free space.
type Source struct {
	Name          string   `yaml:"name"`
	Type          string   `yaml:"type"`
	Topic         string   `yaml:"topic"`
	MaxAge        Seconds  `yaml:"max_age"`
	MinRange      float64  `yaml:"min_range"`
	MaxRange      float64  `yaml:"max_range"`
	NoReturnRange float64  `yaml:"no_return_range"`
	FieldOfView   float64  `yaml:"field_of_view"`         // about the sensor's forward axis
	SelfFilter    *float64 `yaml:"self_filter,omitempty"` // returns this near the footprint, or in it, are the robot
	ConfirmFrames int      `yaml:"confirm_frames"`
	ReleaseFrames int      `yaml:"release_frames"`
	MinHeight     float64  `yaml:"min_height"` // cloud, in the base frame
	MaxHeight     float64  `yaml:"max_height"`
	EmptyIsClear  bool     `yaml:"empty_is_clear"` // cloud that holds obstacles only; grid whose free cells were all seen
	Occupied      int      `yaml:"occupied"`       // grid: the lowest value that is an obstacle
}

// UnmarshalYAML fills in defaults.
func (s *Source) UnmarshalYAML(decode func(any) error) error {
	type plain Source
	*s = Source{
		Type: Scan, MaxAge: 0.45, MaxRange: 100, FieldOfView: 2 * math.Pi,
		ConfirmFrames: 1, ReleaseFrames: 1, MinHeight: 0.05, MaxHeight: 2, Occupied: 65,
	}
	if err := decode((*plain)(s)); err != nil || !strings.EqualFold(s.Type, Cloud) {
		return err
	}
	// A depth camera is blind up close, and most clouds show part of the robot.
	s.MinRange, s.SelfFilter = 0.4, new(float64)
	return decode((*plain)(s))
}

// Memory says how long the shield trusts what it no longer sees.
type Memory struct {
	Free      Seconds `yaml:"free"`
	Obstacles Seconds `yaml:"obstacles"`
	BlindRing float64 `yaml:"blind_ring"` // around the body: free at start-up, and never forgotten
}

func (p *Profile) checkSensing(c checker) {
	c.at("odometry", "topic").topic(p.Odometry.Topic)
	c.at("odometry", "max_age").seconds(p.Odometry.MaxAge, 0.01, 2)
	c.at("memory", "free").seconds(p.Memory.Free, 0, 600)
	c.at("memory", "obstacles").seconds(p.Memory.Obstacles, p.Memory.Free, 3600)
	c.at("memory", "blind_ring").number(p.Memory.BlindRing, 0, 1)
	c.at("sources").count(len(p.Sources), 256)
	names := map[string]bool{}
	for i := range p.Sources {
		s, c := &p.Sources[i], c.item("sources", i)
		c.at("name").unique(s.Name, names)
		c.at("type").choice(&s.Type, Scan, Cloud, Range, Grid)
		c.at("topic").topic(s.Topic)
		c.at("max_age").seconds(s.MaxAge, 0.01, 5)
		c.at("min_range").number(s.MinRange, 0, 10)
		c.at("max_range").number(s.MaxRange, s.MinRange, 1000)
		c.at("no_return_range").number(s.NoReturnRange, 0, s.MaxRange)
		c.at("field_of_view").number(s.FieldOfView, 0.01, 6.3)
		c.at("confirm_frames").number(float64(s.ConfirmFrames), 1, 10)
		c.at("release_frames").number(float64(s.ReleaseFrames), 1, 100)
		c.at("min_height").number(s.MinHeight, -10, 10)
		c.at("max_height").number(s.MaxHeight, s.MinHeight+0.01, 20)
		c.at("occupied").number(float64(s.Occupied), 1, 100)
		if s.SelfFilter != nil && p.Base != nil { // any wider, and it would hide what the base has stopped at
			c.at("self_filter").number(*s.SelfFilter, 0, p.Base.Margin/2)
		}
		if s.Type == Grid && (s.ConfirmFrames > 1 || s.ReleaseFrames > 1 || s.SelfFilter != nil || s.FieldOfView != 2*math.Pi ||
			s.MinRange > 0 || s.NoReturnRange > 0) {
			c.fail("is a grid, which takes only topic, max_age, occupied and empty_is_clear")
		}
	}
	if p.People != nil && strings.EqualFold(p.People.Type, MovingReturns) && !p.HasLidarOrCamera() {
		c.at("people", "type").fail("is moving_returns, which needs a scan or a cloud among the sources")
	}
}

// HasLidarOrCamera reports whether any source is a scan or a cloud.
func (p *Profile) HasLidarOrCamera() bool {
	return slices.ContainsFunc(p.Sources, func(s Source) bool { return s.Type == Scan || s.Type == Cloud })
}
