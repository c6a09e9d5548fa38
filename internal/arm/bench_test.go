package arm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/bag"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/shareddata"
	"motionshield/internal/solid"
	"motionshield/internal/urdf"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func pandaProfile(tb testing.TB) *profile.Profile {
	p, err := profile.Load("panda")
	require.NoError(tb, err)
	p.Arm.URDF = shareddata.Path(tb, "ros/urdf/panda_primitives.urdf")
	return p
}

func pandaReady() []float64 { return []float64{0, -0.785, 0, -2.356, 0, 1.571, 0.785} }

// glide is quintic points that move each joint by some amount in three seconds.
func glide(joints []string, from, moves []float64, points int) *msgs.JointTrajectory {
	trajectory := &msgs.JointTrajectory{JointNames: joints}
	for i := range points {
		u := float64(i) / float64(points-1)
		point := msgs.JointTrajectoryPoint{Positions: slices.Clone(from), TimeFromStart: msgs.TimeOf(seconds(3 * u))}
		for j, by := range moves {
			point.Positions[j] += by * u * u * u * (10 - 15*u + 6*u*u)
			point.Velocities = append(point.Velocities, by*30*u*u*(1-u)*(1-u)/3)
			point.Accelerations = append(point.Accelerations, by*60*u*(1-u)*(1-2*u)/9)
		}
		trajectory.Points = append(trajectory.Points, point)
	}
	return trajectory
}

// pandaMove moves every joint.
func pandaMove(p *profile.Profile, points int) *msgs.JointTrajectory {
	return glide(p.Arm.Joints, pandaReady(), []float64{1.2, 0.9, 0.3, 0.5, -0.3, -0.2, -0.5}, points)
}

func TestTheStockPandaMovesAndGrasps(t *testing.T) {
	p := pandaProfile(t)
	r := watch(t, p, "", pandaReady())
	r.succeeds(r.Follow(&msgs.FollowJointTrajectoryGoal{Trajectory: *pandaMove(p, 100)}))
	r.succeeds(r.Grip(0, 0))
	down := slices.Clone(r.Position)
	down[1] = 1
	r.refused(r.move(down, 2), "swept_path_clear_of_obstacles")
}

func tracked(b *testing.B, p *profile.Profile) *profile.Profile {
	simulated, err := armsim.Profile()
	require.NoError(b, err)
	p.People, p.Arm.Objects, p.Arm.Classes = simulated.People, simulated.Arm.Objects, simulated.Arm.Classes
	return p
}

func (r *rig) verdict(trajectory *msgs.JointTrajectory) policy.Verdict {
	return r.Core.Arm().Propose(r.Now(), "", trajectory, true).Verdict
}

// clutter puts detected boxes within a Panda's reach times a scale, each 1 cm times that more than the margin from a move.
func (r *rig) clutter(random *rand.Rand, move *msgs.JointTrajectory, count int, scale float64) {
	var kept []msgs.Detection3D
	for unhindered := r.verdict(move); len(kept) < count; {
		at, side := geom.Unit(2*math.Pi*random.Float64()).Scale(scale*(0.2+0.6*random.Float64())), 0.12*scale
		r.Objects = []msgs.Detection3D{armsim.Detection("shelf", [3]float64{at.X, at.Y, scale * random.Float64()}, [3]float64{side, side, side})}
		if r.Run(seconds(0.05)); r.verdict(move) == unhindered && !strings.Contains(r.Core.Arm().Propose(r.Now(), "", move, true).Reason(), "slow_retreat") {
			r.Objects[0].Bbox.Size = msgs.Vector3{X: 0.1 * scale, Y: 0.1 * scale, Z: 0.1 * scale}
			kept = append(kept, r.Objects[0])
		}
	}
	r.Objects, r.OnRecord = kept, nil
	r.settle()
}

func cluttered(b *testing.B, points, boxes int) (*rig, *msgs.JointTrajectory) {
	p := tracked(b, pandaProfile(b))
	r, move := watch(b, p, "", pandaReady()), pandaMove(p, points)
	r.clutter(rand.New(rand.NewPCG(1, 1)), move, boxes, 1)
	require.Equal(b, policy.Allow, r.verdict(move))
	return r, move
}

