// Package geom holds vectors, poses and outlines. Lengths are metres and angles radians.
package geom

import "math"

// Vec2 is a point or direction in the plane.
type Vec2 struct{ X, Y float64 }

// Unit is the direction at an angle counter-clockwise from +x.
func Unit(angle float64) Vec2 {
	sin, cos := math.Sincos(angle)
	return Vec2{cos, sin}
}

func (a Vec2) Add(b Vec2) Vec2      { return Vec2{a.X + b.X, a.Y + b.Y} }
func (a Vec2) Sub(b Vec2) Vec2      { return Vec2{a.X - b.X, a.Y - b.Y} }
func (a Vec2) Scale(k float64) Vec2 { return Vec2{a.X * k, a.Y * k} }
func (a Vec2) Dot(b Vec2) float64   { return a.X*b.X + a.Y*b.Y }
func (a Vec2) Cross(b Vec2) float64 { return a.X*b.Y - a.Y*b.X }
func (a Vec2) Len() float64         { return math.Sqrt(a.Dot(a)) }
func (a Vec2) Angle() float64       { return math.Atan2(a.Y, a.X) }
func (a Vec2) Finite() bool         { return Finite(a.X) && Finite(a.Y) }

// Left is a turned a quarter counter-clockwise.
func (a Vec2) Left() Vec2 { return Vec2{-a.Y, a.X} }

// Rotate turns a by the angle of the unit vector by.
func (a Vec2) Rotate(by Vec2) Vec2 { return Vec2{a.X*by.X - a.Y*by.Y, a.X*by.Y + a.Y*by.X} }

// Unrotate undoes Rotate.
func (a Vec2) Unrotate(by Vec2) Vec2 { return Vec2{a.Dot(by), by.Cross(a)} }

// NearestOnSegment is the point of the segment from a to b that is closest to p.
func NearestOnSegment(p, a, b Vec2) Vec2 {
	side := b.Sub(a)
	along, squared := p.Sub(a).Dot(side), side.Dot(side)
	switch {
	case along <= 0:
		return a
	case along >= squared:
		return b
	}
	return a.Add(side.Scale(along / squared))
}

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Pose2 places a frame in the plane. Heading is a unit vector, so that applying a pose costs no trigonometry.
type Pose2 struct{ At, Heading Vec2 }

// Origin2 is the pose that changes nothing.
func Origin2() Pose2 { return Pose2{Heading: Vec2{X: 1}} }

// NewPose2 builds a pose from a position and a yaw.
func NewPose2(x, y, yaw float64) Pose2 { return Pose2{Vec2{x, y}, Unit(yaw)} }

// Apply takes a point from the pose's own frame to its parent.
func (p Pose2) Apply(v Vec2) Vec2 { return v.Rotate(p.Heading).Add(p.At) }

// Unapply takes a point from the parent frame to the pose's own.
func (p Pose2) Unapply(v Vec2) Vec2 { return v.Sub(p.At).Unrotate(p.Heading) }

// Then is the pose reached by q, given in p's frame.
func (p Pose2) Then(q Pose2) Pose2 {
	cos, sin := p.Heading.X, p.Heading.Y // written out, so that it is inlined
	return Pose2{
		Vec2{q.At.X*cos - q.At.Y*sin + p.At.X, q.At.X*sin + q.At.Y*cos + p.At.Y},
		Vec2{q.Heading.X*cos - q.Heading.Y*sin, q.Heading.X*sin + q.Heading.Y*cos},
	}
}

// Inverse is the parent frame seen from the pose.
func (p Pose2) Inverse() Pose2 { return Pose2{p.Unapply(Vec2{}), Vec2{p.Heading.X, -p.Heading.Y}} }
