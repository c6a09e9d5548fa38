package arm_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func vouched(volume profile.Volume) change {
	return func(p *profile.Profile) { p.Arm.Cloud.Clear = append(p.Arm.Cloud.Clear, volume) }
}

func cloudOf(header msgs.Header, points []geom.Vec3) *msgs.PointCloud2 {
	cloud := &msgs.PointCloud2{Header: header, Height: 1, Width: uint32(len(points)), PointStep: 12}
	for i, name := range []string{"x", "y", "z"} {
		cloud.Fields = append(cloud.Fields, msgs.PointField{Name: name, Offset: uint32(4 * i), Datatype: msgs.PointFieldFloat32, Count: 1})
	}
	for _, p := range points {
		for _, coordinate := range []float64{p.X, p.Y, p.Z} {
			cloud.Data = binary.LittleEndian.AppendUint32(cloud.Data, math.Float32bits(float32(coordinate)))
		}
	}
	return cloud
}

func withCloud(p *profile.Profile) {
	p.Arm.Cloud = &profile.ArmCloud{Topic: "points", MaxAge: 0.5, Voxel: 0.03, SelfFilter: 0.005, BlindMargin: 0.1}
}

func TestACloudShowsObstaclesButNotTheArmItself(t *testing.T) {
	r := start(t, withCloud, vouched(box("all", geom.Vec3{}, 3)))
	r.refused(r.swing(), "sensor_data_fresh")
	var others []geom.Vec3
	var taken *msgs.PointCloud2
	r.onStep = func() { // each cloud arrives 0.1 s after it was taken, when the arm has moved on
		if r.Time%seconds(0.1) != 0 {
			return
		} else if taken != nil {
			r.Send("points", taken)
		}
		tool := r.tool()
		taken = cloudOf(r.Header(), append([]geom.Vec3{tool, tool.Add(geom.Vec3{Z: 0.1}), {Z: 0.3}, {X: 40}, {X: math.NaN()}}, others...))
	}
	r.settle()
	began := r.Time
	r.succeeds(r.move(pose(pan, math.Pi/2), 1.5))
	assert.Less(t, r.Time-began, seconds(1.7), "it never paused for its own image")

	others = []geom.Vec3{onSwing(0.5)}
	r.settle()
	r.refused(r.move(pose(), 3), "swept_path_clear_of_obstacles")
	assert.Equal(t, "points", r.fresh.Packet().Counterexample.Object)
	r.succeeds(r.move(pose(pan, 0.9), 2))

	r.onStep = nil
	r.Send("points", cloudOf(r.Header(), []geom.Vec3{{X: math.NaN()}, {}}))
	r.refused(r.swing(), "sensor_invalid")
	require.Contains(t, r.status().Message, "no valid point")
}

const unseen = "swept_path_observed"

var (
	ahead = geom.Vec3{X: 1.6, Z: 0.9}
	// screen stands between that camera and the left of the swing, out of the arm's way.
	screen = solid.Between(geom.Vec3{X: 0.8, Y: 0.15}, geom.Vec3{X: 0.82, Y: 0.6, Z: 1})
)

func remembering(free profile.Seconds) change {
	return func(p *profile.Profile) { p.Memory.Free = free }
}

func TestTheArmKeepsOutOfAShadowThatItHasNeverSeenInto(t *testing.T) {
	r := start(t, withCloud)
	c := r.film(ahead, screen)
	r.settle()
	goal := r.move(pose(pan, 1.2), 1.5)
	r.refused(goal, unseen)
	assert.Contains(t, goal.Result.ErrorString, "would enter space that points has not shown to be free")
	assert.Greater(t, r.fresh.Packet().Counterexample.Point[1], 0.1)
	r.succeeds(r.move(pose(pan, -1), 1.5))
	assert.Equal(t, policy.Allow, r.fresh.Verdict)

	c.boxes = nil
	r.settle()
	r.succeeds(r.move(pose(pan, 1.2), 2.5))
}

func TestAShadowIsFreeOnlyWhileItWasSeenRecently(t *testing.T) {
	for wait, admitted := range map[float64]bool{0.4: true, 2.4: false} {
		r := start(t, withCloud, remembering(2))
		c := r.film(ahead)
		r.settle()
		c.boxes = []solid.Box{screen}
		if r.Run(seconds(wait)); admitted {
			r.succeeds(r.move(pose(pan, 1), 1))
		} else {
			r.refused(r.move(pose(pan, 1), 1), unseen)
		}
	}
}

func TestAMoveWaitsWhileItsWayIsHidden(t *testing.T) {
	r := start(t, withCloud, remembering(0.3))
	c := r.film(ahead)
	r.settle()
	goal := r.move(pose(pan, 1.2), 4)
	r.Run(seconds(0.2))
	c.boxes = []solid.Box{screen}
	r.Run(seconds(1.5))
	require.True(t, r.still())
	assert.Less(t, r.Position[pan], 0.4)
	assert.Contains(t, r.status().Message, "has not shown to be free")
	c.boxes = nil
	r.succeeds(goal)
}

