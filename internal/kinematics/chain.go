// Package kinematics places an arm's links from its joint positions, and bounds how far and fast they can move.
package kinematics

import (
	"fmt"
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/internal/urdf"
)

// Chain is a robot seen through the joints that one controller commands.
type Chain struct {
	Robot *urdf.Robot
	// Joints are the commanded ones, with limits narrowed by those of the joints that mimic them.
	Joints []urdf.Joint
	frames []frame // the root, then one for each commanded joint and mimic, parents first
	mounts []mount // one for each link
}

// frame turns about, or slides along, its own z axis.
type frame struct {
	parent, link       int
	origin             geom.Pose3
	slides             bool
	joint              int // index in Joints
	multiplier, offset float64
}

// mount fixes a link to a frame, with every joint between them that is not commanded at zero.
type mount struct {
	frame  int
	offset geom.Pose3
}

// NewChain takes the names of the commanded joints, in the order that position lists will use.
func NewChain(robot *urdf.Robot, names []string) (*Chain, error) {
	c := &Chain{Robot: robot, frames: []frame{{}}, mounts: []mount{{offset: geom.Origin3()}}}
	for _, name := range names {
		joint := robot.JointNamed(name)
		if joint == nil || !joint.Moves() || joint.Mimic != nil {
			return nil, fmt.Errorf("the robot has no independent moving joint named %q", name)
		}
		c.Joints = append(c.Joints, *joint)
	}
	for i := 1; i < len(robot.Links); i++ {
		joint, parent := &robot.Links[i].Joint, c.mounts[robot.Links[i].Parent]
		follows := urdf.Mimic{Leader: joint.Name, Multiplier: 1}
		if joint.Mimic != nil {
			follows = *joint.Mimic
		}
		origin, index := parent.offset.Then(joint.Origin), slices.Index(names, follows.Leader)
		if index < 0 {
			c.mounts = append(c.mounts, mount{parent.frame, origin})
			continue
		}
		if loose := c.looseAbove(robot.Links[i].Parent); loose != nil {
			return nil, fmt.Errorf("joint %q carries %q, so it must be among the arm's joints too", loose.Name, joint.Name)
		}
		onAxis := geom.Pose3{Axes: solid.Facing(joint.Axis)}
		c.mounts = append(c.mounts, mount{len(c.frames), onAxis.Inverse()})
		c.frames = append(c.frames, frame{
			parent.frame, i, origin.Then(onAxis), joint.Kind == urdf.Prismatic, index, follows.Multiplier, follows.Offset,
		})
		narrow(&c.Joints[index], joint, follows)
	}
	return c, nil
}

// looseAbove is a joint that is not commanded yet can move a link against its frame, or nil.
func (c *Chain) looseAbove(link int) *urdf.Joint {
	for top := c.frames[c.mounts[link].frame].link; link != top; link = c.Robot.Links[link].Parent {
		if joint := &c.Robot.Links[link].Joint; joint.Kind != urdf.Fixed {
			return joint
		}
	}
	return nil
}

func narrow(leader, follower *urdf.Joint, by urdf.Mimic) {
	if by.Multiplier == 0 {
		return
	}
	a, b := (follower.Lower-by.Offset)/by.Multiplier, (follower.Upper-by.Offset)/by.Multiplier
	leader.Lower, leader.Upper = max(leader.Lower, min(a, b)), min(leader.Upper, max(a, b))
	if follower.Velocity > 0 {
		leader.Velocity = min(leader.Velocity, follower.Velocity/math.Abs(by.Multiplier))
	}
}

// Posture is the pose of each of a chain's frames in the root link's frame.
type Posture []geom.Pose3

// Place computes the posture at some joint positions. It reuses into, which may be nil.
func (c *Chain) Place(positions []float64, into Posture) Posture {
	into = slices.Grow(into[:0], len(c.frames))[:len(c.frames)]
	into[0] = geom.Origin3()
	for i := 1; i < len(c.frames); i++ {
		f, pose := &c.frames[i], &into[i]
		parent, position := &into[f.parent], f.multiplier*positions[f.joint]+f.offset
		x := f.origin.Axes.X
		pose.At, pose.Axes.Z = parent.At.Add(parent.Axes.Apply(f.origin.At)), parent.Axes.Apply(f.origin.Axes.Z)
		if f.slides {
			pose.At = pose.At.Add(pose.Axes.Z.Scale(position))
		} else {
			sin, cos := math.Sincos(position)
			x = x.Scale(cos).Add(f.origin.Axes.Y.Scale(sin))
		}
		pose.Axes.X = parent.Axes.Apply(x)
		pose.Axes.Y = pose.Axes.Z.Cross(pose.Axes.X)
	}
	return into
}