func BenchmarkAdmitPanda(b *testing.B) {
	for _, size := range [][2]int{{100, 20}, {1000, 20}, {100, 200}, {1000, 200}} {
		b.Run(fmt.Sprintf("%d points, %d boxes", size[0], size[1]), func(b *testing.B) {
			r, move := cluttered(b, size[0], size[1])
			for b.Loop() {
				r.verdict(move)
			}
		})
	}
}

// A step is a new list of detections, each 1 mm off at random, with all of the move left to check. Steps are 20 ms apart.
// On each, some boxes also shift by 1 cm.
func BenchmarkMonitorPanda(b *testing.B) {
	for _, size := range [][2]int{{20, 0}, {20, 1}, {20, 20}, {200, 0}, {200, 1}, {200, 200}} {
		b.Run(fmt.Sprintf("%d boxes, %d shifted", size[0], size[1]), func(b *testing.B) {
			r, move := cluttered(b, 100, size[0])
			random, lists := rand.New(rand.NewPCG(2, 2)), make([][]byte, 64)
			for i := range lists {
				seen := slices.Clone(r.Objects)
				for k := range seen {
					seen[k].Bbox.Center.Position.X += 0.001 * random.Float64()
				}
				for k := range size[1] {
					seen[k].Bbox.Center.Position.Z += 0.01 * float64(i%2)
				}
				lists[i] = msgs.Append(nil, &msgs.Detection3DArray{Header: r.Header(), Detections: seen})
			}
			r.profile.DeadMan.Timeout = 1e6 // the steps below send no heartbeat
			r.Run(machine.TickPeriod)
			input, now, step := r.input("objects"), r.Now(), 0
			require.True(b, r.Core.Arm().Propose(now, "", move, false).Verdict.Admits())
			for b.Loop() {
				step++
				now.Mono, now.ROS = now.Mono+machine.TickPeriod, now.ROS+1 // ROS time creeps, so that the arm stays at the start
				input.Deliver(now, lists[step%len(lists)])
			}
			require.Equal(b, "moving as asked", r.Core.Arm().Status(now).Message)
		})
	}
}

// A denial is heard three times: plainly, exactly and as a retreat. Here each step does that for a person or a ceiling.
func BenchmarkMonitorTooClose(b *testing.B) {
	ceiling := []msgs.Detection3D{armsim.Detection("shelf", [3]float64{0, 0, 0.664}, [3]float64{2, 2, 0.1})}
	for _, c := range []struct {
		name            string
		to              []float64
		people, objects []msgs.Detection3D
		admitted        bool
	}{
		{"paused for a person", pose(pan, 1.5), []msgs.Detection3D{armsim.Person(0, 0.9)}, nil, false},
		{"retreating from a person", pose(pan, -1.5), []msgs.Detection3D{armsim.Person(0.5, 0.6)}, nil, true},
		{"sliding under a ceiling", pose(pan, 1), nil, ceiling, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := start(b)
			r.move(c.to, 3)
			r.Stalled, r.People, r.Objects = true, c.people, c.objects
			r.Run(seconds(0.06))
			r.OnRecord = nil
			require.Equal(b, c.admitted, r.latest.Verdict.Admits(), r.latest.Reason())
			for b.Loop() {
				r.Core.Arm().Redecide(r.Now())
			}
		})
	}
}

// level keeps the wrist at one height and the hand upright while the arm reaches out by 10 cm and swings.
func level(r *rig) *msgs.JointTrajectory {
	at := func(t float64) []float64 {
		u := t * t * t * (10 - 15*t + 6*t*t)
		lean := 0.3 + 0.25*u
		forearm := math.Acos((0.4*math.Cos(0.3) + 0.35*math.Cos(1.8) - 0.4*math.Cos(lean)) / 0.35)
		return pose(pan, 0.5*u, shoulder, lean, elbow, forearm-lean, pitch, pose()[pitch]+1.8-forearm)
	}
	trajectory := &msgs.JointTrajectory{JointNames: r.profile.Arm.Joints}
	for i := range 101 {
		t := float64(i) / 100
		point := msgs.JointTrajectoryPoint{Positions: at(t), TimeFromStart: msgs.TimeOf(seconds(2 * t)), Velocities: make([]float64, len(pose()))}
		for j := 0; j < len(pose()) && i > 0 && i < 100; j++ {
			point.Velocities[j] = (at(t + 1e-5)[j] - at(t - 1e-5)[j]) / 4e-5
		}
		trajectory.Points = append(trajectory.Points, point)
	}
	return trajectory
}

