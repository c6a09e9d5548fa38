package profile

import (
	"maps"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

const (
	maxArmJoints = 32
	maxVolumes   = 256
	armExtent    = 100 // m from the arm's base
)

// Arm describes an arm and its cell. Places are in the frame of the URDF's root link, which frames.base names.
type Arm struct {
	URDF             string            `yaml:"urdf,omitempty"` // read from DescriptionTopic if empty
	DescriptionTopic string            `yaml:"description_topic"`
	SRDF             string            `yaml:"srdf,omitempty"`
	Packages         map[string]string `yaml:"packages,omitempty"` // folders of packages that are not sourced
	Joints           []string          `yaml:"joints,flow"`
	MaxVelocity      []float64         `yaml:"max_velocity,omitempty,flow"` // lowers the URDF's
	MaxAcceleration  []float64         `yaml:"max_acceleration,flow"`
	MaxSpeed         float64           `yaml:"max_speed"`   // m/s, of the body's fastest point
	MaxPayload       float64           `yaml:"max_payload"` // kg
	MovingMass       float64           `yaml:"moving_mass"` // kg

	Name        string  `yaml:"name"` // the controller that the shield poses as
	Controller  string  `yaml:"controller"`
	JointStates string  `yaml:"joint_states"`
	MaxAge      Seconds `yaml:"max_age"`

	Latency           Seconds `yaml:"latency"`       // the longest that a message takes to reach the controller
	ReactionTime      Seconds `yaml:"reaction_time"` // how far the joints may lag the controller
	MaxHold           Seconds `yaml:"max_hold"`
	StartTolerance    float64 `yaml:"start_tolerance"`
	TrackingTolerance float64 `yaml:"tracking_tolerance"`
	RestTolerance     float64 `yaml:"rest_tolerance"`
	// SelfHorizon is as far as self_clearance is measured. Links of a wrist stay near, and proving more of them is slow.
	SelfHorizon float64 `yaml:"self_horizon"`

	Workspace  Volume   `yaml:"workspace"`
	Observed   []Volume `yaml:"observed,omitempty"`
	Obstacles  []Volume `yaml:"obstacles,omitempty"`
	Restricted []Volume `yaml:"restricted,omitempty"`

	Cloud   *ArmCloud              `yaml:"cloud,omitempty"`
	Objects *Objects               `yaml:"objects,omitempty"`
	Classes map[string]ObjectClass `yaml:"classes,omitempty"`
	Gripper *Gripper               `yaml:"gripper,omitempty"`
	Support *Support               `yaml:"support,omitempty"` // an arm without one is bolted down
	Stated  Stated                 `yaml:"stated"`
}

// UnmarshalYAML fills in defaults.
func (a *Arm) UnmarshalYAML(decode func(any) error) error {
	type plain Arm
	*a = Arm{
		DescriptionTopic: "robot_description", Name: "shielded_arm", JointStates: "joint_states", MaxAge: 0.2,
		Latency: 0.05, ReactionTime: 0.1, MaxHold: 10, StartTolerance: 0.01, TrackingTolerance: 0.03, RestTolerance: 0.002, SelfHorizon: 0.01,
	}
	return decode((*plain)(a))
}

// GripperAction follows a gripper controller's name in that of its action.
const GripperAction = "/gripper_cmd"

// TrajectoryTopic is the controller's own topic, on which the dead man stops the arm.
func (a *Arm) TrajectoryTopic() string { return a.Controller + "/joint_trajectory" }

// Point is a place as a profile writes it: [x, y, z].
type Point []float64

// Vec3 is the origin for a point that is not given.
func (p Point) Vec3() geom.Vec3 {
	if len(p) != 3 {
		return geom.Vec3{}
	}
	return geom.Vec3{X: p[0], Y: p[1], Z: p[2]}
}

func (p Point) check(c checker) {
	if len(p) != 3 {
		c.fail("must be three numbers [x, y, z]")
	}
	for _, coordinate := range p {
		c.number(coordinate, -armExtent, armExtent)
	}
}

// Volume is a box between two corners.
type Volume struct {
	Name string `yaml:"name,omitempty"`
	Min  Point  `yaml:"min,flow"`
	Max  Point  `yaml:"max,flow"`
}

// Box is the volume's shape.
func (v *Volume) Box() solid.Box { return solid.Between(v.Min.Vec3(), v.Max.Vec3()) }

func (v *Volume) check(c checker) {
	v.Min.check(c.at("min"))
	v.Max.check(c.at("max"))
	if size := v.Max.Vec3().Sub(v.Min.Vec3()); min(size.X, size.Y, size.Z) < 0 {
		c.at("max").fail("must be at least min on every axis")
	}
}

// Support is what keeps an arm that is not bolted down from tipping.
type Support struct {
	Polygon Corners      `yaml:"polygon,omitempty,flow"`
	Radius  float64      `yaml:"radius,omitempty"`
	Floor   float64      `yaml:"floor"` // the polygon's z
	Mass    float64      `yaml:"mass"`  // kg that the URDF leaves out, such as a cart
	MassAt  Point        `yaml:"mass_at,omitempty,flow"`
	Outline geom.Outline `yaml:"-" json:"-"`
}

// Stated holds what the owner vouches for in place of a sensor. A fact that is neither stated nor read denies.
type Stated struct {
	Visibility          *float64 `yaml:"visibility,omitempty"`
	EnvironmentHazard   *bool    `yaml:"environment_hazard,omitempty"`
	BatteryCharge       *float64 `yaml:"battery_charge,omitempty"`
	MotorTemperature    *float64 `yaml:"motor_temperature,omitempty"`
	MaxMotorTemperature *float64 `yaml:"max_motor_temperature,omitempty"`
	EffortShare         *float64 `yaml:"effort_share,omitempty"` // used only while joint states carry no effort
}

func (a *Arm) check(c checker) {
	a.checkJoints(c)
	c.at("description_topic").topic(a.DescriptionTopic)
	c.at("joint_states").topic(a.JointStates)
	checkProxy(c, a.Name, a.Controller)
	c.at("max_speed").number(a.MaxSpeed, 0.01, 20)
	c.at("max_payload").number(a.MaxPayload, 0, 2000)
	c.at("moving_mass").number(a.MovingMass, 0.01, 5000)
	c.at("max_age").seconds(a.MaxAge, 0.01, 2)
	c.at("latency").seconds(a.Latency, 0.01, 1)
	c.at("reaction_time").seconds(a.ReactionTime, 0, 1)
	c.at("max_hold").seconds(a.MaxHold, 0.1, 3600)
	c.at("start_tolerance").number(a.StartTolerance, 0.001, 0.2)
	c.at("tracking_tolerance").number(a.TrackingTolerance, 0.001, 0.5)
	c.at("rest_tolerance").number(a.RestTolerance, 0.00001, 0.02)
	c.at("self_horizon").number(a.SelfHorizon, 0.001, 0.2)
	a.Workspace.check(c.at("workspace"))
	checkVolumes(c, "observed", a.Observed)
	checkVolumes(c, "obstacles", a.Obstacles)
	checkVolumes(c, "restricted", a.Restricted)
	if s := a.Support; s != nil {
		s.Outline = c.at("support").outline("polygon", s.Polygon, s.Radius, 64, 10)
		c.at("support", "floor").number(s.Floor, -10, 10)
		if c.at("support", "mass").number(s.Mass, 0, 10000); s.Mass > 0 {
			s.MassAt.check(c.at("support", "mass_at"))
		}
	}
	a.Stated.check(c.at("stated"))
	if a.Cloud != nil {
		a.Cloud.check(c.at("cloud"))
	}
	if a.Objects != nil {
		a.Objects.check(c.at("objects"))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Classes)) {
		a.Classes[name].check(c.at("classes", name))
	}
	if a.Gripper != nil {
		a.Gripper.check(c.at("gripper"), a)
	}
}

