// Package urdf reads robot descriptions: URDF, the meshes it names, and SRDF.
package urdf

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"motionshield/internal/bounded"
	"motionshield/internal/geom"
)

// Limits on what is read.
const (
	MaxBytes  = 16 << 20
	MaxLinks  = 1000
	maxNumber = 1e9 // also keeps every product of two numbers finite
)

// Robot is a tree of links. Each link comes after its parent, so the first is the root.
type Robot struct {
	Name  string
	Links []Link
}

// Link is one rigid part, with the joint that attaches it to its parent.
type Link struct {
	Name         string
	Parent       int // -1 for the root
	Joint        Joint
	Mass         float64
	CentreOfMass geom.Vec3
	Collisions   []Shape
}

// JointKind is how a joint moves.
type JointKind string

// The kinds of joint that URDF defines.
const (
	Fixed      JointKind = "fixed"
	Revolute   JointKind = "revolute"
	Continuous JointKind = "continuous"
	Prismatic  JointKind = "prismatic"
	Floating   JointKind = "floating"
	Planar     JointKind = "planar"
)

// Joint places a link on its parent. A limit that the file does not give is zero.
type Joint struct {
	Name             string
	Kind             JointKind
	Origin           geom.Pose3
	Axis             geom.Vec3 // unit length
	Lower, Upper     float64   // infinite for a continuous joint
	Velocity, Effort float64
	Mimic            *Mimic
}

// Mimic ties a joint's position to another's: Multiplier × leader + Offset.
type Mimic struct {
	Leader             string
	Multiplier, Offset float64
}

// Moves reports whether the joint has one position.
func (j *Joint) Moves() bool {
	return j.Kind == Revolute || j.Kind == Continuous || j.Kind == Prismatic
}

// At is the child link's pose in its parent's frame.
func (j *Joint) At(position float64) geom.Pose3 {
	motion := geom.Origin3()
	if j.Kind == Prismatic {
		motion.At = j.Axis.Scale(position)
	} else if j.Moves() {
		motion.Axes = geom.About(j.Axis, position)
	}
	return j.Origin.Then(motion)
}

// LinkNamed is the index of a link, or -1.
func (r *Robot) LinkNamed(name string) int {
	for i := range r.Links {
		if r.Links[i].Name == name {
			return i
		}
	}
	return -1
}

// LinkOn is the index of the link that a joint attaches, or -1.
func (r *Robot) LinkOn(joint string) int {
	for i := 1; i < len(r.Links); i++ {
		if r.Links[i].Joint.Name == joint {
			return i
		}
	}
	return -1
}

// JointNamed is the joint of that name, or nil.
func (r *Robot) JointNamed(name string) *Joint {
	if link := r.LinkOn(name); link >= 0 {
		return &r.Links[link].Joint
	}
	return nil
}

// Below reports whether a link is the ancestor or hangs from it.
func (r *Robot) Below(link, ancestor int) bool {
	for link > ancestor {
		link = r.Links[link].Parent
	}
	return link == ancestor
}

// Load reads a URDF file.
func Load(path string) (*Robot, error) {
	text, err := bounded.ReadFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	robot, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return robot, nil
}

// Parse reads URDF text. Xacro must have been expanded already.
func Parse(text []byte) (*Robot, error) {
	root, err := parseRobot(text)
	if err != nil {
		return nil, err
	}
	linkElements, joints := root.all("link"), root.all("joint")
	if len(linkElements) == 0 || len(linkElements) > MaxLinks {
		return nil, root.errorf("it has %d links; from 1 to %d are supported", len(linkElements), MaxLinks)
	}
	var in reader
	links := map[string]*Link{}
	for _, e := range linkElements {
		link := in.link(e)
		if links[link.Name] != nil {
			in.fail(e, "link %q is defined twice", link.Name)
		}
		links[link.Name] = &link
	}
	children, named := map[string][]string{}, map[string]bool{}
	for _, e := range joints {
		joint := in.joint(e)
		parent, child := in.text(in.child(e, "parent"), "link"), in.text(in.child(e, "child"), "link")
		switch {
		case links[parent] == nil || links[child] == nil:
			in.fail(e, "joint %q joins %q to %q, and one of those links is not defined", joint.Name, parent, child)
		case links[child].Joint.Name != "":
			in.fail(e, "link %q has two parents", child)
		case named[joint.Name]:
			in.fail(e, "joint %q is defined twice", joint.Name)
		default:
			links[child].Joint, named[joint.Name] = joint, true
			children[parent] = append(children[parent], child)
		}
	}
	if in.err != nil {
		return nil, in.err
	}
	robot := &Robot{Name: root.attribute("name")}
	var roots []string
	for _, e := range linkElements {
		if name := e.attribute("name"); links[name].Joint.Name == "" {
			roots = append(roots, name)
		}
	}
	if len(roots) != 1 {
		return nil, fmt.Errorf("exactly one link must have no parent, but %d have none: %s", len(roots), strings.Join(roots, ", "))
	}
	robot.attach(roots[0], -1, links, children)
	if len(robot.Links) != len(links) {
		return nil, errors.New("its joints form a loop")
	}
	return robot, robot.resolveMimics()
}

