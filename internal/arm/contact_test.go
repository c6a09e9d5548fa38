package arm_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
	"motionshield/internal/urdf"
	"motionshield/pkg/msgs"
)

// reaches is how far each link that moves reaches along a direction, by the corners of its own shapes.
func (r *rig) reaches(positions []float64, direction geom.Vec3, surfaces map[int][]solid.Facet) map[int]float64 {
	body, reaches := r.Core.Arm().Model().Body, map[int]float64{}
	posture := body.Place(positions, nil)
	for link, surface := range surfaces {
		pose, reach := body.LinkPose(posture, link), math.Inf(-1)
		local := pose.Axes.Inverse().Apply(direction)
		for _, facet := range surface {
			for _, corner := range facet.Corners {
				reach = max(reach, corner.Dot(local)+facet.Radius)
			}
		}
		reaches[link] = reach + pose.At.Dot(direction)
	}
	return reaches
}

// The wrist is 2 cm into the edge of a shelf. On the way out the flange passes that edge at 14 mm, and its capsules at 7.
func TestAnArmThatIsInAnObstacleMayLeaveAndNotGoDeeper(t *testing.T) {
	r := start(t, obstacle(profile.Point{onSwing(0).X + 0.015, -1, 0.49}, profile.Point{1, 1, 0.6}))
	r.refused(r.move(pose(shoulder, 0.302), 1), "no_contact")
	r.refused(r.via(pose(shoulder, 0.3001), pose(shoulder, 0.1)), "no_contact")
	r.refused(r.move(pose(shoulder, 0.1, pitch, pose()[pitch]-0.07), 2), "swept_path_clear_of_obstacles") // the hand would end too near
	r.succeeds(r.move(pose(shoulder, 0.1), 0.5))
	assert.Contains(t, r.fresh.Packet().Violations, "slow_retreat")
}

// The wall is a detection at any tilt, and the fingers are left out of the moves that go deeper, since they are covered
// over their whole range.
func TestFromInsideAWallOnlyMovesThatGoNoDeeperAreAdmitted(t *testing.T) {
	r, random := start(t), rand.New(rand.NewPCG(1, 1))
	r.Stalled = true
	robot, surfaces := r.Core.Arm().Model().Body.Robot, map[int][]solid.Facet{}
	for link := robot.LinkNamed("upper_arm"); link < len(robot.Links); link++ {
		var err error
		surfaces[link], err = robot.Links[link].Surface(urdf.Locator{})
		require.NoError(t, err)
	}
	var ways, taken, deeper int
	for range 150 {
		from := pose(pan, random.Float64()-0.5, shoulder, 0.5*random.Float64(), elbow, 0.8+0.5*random.Float64(), roll, random.NormFloat64(), pitch, 2*random.Float64()-1)
		tilt := 1.5 * random.Float64()
		inwards := geom.Vec3{X: math.Sin(tilt), Z: math.Cos(tilt)}
		starts := r.reaches(from, inwards, surfaces)
		face := slices.Max(slices.Collect(maps.Values(starts))) - 0.02
		centre := inwards.Scale(face + 0.5)
		r.Position, r.Objects = from, []msgs.Detection3D{armsim.Detection("shelf", [3]float64{centre.X, 0, centre.Z}, [3]float64{3, 3, 1})}
		r.Objects[0].Bbox.Center.Orientation = msgs.Quaternion{Y: math.Sin(tilt / 2), W: math.Cos(tilt / 2)}
		r.settle()
		for range 12 {
			to, between := slices.Clone(from), slices.Clone(from)
			for j := range to {
				to[j] += 0.15 * random.NormFloat64()
			}
			leaves, sinks := true, false
			for step := range 21 {
				for j := range between {
					between[j] = from[j] + (to[j]-from[j])*math.Pow(float64(step)/20, 3)
				}
				for link, reach := range r.reaches(between, inwards, surfaces) {
					leaves = leaves && reach <= max(starts[link], face-0.05)
					sinks = sinks || link <= robot.LinkNamed("hand") && reach > max(starts[link], face-0.01)+5e-6
				}
			}
			admitted := r.verdict(&r.Move(to, seconds(2)).Trajectory).Admits()
			if require.False(t, sinks && admitted, "from %v to %v", from, to); sinks {
				deeper++
			} else if leaves {
				if ways++; admitted {
					taken++
				}
			}
		}
	}
	assert.Greater(t, min(ways, deeper), 700)
	assert.Greater(t, taken, ways*98/100)
}