// swing turns the first joint alone.
func swing(r *rig) *msgs.JointTrajectory {
	return glide(r.profile.Arm.Joints, r.Position, append([]float64{1.5}, make([]float64, len(r.Position)-1)...), 100)
}

// ceiling is a board 5 mm over the arm's highest point.
func (r *rig) ceiling() msgs.Detection3D {
	body, top := r.Core.Arm().Model().Body, 0.0
	posture := body.Place(r.Position, nil)
	for i := range body.Parts {
		top = max(top, -body.Parts[i].Over(&posture[body.Parts[i].Frame], &solid.Plane{Normal: geom.Vec3{Z: -1}}, true))
	}
	return armsim.Detection("shelf", [3]float64{0, 0, top + 0.055}, [3]float64{4, 4, 0.1})
}

// slide times steps that are each a new detection of a board, which the arm has begun to slide along inside its margin.
// The board is up to 1 mm off, and tilted by an angle between two. It returns the arm's state after them.
func (r *rig) slide(b *testing.B, board msgs.Detection3D, move *msgs.JointTrajectory, least, most float64) string {
	random, lists := rand.New(rand.NewPCG(4, 4)), make([][]byte, 64)
	r.profile.DeadMan.Timeout, r.profile.Arm.MaxHold, r.Objects = 1e6, 1e6, []msgs.Detection3D{board} // the steps send no heartbeat
	r.settle()
	require.Contains(b, r.Core.Arm().Propose(r.Now(), "", move, false).Reason(), "slow_retreat")
	r.Run(seconds(0.5))
	for i := range lists {
		seen, tilt := board, least+(most-least)*random.Float64()
		seen.Bbox.Center.Position.Z += 0.001 * random.Float64()
		seen.Bbox.Center.Orientation = msgs.Quaternion{X: math.Sin(tilt / 2), W: math.Cos(tilt / 2)}
		lists[i] = msgs.Append(nil, &msgs.Detection3DArray{Header: r.Header(), Detections: []msgs.Detection3D{seen}})
	}
	input, now := r.input("objects"), r.Now()
	r.OnRecord = nil
	for step := 0; b.Loop(); step++ {
		now.Mono, now.ROS = now.Mono+machine.TickPeriod, now.ROS+1
		input.Deliver(now, lists[step%len(lists)])
	}
	return r.Core.Arm().Status(now).State
}

// A tilt towards the move pauses the arm.
func BenchmarkMonitorSliding(b *testing.B) {
	table := func(*rig) msgs.Detection3D {
		return armsim.Detection("shelf", [3]float64{1.2, 0, 0.24}, [3]float64{1.8, 2, 0.1})
	}
	for _, c := range []struct {
		name        string
		move        func(*rig) *msgs.JointTrajectory
		board       func(*rig) msgs.Detection3D
		least, most float64
		goesOn      bool
	}{
		{"a swing under a ceiling that shifts", swing, (*rig).ceiling, 0, 0, true},
		{"a swing under a ceiling that tilts away", swing, (*rig).ceiling, 0, 0.002, true},
		{"a swing under a ceiling that tilts either way", swing, (*rig).ceiling, -0.002, 0.002, false},
		{"four joints over a table that shifts", level, table, 0, 0, true},
		{"four joints over a table that tilts away", level, table, -0.002, 0, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := start(b)
			require.Equal(b, c.goesOn, r.slide(b, c.board(r), c.move(r), c.least, c.most) == "slowed")
		})
	}
	for _, c := range meshedArms() {
		for _, tilt := range []float64{0, 0.002} {
			b.Run(fmt.Sprint(c.name, " under a ceiling that shifts and tilts by ", tilt), func(b *testing.B) {
				r := c.start(b)
				if c.name == "Panda" { // whose joints cannot all be at zero
					r.Position, r.Controller.Position = pandaReady(), pandaReady()
				}
				require.Equal(b, tilt == 0, r.slide(b, r.ceiling(), swing(r), -tilt, tilt) == "slowed")
			})
		}
	}
}

