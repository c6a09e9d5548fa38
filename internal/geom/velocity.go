package geom

import "math"

// Velocity is a planar twist in the body frame.
type Velocity struct {
	Linear Vec2    // m/s
	Turn   float64 // rad/s
}

func (v Velocity) Add(w Velocity) Velocity  { return Velocity{v.Linear.Add(w.Linear), v.Turn + w.Turn} }
func (v Velocity) Sub(w Velocity) Velocity  { return Velocity{v.Linear.Sub(w.Linear), v.Turn - w.Turn} }
func (v Velocity) Scale(k float64) Velocity { return Velocity{v.Linear.Scale(k), v.Turn * k} }
func (v Velocity) IsZero() bool             { return v == Velocity{} }
func (v Velocity) Finite() bool             { return v.Linear.Finite() && Finite(v.Turn) }
func (v Velocity) Speed() float64           { return v.Linear.Len() }
func (v Velocity) TurnRate() float64        { return math.Abs(v.Turn) }

// At is the velocity of the body point p.
func (v Velocity) At(p Vec2) Vec2 { return v.Linear.Add(p.Left().Scale(v.Turn)) }

// After is the pose reached by holding v for the given time.
func (v Velocity) After(seconds float64) Pose2 {
	half := v.Turn * seconds / 2
	var midway Vec2
	var chord float64               // sin(half) / half
	if s := half * half; s < 0.01 { // the series are exact to rounding here, and hold at zero
		chord = 1 + s*(-1.0/6+s*(1.0/120+s*(-1.0/5040+s*(1.0/362880))))
		midway = Vec2{1 + s*(-1.0/2+s*(1.0/24+s*(-1.0/720+s*(1.0/40320)))), half * chord}
	} else {
		midway = Unit(half)
		chord = midway.Y / half
	}
	return Pose2{v.Linear.Rotate(midway).Scale(seconds * chord), midway.Rotate(midway)}
}

// Gliding is the pose reached while v changes evenly by change. It is good to a twenty-thousandth of the way covered.
// Past 64 radians it is not a number.
func (v Velocity) Gliding(change Velocity, seconds float64) Pose2 {
	// The heading is a·τ + b·(τ² - ¼)/2 for τ from -½ to ½. These are series for the integral of the velocity along it.
	a, b := (v.Turn+change.Turn/2)*seconds, change.Turn*seconds
	aa, bb := a*a, b*b
	if aa+bb > 1 {
		if aa+bb > 64*64 {
			return Pose2{Vec2{math.NaN(), math.NaN()}, Vec2{math.NaN(), math.NaN()}}
		}
		change = change.Scale(0.5)
		return v.Gliding(change, seconds/2).Then(v.Add(change).Gliding(change, seconds/2))
	}
	steady := Vec2{1 + aa*(-1.0/24+aa*(1.0/1920)) - bb*(1.0/240), b * (aa*(1.0/480) - 1.0/12 + bb*(1.0/6720))}
	changing := Vec2{a * b * (1.0 / 240), a * (1.0/12 - aa*(1.0/480) - bb*(1.0/6720))}
	chord := v.Linear.Add(change.Linear.Scale(0.5)).Rotate(steady).Add(change.Linear.Rotate(changing))
	midway := Vec2{
		1 + aa*(-1.0/8+aa*(1.0/384+aa*(-1.0/46080))),
		a * (0.5 + aa*(-1.0/48+aa*(1.0/3840+aa*(-1.0/645120)))),
	}
	return Pose2{chord.Rotate(midway).Scale(seconds), midway.Rotate(midway)}
}