func TestSpaceOutOfViewOrWithoutReturnsIsNotFreeUnlessVouchedFor(t *testing.T) {
	left := profile.Volume{Name: "left", Min: profile.Point{-1, 0, 0}, Max: profile.Point{1, 1, 1}}
	for name, spoil := range map[string]func(*camera){
		"out of view": func(c *camera) { c.aim(ahead, geom.Vec3{Y: -1.1, Z: 0.3}) },
		"no returns":  func(c *camera) { c.blinds = func(p geom.Vec3) bool { return p.Y > 0.5 } },
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, withCloud)
			spoil(r.film(ahead))
			r.settle()
			r.refused(r.move(pose(pan, 1.5), 2), unseen)
			r.succeeds(r.move(pose(pan, -0.8), 1))

			r = start(t, withCloud, vouched(left))
			spoil(r.film(ahead))
			r.settle()
			r.succeeds(r.move(pose(pan, 1.5), 2))
		})
	}
}

func TestTheArmsOwnShadowDoesNotWallItIn(t *testing.T) {
	r := start(t, withCloud, remembering(0.5))
	r.film(geom.Vec3{X: 0.3, Y: 1.5, Z: 0.6})
	r.settle()
	r.succeeds(r.move(pose(pan, 1.5), 1.5))
	r.succeeds(r.move(pose(), 1.5))
	r.Run(seconds(1))
	r.succeeds(r.move(pose(pan, -0.8), 1))
	assert.Equal(t, policy.Allow, r.fresh.Verdict)
}

func TestTheArmStopsShortOfWhatItHasAlwaysHidden(t *testing.T) {
	r := start(t, withCloud, func(p *profile.Profile) { p.Arm.MaxHold = 0.5 })
	eye, hand := geom.Vec3{X: 0.46, Y: 1.5, Z: 0.42}, onSwing(0).Add(geom.Vec3{Z: 0.1})
	behind := hand.Add(hand.Sub(eye).Scale(0.13))
	r.film(eye, solid.Between(behind, behind.Add(geom.Vec3{X: 0.01, Y: -0.01, Z: 0.01})))
	r.settle()
	goal := r.move(pose(pan, -0.8), 1)
	assert.Contains(t, r.fresh.Packet().Violations, unseen)
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "hidden from the camera by the arm itself")
	assert.Less(t, r.tool().Y, -0.02)
	assert.Greater(t, r.tool().Y, -0.1)
	r.smooth()
	r.succeeds(r.move(pose(pan, 0.5), 1))
}

func TestAnOvershootOpensNoUnseenSpace(t *testing.T) {
	r := start(t, withCloud)
	r.film(ahead).blinds = func(p geom.Vec3) bool { return p.Y > 0 }
	r.settle()
	r.Stalled = true
	furthest := func() (to float64) {
		for r.verdict(&r.Move(pose(pan, to+0.002), seconds(1)).Trajectory).Admits() {
			to += 0.002
		}
		return to
	}
	edge := furthest()
	assert.InDelta(t, 0.06, onSwing(edge).Y, 0.03)
	for _, to := range []float64{edge + 0.015, 0} { // 7 mm too far, and back
		r.Position = pose(pan, to)
		r.settle()
	}
	assert.InDelta(t, edge, furthest(), 0.003)
}

func TestAnObstacleIsNotForgottenWhenItIsHidden(t *testing.T) {
	for _, stays := range []bool{true, false} {
		r := start(t, withCloud)
		c := r.film(ahead)
		r.settle()
		c.boxes = []solid.Box{solid.Between(onSwing(0.9), onSwing(0.9).Add(geom.Vec3{X: 0.05, Y: 0.05, Z: 0.05}))}
		if r.settle(); !stays {
			c.boxes = nil
			r.settle()
		}
		c.boxes = append(c.boxes, screen)
		if r.settle(); stays {
			r.refused(r.move(pose(pan, 1.2), 1.5), unseen)
		} else {
			r.succeeds(r.move(pose(pan, 1.2), 1.5))
		}
	}
}

func TestTheGripperMayReachRoundWhatItIsToGrasp(t *testing.T) {
	for margin, admitted := range map[float64]bool{0.1: true, 0: false} {
		r := start(t, withCloud, func(p *profile.Profile) { p.Arm.Cloud.BlindMargin = margin }, vouched(profile.Volume{
			Name: "start", Min: profile.Point{-0.3, -0.2, 0}, Max: profile.Point{0.7, 0.2, 0.8},
		}))
		r.Objects = []msgs.Detection3D{object("block", onSwing(1))}
		r.Objects[0].Bbox.Size = msgs.Vector3{X: 0.06, Y: 0.06, Z: 0.06}
		r.film(ahead)
		if r.settle(); admitted {
			r.succeeds(r.move(pose(pan, 1), 1.5))
		} else {
			r.refused(r.move(pose(pan, 1), 1.5), unseen)
		}
	}
}

