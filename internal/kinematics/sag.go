package kinematics

import (
	"math"

	"motionshield/internal/geom"
)

// Swings are the frames on the way to a part, each with the lever of the part's surface about it.
type Swings []swing

type swing struct {
	frame int
	lever float64
}

// Sag bounds how far any point of a part strays from a straight line while the joints shift by some amounts, and stray by
// some amounts from their own straight line. It is infinite where there are no swings.
func (c *Chain) Sag(swings Swings, shifts, strays []float64) float64 {
	if swings == nil {
		return math.Inf(1)
	}
	return c.SagAlong(geom.Vec3{}, nil, swings, shifts, strays)
}

// SagAlong is Sag along one direction of the root's frame, from a posture. A joint counts only as far as it can move
// a point that way, so one that turns about the direction counts for nothing. With no posture each counts in full.
func (c *Chain) SagAlong(direction geom.Vec3, from Posture, swings Swings, shifts, strays []float64) float64 {
	var sag, earlier, tilt float64 // tilt is how far the earlier joints can turn an axis against the direction
	for _, s := range swings {
		f := &c.frames[s.frame]
		share, ratio := 1.0, math.Abs(f.multiplier)
		shift, stray := ratio*shifts[f.joint], ratio*strays[f.joint]
		if from != nil && tilt < 1 {
			if axis := from[s.frame].Axes.Z; f.slides {
				share = math.Abs(direction.Dot(axis)) + tilt
			} else {
				share = direction.Cross(axis).Len() + tilt
			}
			if share > 1 {
				share = 1
			}
		}
		if sag += s.lever * (share*stray + shift*(share*shift+2*earlier)/8); !f.slides {
			earlier, tilt = earlier+share*shift, tilt+share*(shift+stray)
		}
	}
	return sag
}