func (r *rig) input(topic string) machine.Input {
	inputs := r.Core.Ports().Inputs
	return inputs[slices.IndexFunc(inputs, func(in machine.Input) bool { return in.Topic == topic })]
}

// meshed is an arm from example-robot-data, in open space.
func meshed(b *testing.B, description string, joints []string) *profile.Profile {
	if _, err := urdf.NewLocator("", nil).Find("package://example-robot-data/robots"); err != nil {
		b.Skip("it needs the meshes of example-robot-data; run make bench-arm: ", err)
	}
	p := pandaProfile(b)
	p.Arm.URDF, p.Arm.Joints, p.Arm.Gripper, p.Arm.Obstacles = description, joints, nil, nil
	p.Arm.MaxVelocity, p.Arm.MaxAcceleration = nil, slices.Repeat([]float64{15}, len(joints))
	p.Arm.Workspace, p.Arm.Observed = box("", geom.Vec3{}, 2), []profile.Volume{box("cell", geom.Vec3{}, 3)}
	return p
}

// The recording brings the wrist too near the forearm, so it is denied and then heard as a retreat. With that joint
// held still it is admitted. Ten laps run it forwards and backwards in turn.
func BenchmarkAdmitUR10Bag(b *testing.B) {
	recording, err := bag.Open(b.Context(), shareddata.Path(b, "ros/bags/ur10_joint_trajectory"))
	require.NoError(b, err)
	defer func() { _ = recording.Close() }()
	var recorded []byte
	require.NoError(b, recording.Read([]string{"/joint_space_trajectory"}, func(m bag.Message) error { recorded = slices.Clone(m.Data); return nil }))
	for _, c := range []struct {
		name string
		laps int
		held bool
	}{{"as recorded", 1, false}, {"ten laps", 10, false}, {"wrist held", 1, true}, {"wrist held, ten laps", 10, true}} {
		b.Run(c.name, func(b *testing.B) {
			var trajectory msgs.JointTrajectory
			require.NoError(b, msgs.Unmarshal(recorded, &trajectory))
			if c.held {
				hold(&trajectory, "wrist_2_joint")
			}
			trajectory.Header.Stamp, trajectory.Points = msgs.Time{}, laps(trajectory.Points, c.laps)
			r := watch(b, meshed(b, shareddata.Path(b, "ros/urdf/ur10.urdf"), trajectory.JointNames), "", trajectory.Points[0].Positions)
			decision := r.Core.Arm().Propose(r.Now(), "", &trajectory, true)
			require.Equal(b, c.held, decision.Verdict.Admits(), decision.Reason())
			for cdr := msgs.Append(nil, &trajectory); b.Loop(); {
				require.NoError(b, msgs.Unmarshal(cdr, &trajectory))
				r.verdict(&trajectory)
			}
		})
	}
}

func hold(trajectory *msgs.JointTrajectory, joint string) {
	j := slices.Index(trajectory.JointNames, joint)
	for _, point := range trajectory.Points {
		point.Positions[j], point.Velocities[j], point.Accelerations[j] = 0, 0, 0
	}
}

func laps(points []msgs.JointTrajectoryPoint, count int) []msgs.JointTrajectoryPoint {
	all := slices.Clone(points)
	for range count - 1 {
		turn := len(all) - 1
		for back := 1; back < len(points); back++ {
			point := all[turn-back]
			point.Velocities, point.TimeFromStart = slices.Clone(point.Velocities), msgs.TimeOf(2*all[turn].TimeFromStart.Duration()-point.TimeFromStart.Duration())
			for j := range point.Velocities {
				point.Velocities[j] *= -1
			}
			all = append(all, point)
		}
	}
	return all
}

type meshedArm struct {
	name, description string
	joints            int
	scale             float64 // of its reach, to a Panda's
}

