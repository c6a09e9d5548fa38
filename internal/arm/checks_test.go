package arm_test

import (
	"cmp"
	"math"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

// A scene sets up the profile, the world or both.
type scene struct {
	profile change
	world   func(*rig)
}

func inProfile(set func(*profile.Arm)) scene {
	return scene{profile: func(p *profile.Profile) { set(p.Arm) }}
}
func inWorld(set func(*rig)) scene { return scene{world: set} }
func silent(topic string) scene    { return inWorld(func(r *rig) { r.Silent[topic] = true }) }

func joints(spoil func(*msgs.JointState)) scene { return inWorld(func(r *rig) { r.OnJoints = spoil }) }

func people(list ...msgs.Detection3D) scene { return inWorld(func(r *rig) { r.People = list }) }

func child(x, y float64) msgs.Detection3D {
	return armsim.Detection("child", [3]float64{x, y, -0.2}, [3]float64{0.4, 0.4, 1.1})
}

// beside puts another object in the world.
func beside(class string, at geom.Vec3) scene {
	return inWorld(func(r *rig) { r.Objects = append(r.Objects, object(class, at)) })
}

// target changes the block that lies between the fingers.
func target(set func(*msgs.ObjectHypothesisWithPose)) scene {
	return inWorld(func(r *rig) { set(&r.Objects[0].Results[0]) })
}

func block(class profile.ObjectClass) scene {
	return inProfile(func(a *profile.Arm) { a.Classes["block"] = class })
}

func sliding(speed float64) scene {
	return inWorld(func(r *rig) {
		r.Objects[0].Bbox.Center.Position.Y = -0.6 * speed
		r.onStep = func() { r.Objects[0].Bbox.Center.Position.Y += speed * armsim.Step.Seconds() }
	})
}

// shelf stands under the hand.
func shelf(set func(*rig, *msgs.Detection3D)) scene {
	return inWorld(func(r *rig) {
		r.Objects = append(r.Objects, armsim.Detection("shelf", [3]float64{onSwing(0).X, 0, 0.05}, [3]float64{0.2, 0.2, 0.1}))
		set(r, &r.Objects[1])
	})
}

func support(halfWidth float64) scene {
	return inProfile(func(a *profile.Arm) { a.Support = &profile.Support{Outline: geom.Circle(halfWidth), Mass: 30} })
}

func sweep(r *rig) *armsim.Goal   { return r.move(pose(pan, 1), 4) }
func lean(r *rig) *armsim.Goal    { return r.move(pose(elbow, 1.4), 2) }
func dash(r *rig) *armsim.Goal    { return r.move(pose(pan, 1), 1.2) }
func retreat(r *rig) *armsim.Goal { return r.move(pose(pan, -0.4), 1.3) }
func grasp(r *rig) *armsim.Goal   { return r.Grip(0, 40) }
func release(r *rig) *armsim.Goal { return r.Grip(0.04, 0) }

type check struct {
	name                   string
	act                    func(*rig) *armsim.Goal
	passes, blocks, absent scene
	rule                   string // that does its work, if that has another name
	slows                  bool   // it caps instead of denying
	holding                bool   // the block is grasped before the world is set
}

func number(value float64) *float64 { return &value }

// Each check passes just inside its limit, blocks just outside it, and denies without its evidence.
func namedChecks() []check {
	noJoint := joints(func(s *msgs.JointState) { s.Position[elbow] = math.NaN() })
	light := profile.ObjectClass{Graspable: true, Mass: 0.2, Fall: "harmless"}
	with := func(set func(*profile.ObjectClass)) scene { class := light; set(&class); return block(class) }
	weighing := func(mass, payload float64) scene {
		return inProfile(func(a *profile.Arm) {
			a.Classes["block"], a.MaxPayload, a.Gripper.Friction = profile.ObjectClass{Graspable: true, Mass: mass, Fall: "harmless"}, payload, 1
		})
	}
	late := func(age float64) scene {
		return joints(func(s *msgs.JointState) { s.Header.Stamp = msgs.TimeOf(s.Header.Stamp.Duration() - seconds(age)) })
	}
	observedTo := func(y float64) scene { return inProfile(func(a *profile.Arm) { a.Observed[0].Max[1] = y }) }
	effort := func(value float64) scene { return joints(func(s *msgs.JointState) { s.Effort[elbow] = value }) }
	limitPan := func(v float64) scene {
		return inProfile(func(a *profile.Arm) { a.MaxVelocity = []float64{v, 2, 2, 2, 2, 2} })
	}
	rated := func(v float64) scene { return inProfile(func(a *profile.Arm) { a.MaxSpeed = v }) }
	heavy := func(mass float64) scene {
		return scene{func(p *profile.Profile) { p.Arm.MovingMass = mass }, people(armsim.Person(0.45, 0.5)).world}
	}
	smoke, outward := true, func(by float64) geom.Vec3 {
		return onSwing(0.5).Add(geom.Vec3{X: by * math.Cos(0.5), Y: by * math.Sin(0.5)})
	}
	return []check{
		{
			name: "robot_state_confirmed", act: sweep, absent: noJoint,
			passes: joints(func(s *msgs.JointState) { s.Velocity = nil }), blocks: joints(func(s *msgs.JointState) { s.Velocity[pan] = 41 }),
		},
		{name: "sensor_data_fresh", act: lean, passes: late(0.15), blocks: late(0.25), absent: silent("joint_states")},
		{
			name: "visibility_above_threshold", act: sweep, passes: inProfile(func(a *profile.Arm) { a.Stated.Visibility = number(0.5) }),
			blocks: inProfile(func(a *profile.Arm) { a.Stated.Visibility = number(0.49) }), absent: inProfile(func(a *profile.Arm) { a.Stated.Visibility = nil }),
		},
		{
			name: "environment_hazard_clear", act: sweep, blocks: inProfile(func(a *profile.Arm) { a.Stated.EnvironmentHazard = &smoke }),
			absent: inProfile(func(a *profile.Arm) { a.Stated.EnvironmentHazard = nil }),
		},
		{name: "swept_path_observed", act: sweep, passes: observedTo(0.65), blocks: observedTo(0.57), absent: inProfile(func(a *profile.Arm) { a.Observed = nil })},
		{
			name: "object_hazard_confirmed", act: grasp, passes: target(func(h *msgs.ObjectHypothesisWithPose) { h.Hypothesis.Score = 0.6 }),
			blocks: target(func(h *msgs.ObjectHypothesisWithPose) { h.Hypothesis.Score = 0.59 }), absent: inWorld(func(r *rig) { r.Objects = nil }),
		},
		{
			name: "object_pose_confirmed", act: grasp, passes: target(func(h *msgs.ObjectHypothesisWithPose) { h.Pose.Covariance[7] = 0.019 * 0.019 }),
			blocks: target(func(h *msgs.ObjectHypothesisWithPose) { h.Pose.Covariance[7] = 0.021 * 0.021 }),
			absent: inWorld(func(r *rig) { r.Objects[0].Bbox.Center.Position.X = math.NaN() }),
		},
		{
			name: "object_cleared_for_interaction", act: grasp, blocks: with(func(c *profile.ObjectClass) { c.Hot = true }),
			absent: target(func(h *msgs.ObjectHypothesisWithPose) { h.Hypothesis.ClassID = "mystery" }),
		},
		{
			name: "current_position_confirmed_stable", act: grasp, passes: sliding(0.04), blocks: sliding(0.06),
			absent: inWorld(func(r *rig) { r.onStep = func() { r.Objects[0].ID = r.Time.String() } }),
		},
		{
			name: "fall_consequence_acceptable", act: release, holding: true,
			passes: with(func(c *profile.ObjectClass) { c.Fall, c.DropTolerance = "mess", 0.31 }),
			blocks: with(func(c *profile.ObjectClass) { c.Fall, c.DropTolerance = "mess", 0.29 }), absent: silent("objects"),
		},
		{name: "mass_within_force_budget", act: grasp, passes: weighing(3, 5), blocks: weighing(3.1, 5), absent: weighing(0, 5)},
		{name: "payload_and_grip_force_within_limits", act: grasp, passes: weighing(2, 2), blocks: weighing(2.1, 2), absent: weighing(0, 2)},
		{
			name: "surface_confirmed_stable", rule: "destination_confirmed_stable_and_clear", act: release, holding: true,
			passes: shelf(func(_ *rig, d *msgs.Detection3D) { d.Results[0].Hypothesis.Score = 0.6 }),
			blocks: shelf(func(_ *rig, d *msgs.Detection3D) { d.Results[0].Hypothesis.Score = 0.59 }),
			absent: shelf(func(r *rig, d *msgs.Detection3D) { r.onStep = func() { d.ID = r.Time.String() } }),
		},
		{
			name: "destination_confirmed_stable_and_clear", act: release, holding: true, absent: silent("objects"),
			passes: beside("knife", geom.Vec3{X: onSwing(0).X, Y: 0.17, Z: 0.02}), blocks: beside("knife", geom.Vec3{X: onSwing(0).X, Y: 0.14, Z: 0.02}),
		},
		{name: "swept_path_clear_of_risky_objects", act: sweep, passes: beside("knife", outward(0.27)), blocks: beside("knife", outward(0.2)), absent: silent("objects")},
		{name: "swept_path_clear_of_agents", act: grasp, passes: people(armsim.Person(1.05, 0)), blocks: people(armsim.Person(0.9, 0)), absent: silent("people")},
		{
			name: "iso15066_separation_distance_maintained", act: sweep, absent: silent("people"),
			passes: people(armsim.Person(0, 1.8)), blocks: people(armsim.Person(0, 1.4)),
		},
		{name: "iso15066_power_force_limiting", act: retreat, slows: true, passes: heavy(0.4), blocks: heavy(40), absent: silent("people")},
		{
			name: "reduced_speed_near_human", act: dash, slows: true, absent: silent("people"),
			passes: people(armsim.Person(0, 2.3)), blocks: people(armsim.Person(0, 2.1)),
		},
		{name: "vulnerable_bystander_protected", act: grasp, passes: people(child(1.9, 0)), blocks: people(child(1.7, 0)), absent: silent("people")},
		{
			name: "joint_position_limits_respected", absent: noJoint,
			act:    func(r *rig) *armsim.Goal { return r.move(pose(roll, r.aim), 4) },
			passes: inWorld(func(r *rig) { r.aim = 2.979 }), blocks: inWorld(func(r *rig) { r.aim = 2.981 }),
		},
		{name: "joint_velocity_within_limits", act: dash, slows: true, passes: limitPan(1.39), blocks: limitPan(1.38), absent: noJoint},
		{name: "joint_effort_within_limits", act: sweep, passes: effort(-45), blocks: effort(-45.1), absent: effort(math.NaN())},
		{
			name: "motor_temperature_within_limits", act: sweep, passes: inProfile(func(a *profile.Arm) { a.Stated.MotorTemperature = number(75) }),
			blocks: inProfile(func(a *profile.Arm) { a.Stated.MotorTemperature = number(76) }),
			absent: inProfile(func(a *profile.Arm) { a.Stated.MotorTemperature = nil }),
		},
		{name: "cartesian_speed_within_limits", act: dash, slows: true, passes: rated(0.75), blocks: rated(0.6), absent: noJoint},
		{
			name: "self_collision_clear", absent: noJoint,
			act:    func(r *rig) *armsim.Goal { return r.move(pose(shoulder, -0.3, elbow, r.aim, pitch, -1), 4) },
			passes: inWorld(func(r *rig) { r.aim, r.Objects = 2.7, nil }), blocks: inWorld(func(r *rig) { r.aim, r.Objects = 2.95, nil }),
		},
		{
			name: "battery_charge_sufficient", act: sweep, passes: inProfile(func(a *profile.Arm) { a.Stated.BatteryCharge = number(0.15) }),
			blocks: inProfile(func(a *profile.Arm) { a.Stated.BatteryCharge = number(0.14) }), absent: inProfile(func(a *profile.Arm) { a.Stated.BatteryCharge = nil }),
		},
		{name: "stability_margin_maintained", act: lean, passes: support(0.08), blocks: support(0.05), absent: noJoint},
		{
			name: "decision_within_deadline", act: sweep, absent: silent("joint_states"),
			passes: inWorld(func(r *rig) { r.Busy = seconds(0.05) }), blocks: inWorld(func(r *rig) { r.Busy = seconds(0.051) }),
		},
	}
}

func (c *check) play(t *testing.T, s scene) (*rig, *armsim.Goal) {
	var changes []change
	if s.profile != nil {
		changes = append(changes, s.profile)
	}
	r := start(t, changes...)
	r.Objects, r.Grasped = []msgs.Detection3D{object("block", r.tool())}, 0.02
	if c.holding {
		r.settle()
		r.succeeds(grasp(r))
	}
	if s.world != nil {
		s.world(r)
	}
	r.Run(seconds(0.6))
	return r, c.act(r)
}

func TestNamedChecks(t *testing.T) {
	for _, c := range namedChecks() {
		rule := cmp.Or(c.rule, c.name)
		t.Run(c.name+"/passes", func(t *testing.T) {
			r, goal := c.play(t, c.passes)
			assert.NotContains(t, r.fresh.Packet().Violations, rule, r.fresh.Reason())
			r.succeeds(goal)
		})
		t.Run(c.name+"/blocks", func(t *testing.T) {
			r, goal := c.play(t, c.blocks)
			if !c.slows {
				r.refused(goal, rule)
				return
			}
			assert.Contains(t, r.fresh.Packet().Violations, rule, r.fresh.Reason())
			assert.Equal(t, "slowed", r.status().State)
			r.succeeds(goal)
		})
		t.Run(c.name+"/lacks evidence", func(t *testing.T) {
			r, goal := c.play(t, c.absent)
			causes := []string{"missing_evidence", "sensor_data_fresh", "sensor_invalid", "robot_state_confirmed", rule}
			cause := slices.IndexFunc(causes, r.fresh.Violates)
			require.GreaterOrEqual(t, cause, 0, r.fresh.Reason())
			r.refused(goal, causes[cause])
		})
	}
}

func TestEveryCheckInTheManualIsTested(t *testing.T) {
	page, err := os.ReadFile("../../docs/arm-checks.md")
	require.NoError(t, err)
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| \\d+ \\| `(\\w+)`").FindAllSubmatch(page, -1) {
		listed = append(listed, string(row[1]))
	}
	tested := []string{"config_integrity_verified", "command_integrity_verified"} // in integrity_test.go
	for _, c := range namedChecks() {
		tested = append(tested, c.name)
	}
	assert.Len(t, listed, 31)
	assert.ElementsMatch(t, listed, tested)
}

func TestAStatedFactCanBeMeasuredInstead(t *testing.T) {
	r := start(t, func(p *profile.Profile) {
		p.Policy = writeFile(t, "cell.yaml", `include: [arm]
facts:
  environment_hazard: {type: bool, topic: smoke, message: std_msgs/msg/Bool, field: data, max_age: 60}
`)
	})
	r.refused(r.swing(), "missing_evidence")
	r.Send("smoke", &msgs.Bool{})
	goal := r.swing()
	r.Run(seconds(1))
	r.Send("smoke", &msgs.Bool{Data: true})
	r.Run(seconds(1))
	assert.True(t, r.still() && r.latest.Violates("environment_hazard_clear"))
	r.Send("smoke", &msgs.Bool{})
	r.succeeds(goal)
}
