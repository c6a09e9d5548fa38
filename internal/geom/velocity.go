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
	if half == 0 {
		return Pose2{v.Linear.Scale(seconds), Vec2{X: 1}}
	}
	midway := Unit(half)
	return Pose2{v.Linear.Rotate(midway).Scale(seconds * (midway.Y / half)), midway.Rotate(midway)}
}
