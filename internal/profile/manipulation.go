package profile

import (
	"math"
	"slices"
)

// ArmCloud is a PointCloud2 source of obstacles around an arm.
type ArmCloud struct {
	Topic      string  `yaml:"topic"`
	MaxAge     Seconds `yaml:"max_age"`
	Voxel      float64 `yaml:"voxel"`
	SelfFilter float64 `yaml:"self_filter"` // points this near the arm's capsules are the arm
	// CameraFrame is where the camera is, for a cloud that has been moved out of that frame.
	CameraFrame string `yaml:"camera_frame,omitempty"`
	// BlindMargin is how far around the arm as it starts, and around what it may grasp, hidden space counts as free.
	BlindMargin float64  `yaml:"blind_margin"`
	Clear       []Volume `yaml:"clear,omitempty"` // free of all that the cloud does not show
}

// UnmarshalYAML fills in defaults.
func (s *ArmCloud) UnmarshalYAML(decode func(any) error) error {
	type plain ArmCloud
	*s = ArmCloud{MaxAge: 0.5, Voxel: 0.03, SelfFilter: 0.005, BlindMargin: 0.1}
	return decode((*plain)(s))
}

func (s *ArmCloud) check(c checker) {
	c.at("topic").topic(s.Topic)
	c.at("max_age").seconds(s.MaxAge, 0.01, 5)
	c.at("voxel").number(s.Voxel, 0.01, 0.2)
	c.at("self_filter").number(s.SelfFilter, 0, 0.1)
	c.at("blind_margin").number(s.BlindMargin, 0, 0.5)
	checkVolumes(c, "clear", s.Clear)
}

// Objects is a Detection3DArray source of things that are not people.
type Objects struct {
	Topic  string  `yaml:"topic"`
	MaxAge Seconds `yaml:"max_age"`
}

// UnmarshalYAML fills in defaults.
func (o *Objects) UnmarshalYAML(decode func(any) error) error {
	type plain Objects
	*o = Objects{MaxAge: 0.5}
	return decode((*plain)(o))
}

func (o *Objects) check(c checker) {
	c.at("topic").topic(o.Topic)
	c.at("max_age").seconds(o.MaxAge, 0.01, 5)
}

// ObjectClass says what a kind of object is like. The zero value is an unknown object.
type ObjectClass struct {
	Graspable     bool    `yaml:"graspable,omitempty"`
	Fixture       bool    `yaml:"fixture,omitempty"` // furniture: an ordinary obstacle, and a surface to place on
	Mass          float64 `yaml:"mass,omitempty"`    // kg
	Fragile       bool    `yaml:"fragile,omitempty"` // or holding a liquid
	Hot           bool    `yaml:"hot,omitempty"`
	Sharp         bool    `yaml:"sharp,omitempty"`
	Fall          string  `yaml:"fall,omitempty"`           // what comes of dropping it: harmless, mess or hazardous
	DropTolerance float64 `yaml:"drop_tolerance,omitempty"` // how far it may fall all the same
	MaxGripForce  float64 `yaml:"max_grip_force,omitempty"` // N
}

func (o ObjectClass) check(c checker) {
	if o.Fall != "" && !slices.Contains([]string{"harmless", "mess", "hazardous"}, o.Fall) {
		c.at("fall").fail("is %q; it must be one of harmless, mess, hazardous", o.Fall)
	}
	c.at("mass").optional(o.Mass, 0.0001, 10000)
	c.at("drop_tolerance").number(o.DropTolerance, 0, 10)
	c.at("max_grip_force").optional(o.MaxGripForce, 0.01, 10000)
}

// Gripper describes a GripperCommand controller and the hand that it drives.
type Gripper struct {
	Name       string  `yaml:"name"` // the controller that the shield poses as
	Controller string  `yaml:"controller"`
	Joint      string  `yaml:"joint"`
	Open       float64 `yaml:"open"`
	Closed     float64 `yaml:"closed"`
	Link       string  `yaml:"link"`        // this link, and all that hangs from it, may touch what it grasps
	Centre     Point   `yaml:"centre,flow"` // between the fingers, in that link's frame
	Reach      float64 `yaml:"reach"`       // an object this near the centre is the one being grasped
	MaxForce   float64 `yaml:"max_force"`   // N
	// ForcePerEffort turns a command's max_effort into newtons at the fingers.
	ForcePerEffort float64 `yaml:"force_per_effort"`
	Friction       float64 `yaml:"friction"`
	// AssumedObject is the class of whatever is grasped, where there is no source of objects.
	AssumedObject string `yaml:"assumed_object,omitempty"`
}

// UnmarshalYAML fills in defaults.
func (g *Gripper) UnmarshalYAML(decode func(any) error) error {
	type plain Gripper
	*g = Gripper{Name: "shielded_gripper", Reach: 0.04, ForcePerEffort: 1, Friction: 0.3}
	return decode((*plain)(g))
}

func (g *Gripper) check(c checker, arm *Arm) {
	checkProxy(c, g.Name, g.Controller)
	if c.at("joint").text(g.Joint); slices.Contains(arm.Joints, g.Joint) {
		c.at("joint").fail("is one of the arm's joints; it needs a controller of its own")
	}
	c.at("link").text(g.Link)
	g.Centre.check(c.at("centre"))
	if stroke := math.Abs(g.Open - g.Closed); stroke == 0 || !(stroke < 1000) {
		c.at("open").fail("and closed must be two different positions of the joint")
	}
	c.at("reach").number(g.Reach, 0.001, 1)
	c.at("max_force").number(g.MaxForce, 0.01, 10000)
	c.at("force_per_effort").number(g.ForcePerEffort, 0.0001, 10000)
	c.at("friction").number(g.Friction, 0.01, 5)
	if _, known := arm.Classes[g.AssumedObject]; g.AssumedObject != "" && !known {
		c.at("assumed_object").fail("is %q, which is not among arm.classes", g.AssumedObject)
	} else if g.AssumedObject != "" && arm.Objects != nil {
		c.at("assumed_object").fail("has no use with arm.objects, which says what is grasped")
	}
}