func TestACloudInTheBasesFrameShowsNothingFreeUntilItsCameraIsNamed(t *testing.T) {
	r := start(t, withCloud)
	r.film(ahead).frame = "base_link"
	r.settle()
	goal := r.move(pose(pan, 1), 1.5)
	r.refused(goal, unseen)
	assert.Contains(t, goal.Result.ErrorString, "arm.cloud.camera_frame")

	r = start(t, withCloud, func(p *profile.Profile) { p.Arm.Cloud.CameraFrame = "camera" })
	r.film(ahead).frame = "base_link"
	r.settle()
	r.succeeds(r.move(pose(pan, 1), 1.5))
}

func TestWhatWasSeenIsVoidAfterASilenceOrAStaleTransform(t *testing.T) {
	for name, fault := range map[string]func(*rig, *camera){
		"none": func(*rig, *camera) {},
		"silence": func(r *rig, _ *camera) {
			r.Silent["points"] = true
			r.Run(seconds(6))
			r.Silent["points"] = false
		},
		"stale transform": func(r *rig, c *camera) {
			old := msgs.Header{FrameID: "camera", Stamp: msgs.TimeOf(r.Now().ROS - seconds(10))}
			r.Send("/tf", &msgs.TFMessage{Transforms: []msgs.TransformStamped{{Header: old, ChildFrameID: "lens", Transform: msgs.Transform{Rotation: msgs.Quaternion{W: 1}}}}})
			cloud := c.take()
			cloud.Header.FrameID = "lens"
			r.Send("points", cloud)
			require.Contains(t, r.status().Message, "out of date")
		},
	} {
		r := start(t, withCloud)
		c := r.film(ahead)
		r.settle()
		fault(r, c)
		c.boxes = []solid.Box{screen}
		r.settle()
		assert.Equal(t, name == "none", r.verdict(&r.Move(pose(pan, 1), seconds(1.5)).Trajectory).Admits(), name)
	}
}

func TestNoAdmittedMovePutsALinkWhereNoRayWent(t *testing.T) {
	random, admitted, hidden := rand.New(rand.NewPCG(1, 1)), 0, 0
	for range 8 {
		r := start(t, withCloud)
		eye := geom.Unit(random.NormFloat64()).Scale(1.7)
		from, middle := geom.Vec3{X: eye.X, Y: eye.Y, Z: 0.5 + random.Float64()}, geom.Unit(eye.Angle()+random.Float64()-0.5).Scale(0.95)
		pillar := solid.Between(geom.Vec3{X: middle.X, Y: middle.Y}, geom.Vec3{X: middle.X + 0.06, Y: middle.Y + 0.06, Z: 1.2})
		r.film(from, pillar)
		r.settle()
		body := r.Core.Arm().Model().Body
		for range 25 {
			to, inShadow := pose(pan, 3*random.Float64()-1.5, shoulder, 0.5*random.Float64(), elbow, 1+0.5*random.Float64()), false
			for step := range 101 {
				positions := pose()
				for j := range positions {
					positions[j] += (to[j] - positions[j]) * float64(step) / 100
				}
				for _, link := range []string{"forearm", "wrist", "hand"} {
					ray := body.LinkPose(body.Place(positions, nil), body.Robot.LinkNamed(link)).At.Sub(from)
					inShadow = inShadow || enters(&pillar, from, ray) < 1
				}
			}
			if r.verdict(&r.Move(to, seconds(3)).Trajectory).Admits() {
				require.False(t, inShadow, "from %v to %v", from, to)
				admitted++
			} else if inShadow {
				hidden++
			}
		}
	}
	assert.Greater(t, admitted, 100)
	assert.Greater(t, hidden, 25)
}

func TestTheStockPandaMovesBeforeACamera(t *testing.T) {
	p := pandaProfile(t)
	withCloud(p)
	r := watch(t, p, "", pandaReady())
	r.film(geom.Vec3{X: 1.5, Y: -0.3, Z: 1.4})
	r.settle()
	r.succeeds(r.Follow(&msgs.FollowJointTrajectoryGoal{Trajectory: *pandaMove(p, 100)})) // through what its hand hides at first
}

func TestADetectedObjectIsNotForgottenWhenItIsHidden(t *testing.T) {
	for _, class := range []string{"knife", "block"} {
		for _, stays := range []bool{true, false} {
			r := start(t, withCloud)
			c := r.film(ahead)
			r.settle()
			r.Objects = []msgs.Detection3D{object(class, onSwing(0.9).Add(geom.Vec3{Z: 0.1}))}
			if r.settle(); !stays {
				r.Objects = nil
				r.settle()
			}
			c.boxes = []solid.Box{screen}
			r.settle()
			r.Objects = nil // the detector has lost sight of it too
			r.settle()
			assert.Equal(t, !stays, r.verdict(&r.Move(pose(pan, 1.2), seconds(1.5)).Trajectory).Admits(), class)
		}
	}
}