func (a *Arm) checkJoints(c checker) {
	if c.at("joints").count(len(a.Joints), maxArmJoints); len(a.Joints) == 0 {
		c.at("joints").fail("is missing: list the controller's joints")
	}
	seen := map[string]bool{}
	for i, name := range a.Joints {
		c.item("joints", i).unique(name, seen)
	}
	perJoint := func(key string, values []float64) {
		if len(values) != len(a.Joints) {
			c.at(key).fail("has %d numbers; it needs one for each of the %d joints", len(values), len(a.Joints))
		}
		for i, value := range values {
			c.item(key, i).number(value, 0.001, 1000)
		}
	}
	if perJoint("max_acceleration", a.MaxAcceleration); a.MaxVelocity != nil {
		perJoint("max_velocity", a.MaxVelocity)
	}
}

func checkProxy(c checker, name, controller string) {
	c.at("name").topic(name)
	if c.at("controller").topic(controller); controller == name {
		c.at("name").fail("is the controller's own, so the shield would call itself")
	}
}

func checkVolumes(c checker, key string, volumes []Volume) {
	if !c.at(key).count(len(volumes), maxVolumes) {
		return
	}
	names := map[string]bool{}
	for i := range volumes {
		c.item(key, i).at("name").unique(volumes[i].Name, names)
		volumes[i].check(c.item(key, i))
	}
}

func (s *Stated) check(c checker) {
	given := func(key string, value *float64, low, high float64) {
		if value != nil {
			c.at(key).number(*value, low, high)
		}
	}
	given("visibility", s.Visibility, 0, 1)
	given("battery_charge", s.BatteryCharge, 0, 1)
	given("motor_temperature", s.MotorTemperature, -100, 500)
	given("max_motor_temperature", s.MaxMotorTemperature, -100, 500)
	given("effort_share", s.EffortShare, 0, 1)
}