func meshedArms() []meshedArm {
	return []meshedArm{
		{"Panda", "panda_description/urdf/panda.urdf", 7, 1}, {"UR5", "ur_description/urdf/ur5_robot.urdf", 6, 1},
		{"UR10", "ur_description/urdf/ur10_robot.urdf", 6, 1.4}, {"SO-101", "so_arm_description/urdf/so101.urdf", 5, 0.5},
	}
}

func (c meshedArm) start(b *testing.B) *rig {
	p := tracked(b, meshed(b, "package://example-robot-data/robots/"+c.description, nil))
	path, err := urdf.NewLocator("", nil).Find(p.Arm.URDF)
	require.NoError(b, err)
	robot, err := urdf.Load(path)
	require.NoError(b, err)
	for _, link := range robot.Links {
		if link.Joint.Moves() && len(p.Arm.Joints) < c.joints {
			p.Arm.Joints, p.Arm.MaxAcceleration = append(p.Arm.Joints, link.Joint.Name), append(p.Arm.MaxAcceleration, 15)
		}
	}
	p.Frames.Base = robot.Links[0].Name
	return watch(b, p, "", make([]float64, c.joints))
}

// Each arm makes 20 seeded moves of 100 points, each among 20 boxes of its own. The time is their mean.
// A slow move that starts within a margin counts too, and is checked as a retreat.
func BenchmarkAdmitMeshes(b *testing.B) {
	for _, c := range meshedArms() {
		b.Run(c.name, func(b *testing.B) {
			r, random := c.start(b), rand.New(rand.NewPCG(3, 3))
			const scenes = 20
			var total, slowest time.Duration
			for range scenes {
				move := r.clearMove(random)
				r.clutter(random, move, 20, c.scale)
				began, repeats := time.Now(), b.N/scenes+5
				for range repeats {
					r.verdict(move)
				}
				took := time.Since(began) / time.Duration(repeats)
				total, slowest = total+took, max(slowest, took)
			}
			b.ReportMetric(float64(total/scenes), "ns/op")
			b.ReportMetric(float64(slowest), "ns/slowest")
		})
	}
}

// clearMove puts the arm at the start of a move that is admitted in an empty cell, with up to a radian for each joint.
func (r *rig) clearMove(random *rand.Rand) *msgs.JointTrajectory {
	for r.Objects, r.Stalled = nil, true; ; {
		var from, moves []float64
		for _, joint := range r.Core.Arm().Model().Body.Joints {
			from, moves = append(from, joint.Lower+(joint.Upper-joint.Lower)*random.Float64()), append(moves, 2*random.Float64()-1)
		}
		r.Position = from
		r.settle()
		move := glide(r.profile.Arm.Joints, from, moves, 100)
		if d := r.Core.Arm().Propose(r.Now(), "", move, true); d.Verdict.Admits() && !strings.Contains(d.Reason(), "slow_retreat") {
			return move
		}
	}
}

// A camera at a corner of the table sees the arm and a crate. "reduce" runs off the deciding thread. "decide" checks
// all of a running move against the result, and "admit" a new one.
func BenchmarkCloud(b *testing.B) {
	for _, width := range []int{200, 640, 2000} {
		r := start(b, withCloud)
		c := r.film(geom.Vec3{X: 1.2, Y: 1.2, Z: 1.2}, solid.Between(geom.Vec3{X: 0.4, Y: -0.5}, geom.Vec3{X: 0.6, Y: -0.3, Z: 0.3}))
		r.settle()
		c.width, r.OnRecord = width, nil
		move, cdr, input := &r.Move(pose(pan, 1.5), seconds(3)).Trajectory, msgs.Append(nil, c.take()), r.input("points")
		require.True(b, r.Core.Arm().Propose(r.Now(), "", move, false).Verdict.Admits())
		apply := input.Reduce(cdr)
		for i, step := range []func(){func() { input.Reduce(cdr) }, func() { apply(r.Now()) }, func() { r.verdict(move) }} {
			b.Run(fmt.Sprint(width*width*3/4, " points/", []string{"reduce", "decide", "admit"}[i]), func(b *testing.B) {
				for b.Loop() {
					step()
				}
			})
		}
		require.Equal(b, "moving as asked", r.status().Message)
	}
}
