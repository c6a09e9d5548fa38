package geom

import "math"

// Vec3 is a point or direction in space.
type Vec3 struct{ X, Y, Z float64 }

func (a Vec3) Add(b Vec3) Vec3      { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vec3) Sub(b Vec3) Vec3      { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a Vec3) Scale(k float64) Vec3 { return Vec3{a.X * k, a.Y * k, a.Z * k} }
func (a Vec3) Dot(b Vec3) float64   { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }
func (a Vec3) Len() float64         { return math.Sqrt(a.Dot(a)) }
func (a Vec3) XY() Vec2             { return Vec2{a.X, a.Y} }
func (a Vec3) Finite() bool         { return Finite(a.X) && Finite(a.Y) && Finite(a.Z) }

func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

// Rotation is a frame's three axes, written in its parent.
type Rotation struct{ X, Y, Z Vec3 }

// FromQuaternion normalises a quaternion. It reports false for one that is not finite or is far from unit length.
func FromQuaternion(x, y, z, w float64) (Rotation, bool) {
	squared := x*x + y*y + z*z + w*w
	s := 2 / squared
	return Rotation{
		Vec3{1 - s*(y*y+z*z), s * (x*y + z*w), s * (x*z - y*w)},
		Vec3{s * (x*y - z*w), 1 - s*(x*x+z*z), s * (y*z + x*w)},
		Vec3{s * (x*z + y*w), s * (y*z - x*w), 1 - s*(x*x+y*y)},
	}, math.Abs(squared-1) < 0.1
}

// About is a turn about a unit axis.
func About(axis Vec3, angle float64) Rotation {
	sin, cos := math.Sincos(angle / 2)
	r, _ := FromQuaternion(axis.X*sin, axis.Y*sin, axis.Z*sin, cos)
	return r
}

// Apply takes a direction from the rotated frame to its parent.
func (r Rotation) Apply(v Vec3) Vec3 {
	return Vec3{
		r.X.X*v.X + r.Y.X*v.Y + r.Z.X*v.Z,
		r.X.Y*v.X + r.Y.Y*v.Y + r.Z.Y*v.Z,
		r.X.Z*v.X + r.Y.Z*v.Y + r.Z.Z*v.Z,
	}
}

// Then is the rotation reached by s, given in r's frame.
func (r Rotation) Then(s Rotation) Rotation {
	return Rotation{r.Apply(s.X), r.Apply(s.Y), r.Apply(s.Z)}
}

// Inverse is the parent's axes written in the rotated frame.
func (r Rotation) Inverse() Rotation {
	return Rotation{Vec3{r.X.X, r.Y.X, r.Z.X}, Vec3{r.X.Y, r.Y.Y, r.Z.Y}, Vec3{r.X.Z, r.Y.Z, r.Z.Z}}
}

// Pose3 places a frame in space.
type Pose3 struct {
	At   Vec3
	Axes Rotation
}

// Origin3 is the pose that changes nothing.
func Origin3() Pose3 { return Pose3{Axes: Rotation{Vec3{X: 1}, Vec3{Y: 1}, Vec3{Z: 1}}} }

// Apply takes a point from the pose's own frame to its parent.
func (p Pose3) Apply(v Vec3) Vec3 { return p.Axes.Apply(v).Add(p.At) }

// Then is the pose reached by q, given in p's frame.
func (p Pose3) Then(q Pose3) Pose3 { return Pose3{p.Apply(q.At), p.Axes.Then(q.Axes)} }

// Inverse is the parent frame seen from the pose.
func (p Pose3) Inverse() Pose3 {
	back := p.Axes.Inverse()
	return Pose3{back.Apply(p.At).Scale(-1), back}
}

// Flat is the pose seen from above.
func (p Pose3) Flat() Pose2 { return Pose2{p.At.XY(), Unit(p.Axes.X.XY().Angle())} }

// Lift is the planar pose as a pose in space.
func (p Pose2) Lift() Pose3 {
	h := p.Heading
	return Pose3{Vec3{p.At.X, p.At.Y, 0}, Rotation{Vec3{h.X, h.Y, 0}, Vec3{-h.Y, h.X, 0}, Vec3{Z: 1}}}
}