func (r *Robot) attach(name string, parent int, links map[string]*Link, children map[string][]string) {
	index := len(r.Links)
	links[name].Parent = parent
	r.Links = append(r.Links, *links[name])
	for _, child := range children[name] {
		r.attach(child, index, links, children)
	}
}

// resolveMimics makes every mimic name a leader that follows nobody.
func (r *Robot) resolveMimics() error {
	for i := range r.Links {
		joint := &r.Links[i].Joint
		for mimic, hops := joint.Mimic, 0; mimic != nil; hops++ {
			leader := r.JointNamed(mimic.Leader)
			if leader == nil || !leader.Moves() || leader == joint || hops > len(r.Links) {
				return fmt.Errorf("joint %q mimics %q, which is not an independent moving joint", joint.Name, mimic.Leader)
			}
			next := leader.Mimic
			if next == nil {
				break
			}
			*mimic = Mimic{next.Leader, mimic.Multiplier * next.Multiplier, mimic.Multiplier*next.Offset + mimic.Offset}
		}
	}
	return nil
}

func (in *reader) link(e *element) Link {
	link := Link{Name: in.text(e, "name"), Joint: Joint{Kind: Fixed, Origin: geom.Origin3()}}
	if inertial := e.first("inertial"); inertial != nil {
		link.Mass, link.CentreOfMass = in.size(inertial.first("mass"), "value"), in.origin(inertial).At
	}
	for _, collision := range e.all("collision") {
		link.Collisions = append(link.Collisions, in.shape(collision))
	}
	return link
}

func (in *reader) joint(e *element) Joint {
	limit := e.first("limit")
	joint := Joint{
		Name: in.text(e, "name"), Kind: JointKind(in.text(e, "type")), Origin: in.origin(e),
		Axis:  in.vector(e.first("axis"), "xyz", geom.Vec3{X: 1}),
		Lower: in.number(limit, "lower", 0), Upper: in.number(limit, "upper", 0),
		Velocity: in.bound(limit, "velocity"), Effort: in.bound(limit, "effort"),
	}
	switch joint.Kind {
	case Fixed, Floating, Planar:
		return joint
	case Continuous:
		joint.Lower, joint.Upper = math.Inf(-1), math.Inf(1)
	case Revolute, Prismatic:
		if in.child(e, "limit"); joint.Lower > joint.Upper {
			in.fail(limit, "joint %q has its lower limit above its upper", joint.Name)
		}
	default:
		in.fail(e, "joint %q has the unknown type %q", joint.Name, joint.Kind)
	}
	if joint.Axis.Len() < 1e-9 {
		in.fail(e, "joint %q has a zero axis", joint.Name)
	}
	joint.Axis = joint.Axis.Scale(1 / joint.Axis.Len())
	if mimic := e.first("mimic"); mimic != nil {
		joint.Mimic = &Mimic{in.text(mimic, "joint"), in.number(mimic, "multiplier", 1), in.number(mimic, "offset", 0)}
	}
	return joint
}

func (in *reader) origin(parent *element) geom.Pose3 {
	origin := parent.first("origin")
	return geom.Pose3{At: in.vector(origin, "xyz", geom.Vec3{}), Axes: RollPitchYaw(in.vector(origin, "rpy", geom.Vec3{}))}
}

// RollPitchYaw is the rotation that URDF writes as rpy: about the fixed x, y and z axes in turn.
func RollPitchYaw(rpy geom.Vec3) geom.Rotation {
	return geom.About(geom.Vec3{Z: 1}, rpy.Z).Then(geom.About(geom.Vec3{Y: 1}, rpy.Y)).Then(geom.About(geom.Vec3{X: 1}, rpy.X))
}
