package profile

import "motionshield/internal/geom"

// Kinds of drive.
const (
	Differential = "differential"
	Holonomic    = "holonomic"
)

// Base describes a mobile base. Zero means "not given".
type Base struct {
	Drive            string  `yaml:"drive"`
	Footprint        Corners `yaml:"footprint,omitempty,flow"`
	Radius           float64 `yaml:"radius,omitempty"`
	Margin           float64 `yaml:"margin"`
	MaxSpeed         float64 `yaml:"max_speed"`
	MaxTurnRate      float64 `yaml:"max_turn_rate"`
	Braking          float64 `yaml:"braking"`      // m/s²
	TurnBraking      float64 `yaml:"turn_braking"` // rad/s²
	ReactionTime     Seconds `yaml:"reaction_time"`
	CommandTimeout   Seconds `yaml:"command_timeout,omitempty"`   // the base's own; it stands in for the dead man
	Acceleration     float64 `yaml:"acceleration,omitempty"`      // m/s²
	TurnAcceleration float64 `yaml:"turn_acceleration,omitempty"` // rad/s²
	Deceleration     float64 `yaml:"deceleration,omitempty"`      // m/s², of a ramped stop
	TurnDeceleration float64 `yaml:"turn_deceleration,omitempty"` // rad/s², of a ramped stop
	EscapeSpeed      float64 `yaml:"escape_speed"`                // m/s, of the body's fastest point
	CreepDistance    float64 `yaml:"creep_distance,omitempty"`    // into unseen space

	// Outline is the footprint or the circle.
	Outline geom.Outline `yaml:"-" json:"-"`
}

// UnmarshalYAML fills in defaults. This older form keeps the decoder's check for unknown keys.
func (b *Base) UnmarshalYAML(decode func(any) error) error {
	type plain Base
	*b = Base{Drive: Differential, Margin: 0.02, ReactionTime: 0.1, EscapeSpeed: 0.05}
	return decode((*plain)(b))
}

// Unfilled lists the keys that have no safe default and are not given. The base is held until there are none.
func (p *Profile) Unfilled() []string {
	var keys []string
	for _, key := range []struct {
		name  string
		given bool
	}{
		{"base.footprint", p.Base.Outline.Reach > 0},
		{"base.max_speed", p.Base.MaxSpeed > 0},
		{"base.max_turn_rate", p.Base.MaxTurnRate > 0},
		{"base.braking", p.Base.Braking > 0},
		{"base.turn_braking", p.Base.TurnBraking > 0},
		{"sources", len(p.Sources) > 0},
	} {
		if !key.given {
			keys = append(keys, key.name)
		}
	}
	return keys
}

func (b *Base) check(c checker) {
	c.at("drive").choice(&b.Drive, Differential, Holonomic)
	if len(b.Footprint) > 0 || b.Radius != 0 {
		b.Outline = c.outline("footprint", b.Footprint, b.Radius, 64, 10)
	}
	c.at("margin").number(b.Margin, 0.005, 2)
	c.at("max_speed").optional(b.MaxSpeed, 0.01, 10)
	c.at("max_turn_rate").optional(b.MaxTurnRate, 0.01, 20)
	c.at("braking").optional(b.Braking, 0.05, 20)
	c.at("turn_braking").optional(b.TurnBraking, 0.05, 100)
	c.at("reaction_time").seconds(b.ReactionTime, 0, 2)
	c.at("command_timeout").optional(float64(b.CommandTimeout), 0.1, 5)
	c.at("acceleration").optional(b.Acceleration, 0.01, 100)
	c.at("turn_acceleration").optional(b.TurnAcceleration, 0.01, 100)
	c.at("deceleration").optional(b.Deceleration, 0.05, 100)
	c.at("turn_deceleration").optional(b.TurnDeceleration, 0.05, 100)
	c.at("escape_speed").number(b.EscapeSpeed, 0.01, 0.25)
	c.at("creep_distance").number(b.CreepDistance, 0, 2)
}