// LinkPose is where a link is, in the root link's frame.
func (c *Chain) LinkPose(posture Posture, link int) geom.Pose3 {
	return posture[c.mounts[link].frame].Then(c.mounts[link].offset)
}

// Twist is a frame's turn rate, and the velocity of the point of it that is at the root's origin.
type Twist struct{ Turn, Shift geom.Vec3 }

// At is the velocity of the frame's point that is at p.
func (t *Twist) At(p geom.Vec3) geom.Vec3 { return t.Shift.Add(t.Turn.Cross(p)) }

// Twists computes each frame's motion from the joint velocities. It reuses into, which may be nil.
func (c *Chain) Twists(posture Posture, velocities []float64, into []Twist) []Twist {
	into = append(into[:0], Twist{})
	for i := 1; i < len(c.frames); i++ {
		into = append(into, c.added(into[c.frames[i].parent], posture, i, velocities[c.frames[i].joint]))
	}
	return into
}

// Jacobian writes a link's twist for a unit of speed of each joint.
func (c *Chain) Jacobian(posture Posture, link int, into []Twist) {
	clear(into)
	for i := c.mounts[link].frame; i != 0; i = c.frames[i].parent {
		joint := &into[c.frames[i].joint]
		*joint = c.added(*joint, posture, i, 1)
	}
}

// added is a twist and that of one frame, whose joint has some velocity.
func (c *Chain) added(to Twist, posture Posture, frame int, velocity float64) Twist {
	along := posture[frame].Axes.Z.Scale(c.frames[frame].multiplier * velocity)
	if c.frames[frame].slides {
		return Twist{to.Turn, to.Shift.Add(along)}
	}
	return Twist{to.Turn.Add(along), to.Shift.Add(posture[frame].At.Cross(along))}
}

// levers bounds, for each frame, how far a ball fixed to one frame moves per unit of that frame's motion, in any posture.
func (c *Chain) levers(from int, centre geom.Vec3, radius float64) []float64 {
	levers := make([]float64, len(c.frames))
	for i := from; i != 0; i = c.frames[i].parent {
		levers[i], centre, radius = c.swing(i, centre, radius, 1)
		centre = c.frames[i].origin.Apply(centre)
	}
	return levers
}

// leversDown is levers about the frames that hang from the ball's own, as far as one of them.
func (c *Chain) leversDown(from, to int, centre geom.Vec3, radius float64) []float64 {
	var path []int
	for i := to; i != from; i = c.frames[i].parent {
		path = append(path, i)
	}
	levers := make([]float64, len(c.frames))
	for _, i := range slices.Backward(path) {
		levers[i], centre, radius = c.swing(i, c.frames[i].origin.Inverse().Apply(centre), radius, -1)
	}
	return levers
}

// swing is a ball's lever about a frame, and a ball that holds it wherever that frame's motion takes it.
func (c *Chain) swing(frame int, centre geom.Vec3, radius, sense float64) (lever float64, _ geom.Vec3, _ float64) {
	if f := &c.frames[frame]; f.slides {
		joint := &c.Robot.Links[f.link].Joint
		return 1, centre.Add(geom.Vec3{Z: sense * (joint.Lower + joint.Upper) / 2}), radius + (joint.Upper-joint.Lower)/2
	}
	radius += centre.XY().Len()
	return radius, geom.Vec3{Z: centre.Z}, radius
}

// byJoint sums levers over the frames that each joint drives.
func (c *Chain) byJoint(levers []float64) []float64 {
	sums := make([]float64, len(c.Joints))
	for i := 1; i < len(c.frames); i++ {
		sums[c.frames[i].joint] += levers[i] * math.Abs(c.frames[i].multiplier)
	}
	return sums
}

// meeting is the lowest frame that carries both.
func (c *Chain) meeting(a, b int) int {
	for a != b {
		a, b = min(a, b), c.frames[max(a, b)].parent
	}
	return a
}
