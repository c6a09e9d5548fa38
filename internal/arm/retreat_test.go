package arm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

func TestAnArmThatIsTooCloseMayRetreatAndNothingElse(t *testing.T) {
	beside := onSwing(0).Add(geom.Vec3{Y: 0.065})
	for rule, change := range map[string]change{
		"swept_path_clear_of_obstacles": func(p *profile.Profile) { p.Arm.Obstacles = append(p.Arm.Obstacles, box("crate", beside, 0.05)) },
		"restricted_zone_intersection":  func(p *profile.Profile) { p.Arm.Restricted = append(p.Arm.Restricted, box("zone", beside, 0.06)) },
		"workspace_contains_arm":        func(p *profile.Profile) { p.Arm.Workspace.Max[1] = 0.07; p.Arm.Workspace.Max[0] = 0.45 },
	} {
		t.Run(rule, func(t *testing.T) {
			r := start(t, change)
			r.refused(r.move(pose(pan, 0.02, elbow, 1.45), 2), rule)
			away := pose(pan, -0.6, shoulder, 0.2)
			r.succeeds(r.move(away, 0.5))
			assert.Contains(t, r.fresh.Packet().Violations, "slow_retreat")
		})
	}
	t.Run("a person", func(t *testing.T) {
		r := startAt(t, pose(pan, 0.8))
		r.People = []msgs.Detection3D{armsim.Person(0, 0.9)}
		r.settle()
		r.refused(r.move(pose(pan, 1), 2), "iso15066_separation_distance_maintained")
		r.succeeds(r.move(pose(pan, -0.5), 2))
	})
	t.Run("a joint limit", func(t *testing.T) {
		r := startAt(t, pose(roll, 3.01))
		r.refused(r.move(pose(roll, 3.012), 2), "joint_position_limit")
		r.succeeds(r.move(pose(roll, 2.5), 2))
	})
}

func obstacle(low, high profile.Point) change {
	return func(p *profile.Profile) {
		p.Arm.Obstacles = append(p.Arm.Obstacles, profile.Volume{Name: "wall", Min: low, Max: high})
	}
}

// via stops at one pose on its way to another.
func (r *rig) via(first, last []float64) *armsim.Goal {
	goal, end := r.Move(first, seconds(1)), r.Move(last, seconds(3)).Trajectory.Points[1]
	goal.Trajectory.Points = append(goal.Trajectory.Points, end)
	return r.Follow(goal)
}

func TestARetreatMayNotComeNearerOnItsWay(t *testing.T) {
	const wristRadius, perRadian = 0.035, 0.303 // the wrist goes this far towards the wall as the shoulder turns
	for gap, dips := range map[float64][]float64{0.005: {0.0005, 0.00002}, 0.0103: {0.0005}} {
		r := start(t, obstacle(profile.Point{onSwing(0).X + wristRadius + gap, -1, 0.49}, profile.Point{1, 1, 0.6}))
		for _, dip := range dips {
			r.refused(r.via(pose(shoulder, 0.3+dip/perRadian), pose(shoulder, 0.1)), "swept_path_clear_of_obstacles")
		}
		r.succeeds(r.via(pose(shoulder, 0.299), pose(shoulder, 0.1)))
	}
}

func TestAnArmMaySlideOutAtOneDistance(t *testing.T) {
	r := start(t, obstacle(profile.Point{-1, -1, 0.614}, profile.Point{1, 1, 0.7})) // 5 mm over the forearm
	r.refused(r.move(pose(pan, 1, shoulder, 0.299), 2), "swept_path_clear_of_obstacles")
	r.succeeds(r.move(pose(pan, 1), 2))
	assert.Contains(t, r.fresh.Packet().Violations, "slow_retreat")
}

func TestAFoldedArmMayUnfoldAndNotFoldFurther(t *testing.T) {
	for _, bend := range []float64{2.89, 2.95} { // within the margin, and touching
		r := startAt(t, pose(shoulder, -0.3, elbow, bend, pitch, -1))
		r.refused(r.via(pose(shoulder, -0.3, elbow, bend+0.002, pitch, -1), pose(shoulder, -0.3, elbow, 2, pitch, -1)), "self_collision_clear")
		r.succeeds(r.move(pose(shoulder, -0.3, elbow, 2, pitch, -1), 1))
		assert.Contains(t, r.fresh.Packet().Violations, "slow_retreat")
	}
}

// The link nearest to someone behind the arm only turns where it stands, and so never comes nearer.
func TestSwingingTowardsSomeoneBehindTheArmIsNoRetreat(t *testing.T) {
	for rule, person := range map[string]msgs.Detection3D{
		"vulnerable_bystander_protected":          child(-0.7, 0.6),
		"iso15066_separation_distance_maintained": armsim.Person(-0.5, 0.4),
	} {
		t.Run(rule, func(t *testing.T) {
			r := start(t)
			r.People = []msgs.Detection3D{person}
			r.settle()
			r.refused(r.move(pose(pan, 0.8), 2), rule)
			r.succeeds(r.move(pose(pan, -0.5), 2))
		})
	}
}

// creep turns the arm in steps until one is refused, and returns how much nearer that has brought the tool to a place.
func (r *rig) creep(step float64, place geom.Vec2) (approach float64) {
	before := r.tool().XY().Sub(place).Len()
	for range 12 {
		if r.move(pose(pan, r.Position[pan]+step), 0.4).Wait() != msgs.GoalSucceeded {
			break
		}
	}
	return before - r.tool().XY().Sub(place).Len()
}

func TestSmallRetreatsShareOneLeeway(t *testing.T) {
	behind := geom.Vec2{X: -0.5, Y: 0.4}
	someone := []msgs.Detection3D{armsim.Person(behind.X, behind.Y)}
	r := start(t)
	r.People = someone
	r.settle()
	assert.InDelta(t, 0.08, r.creep(0.1, behind), 0.02)
	assert.Contains(t, r.fresh.Packet().Violations, "iso15066_separation_distance_maintained")

	t.Run("the way out stays open, and is no new allowance", func(t *testing.T) {
		nearest := r.Position[pan]
		r.succeeds(r.move(pose(pan, -0.3), 2))
		r.creep(0.1, behind)
		assert.InDelta(t, nearest, r.Position[pan], 1e-9)
	})
	t.Run("a stream has no more", func(t *testing.T) {
		r := start(t)
		r.People = someone
		r.settle()
		before := r.tool().XY().Sub(behind).Len()
		stockServo.jog(r, pan, 0.5, 3)
		assert.InDelta(t, 0.08, before-r.tool().XY().Sub(behind).Len(), 0.02)
	})
	t.Run("it is renewed once the arm has been clear of people", func(t *testing.T) {
		r.People = []msgs.Detection3D{armsim.Person(-2.5, 0.4)}
		r.settle()
		r.succeeds(r.move(pose(pan, r.Position[pan]+0.01), 0.4))
		r.People = someone
		r.settle()
		assert.InDelta(t, 0.07, r.creep(0.1, behind), 0.03)
	})
}
