package profile

import "motionshield/internal/geom"

// Kinds of zone. The first three lie in the map frame; the rest move with the robot and react to obstacles in them.
const (
	KeepOut = "keep_out"
	Shared  = "shared"
	Speed   = "speed"
	Stop    = "stop"
	Slow    = "slow"
	Limit   = "limit"
)

// sharedZoneSpeed is the usual reduced speed near people, m/s.
const sharedZoneSpeed = 0.25

// Zone is a region with a rule.
type Zone struct {
	Name        string  `yaml:"name"`
	Type        string  `yaml:"type"`
	Polygon     Corners `yaml:"polygon,omitempty,flow"`
	Radius      float64 `yaml:"radius,omitempty"` // robot-fixed zones
	Mask        string  `yaml:"mask,omitempty"`   // a Nav2 map file
	MaxSpeed    float64 `yaml:"max_speed,omitempty"`
	MaxTurnRate float64 `yaml:"max_turn_rate,omitempty"` // limit
	Ratio       float64 `yaml:"ratio,omitempty"`         // slow
	MinPoints   int     `yaml:"min_points,omitempty"`    // robot-fixed zones
	// A speed mask's cell gives MaskBase + MaskMultiplier * value, in m/s or as a percentage of base.max_speed.
	MaskBase       float64 `yaml:"mask_base,omitempty"`
	MaskMultiplier float64 `yaml:"mask_multiplier,omitempty"`
	MaskPercent    bool    `yaml:"mask_percent,omitempty"`

	// Outline is the polygon or the circle.
	Outline geom.Outline `yaml:"-" json:"-"`
}

// RobotFixed reports whether the zone moves with the robot.
func (z *Zone) RobotFixed() bool { return z.Type == Stop || z.Type == Slow || z.Type == Limit }

// Docking lets a pose on a topic hide one small region for a while.
type Docking struct {
	Topic    string  `yaml:"topic"`
	Radius   float64 `yaml:"radius"`
	MaxSpeed float64 `yaml:"max_speed"` // m/s, of the body's fastest point
	Duration Seconds `yaml:"duration"`
}

// UnmarshalYAML fills in defaults.
func (d *Docking) UnmarshalYAML(decode func(any) error) error {
	type plain Docking
	*d = Docking{Topic: "~/dock", Radius: 0.25, MaxSpeed: 0.05, Duration: 30}
	return decode((*plain)(d))
}

func (p *Profile) checkZones(c checker) {
	if d := p.Docking; d != nil {
		c.at("docking", "topic").topic(d.Topic)
		c.at("docking", "radius").number(d.Radius, 0.01, 0.75)
		c.at("docking", "max_speed").number(d.MaxSpeed, 0.01, 0.15)
		c.at("docking", "duration").seconds(d.Duration, 0.1, 300)
	}
	if !c.at("zones").count(len(p.Zones), 1024) {
		return
	}
	names := map[string]bool{}
	for i := range p.Zones {
		c.item("zones", i).at("name").unique(p.Zones[i].Name, names)
		p.Zones[i].check(c.item("zones", i))
	}
}

func (z *Zone) check(c checker) {
	c.at("type").choice(&z.Type, KeepOut, Shared, Speed, Stop, Slow, Limit)
	switch {
	case z.RobotFixed():
		z.Outline = c.outline("polygon", z.Polygon, z.Radius, 256, 20)
		c.at("min_points").number(float64(z.MinPoints), 0, 10000)
		z.MinPoints = max(z.MinPoints, 1)
	case (z.Mask == "") == (len(z.Polygon) == 0):
		c.fail("needs either a polygon or a mask")
	case z.Mask == "":
		z.Outline = c.outline("polygon", z.Polygon, z.Radius, 1024, 2000)
	}
	if z.Type == Shared && z.MaxSpeed == 0 {
		z.MaxSpeed = sharedZoneSpeed
	}
	z.checkLimits(c)
}

func (z *Zone) checkLimits(c checker) {
	speedMask := z.Type == Speed && z.Mask != ""
	for _, key := range []struct {
		name        string
		given, used bool
	}{
		{"mask", z.Mask != "", !z.RobotFixed()},
		{"radius", z.Radius != 0, z.RobotFixed()},
		{"min_points", z.MinPoints != 0, z.RobotFixed()},
		{"max_speed", z.MaxSpeed != 0, z.Type == Shared || z.Type == Limit || z.Type == Speed && !speedMask},
		{"max_turn_rate", z.MaxTurnRate != 0, z.Type == Limit},
		{"ratio", z.Ratio != 0, z.Type == Slow},
		{"mask_base", z.MaskBase != 0, speedMask},
		{"mask_multiplier", z.MaskMultiplier != 0, speedMask},
		{"mask_percent", z.MaskPercent, speedMask},
	} {
		if key.given && !key.used {
			c.at(key.name).fail("has no use in this %s zone", z.Type)
		}
	}
	switch {
	case speedMask:
		c.at("mask_base").number(z.MaskBase, 0, 100)
		c.at("mask_multiplier").number(z.MaskMultiplier, -100, 100)
		if z.MaskBase == 0 && z.MaskMultiplier == 0 {
			c.fail("needs mask_base and mask_multiplier, as given to Nav2's costmap filter info server")
		}
	case z.Type == Slow:
		c.at("ratio").number(z.Ratio, 0.01, 1)
	case z.Type == Shared || z.Type == Speed || z.Type == Limit:
		c.at("max_speed").number(z.MaxSpeed, 0.001, 10)
		c.at("max_turn_rate").optional(z.MaxTurnRate, 0.001, 20)
	}
}
