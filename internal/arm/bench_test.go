package arm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/arm"
	"motionshield/internal/armsim"
	"motionshield/internal/bag"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/shareddata"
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

// pandaMove is 100 quintic points over three seconds, moving every joint.
func pandaMove(p *profile.Profile) *msgs.JointTrajectory {
	trajectory := &msgs.JointTrajectory{JointNames: p.Arm.Joints}
	for i := range 100 {
		u := float64(i) / 99
		point := msgs.JointTrajectoryPoint{Positions: pandaReady(), TimeFromStart: msgs.TimeOf(seconds(3 * u))}
		for j, by := range []float64{1.2, 0.9, 0.3, 0.5, -0.3, -0.2, -0.5} {
			point.Positions[j] += by * u * u * u * (10 - 15*u + 6*u*u)
			point.Velocities = append(point.Velocities, by*30*u*u*(1-u)*(1-u)/3)
			point.Accelerations = append(point.Accelerations, by*60*u*(1-u)*(1-2*u)/9)
		}
		trajectory.Points = append(trajectory.Points, point)
	}
	return trajectory
}

func TestTheStockPandaMovesAndGrasps(t *testing.T) {
	p := pandaProfile(t)
	r := watch(t, p, "", pandaReady())
	r.succeeds(r.Follow(&msgs.FollowJointTrajectoryGoal{Trajectory: *pandaMove(p)}))
	r.succeeds(r.Grip(0, 0))
	down := slices.Clone(r.Position)
	down[1] = 1
	r.refused(r.move(down, 2), "swept_path_clear_of_obstacles")
}

// cluttered is a Panda among 20 detected boxes, all within its reach and each at least 1 cm more than the margin from pandaMove.
func cluttered(b *testing.B) (*rig, *msgs.JointTrajectory) {
	p, random := pandaProfile(b), rand.New(rand.NewPCG(1, 1))
	tracked, err := armsim.Profile()
	require.NoError(b, err)
	p.People, p.Arm.Objects, p.Arm.Classes = tracked.People, tracked.Arm.Objects, tracked.Arm.Classes
	r, move := watch(b, p, "", pandaReady()), pandaMove(p)
	unhindered := r.Core.Arm().Propose(r.Now(), "", move, true)
	require.Equal(b, policy.Allow, unhindered.Verdict, unhindered.Packet().Counterexample)
	for len(r.Objects) < 20 {
		at := geom.Unit(2 * math.Pi * random.Float64()).Scale(0.2 + 0.6*random.Float64())
		r.Objects = append(r.Objects, armsim.Detection("shelf", [3]float64{at.X, at.Y, random.Float64()}, [3]float64{0.12, 0.12, 0.12}))
		if r.settle(); r.Core.Arm().Propose(r.Now(), "", move, true).Verdict != policy.Allow {
			r.Objects = r.Objects[:len(r.Objects)-1]
		}
	}
	for i := range r.Objects {
		r.Objects[i].Bbox.Size = msgs.Vector3{X: 0.1, Y: 0.1, Z: 0.1}
	}
	r.settle()
	r.OnRecord = nil
	return r, move
}

func BenchmarkAdmitPanda(b *testing.B) {
	r, move := cluttered(b)
	for b.Loop() {
		r.Core.Arm().Propose(r.Now(), "", move, true)
	}
}

// A step is a new list of detections, each 1 mm off at random, with all of the move left to check. Steps are 20 ms apart.
// "shifted" moves one box by 1 cm each time, which forces a whole new search.
func BenchmarkMonitorPanda(b *testing.B) {
	for _, name := range []string{"jitter", "shifted"} {
		b.Run(name, func(b *testing.B) {
			r, move := cluttered(b)
			random, lists := rand.New(rand.NewPCG(2, 2)), make([][]byte, 64)
			for i := range lists {
				seen := slices.Clone(r.Objects)
				for k := range seen {
					seen[k].Bbox.Center.Position.X += 0.001 * random.Float64()
				}
				if name == "shifted" {
					seen[0].Bbox.Center.Position.Z += 0.01 * float64(i%2)
				}
				lists[i] = msgs.Append(nil, &msgs.Detection3DArray{Header: r.Header(), Detections: seen})
			}
			inputs, now, step := r.Core.Ports().Inputs, r.Now(), 0
			input := inputs[slices.IndexFunc(inputs, func(in machine.Input) bool { return in.Topic == "objects" })]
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

func BenchmarkAdmitUR10Bag(b *testing.B) {
	recording, err := bag.Open(b.Context(), shareddata.Path(b, "ros/bags/ur10_joint_trajectory"))
	require.NoError(b, err)
	defer func() { _ = recording.Close() }()
	var cdr []byte
	require.NoError(b, recording.Read([]string{"/joint_space_trajectory"}, func(m bag.Message) error { cdr = slices.Clone(m.Data); return nil }))
	var trajectory msgs.JointTrajectory
	require.NoError(b, msgs.Unmarshal(cdr, &trajectory))

	p := pandaProfile(b)
	p.Arm.URDF, p.Arm.Joints, p.Arm.Gripper, p.Arm.Obstacles = shareddata.Path(b, "ros/urdf/ur10.urdf"), trajectory.JointNames, nil, nil
	p.Arm.MaxVelocity, p.Arm.MaxAcceleration = nil, slices.Repeat([]float64{15}, 6)
	p.Arm.Workspace, p.Arm.Observed = box("", geom.Vec3{}, 2), []profile.Volume{box("cell", geom.Vec3{}, 3)}
	if _, err := arm.LoadModel(p, ""); err != nil {
		b.Skip("it needs the meshes of example-robot-data; run make bench-arm: ", err)
	}
	r := watch(b, p, "", trajectory.Points[0].Positions)
	trajectory.Header.Stamp = msgs.Time{}
	decision := r.Core.Arm().Propose(r.Now(), "", &trajectory, true)
	b.Log(decision.Verdict, decision.Reason(), decision.Packet().Counterexample)
	for b.Loop() {
		require.NoError(b, msgs.Unmarshal(cdr, &trajectory))
		trajectory.Header.Stamp = msgs.Time{}
		r.Core.Arm().Propose(r.Now(), "", &trajectory, true)
	}
}

// Each cloud is encoded, reduced, and checked against a running move.
func BenchmarkCloud(b *testing.B) {
	for _, size := range []int{30_000, 300_000} {
		b.Run(fmt.Sprint(size, " points"), func(b *testing.B) {
			r, random := start(b, withCloud), rand.New(rand.NewPCG(1, 1))
			points := make([]geom.Vec3, size)
			for i := range points {
				points[i] = geom.Vec3{X: 2*random.Float64() - 1, Y: 2*random.Float64() - 1, Z: -0.01}
			}
			cloud := cloudOf(r.Header(), points)
			r.Send("points", cloud)
			require.True(b, r.Core.Arm().Propose(r.Now(), "", &r.Move(pose(pan, 1.5), seconds(3)).Trajectory, false).Verdict.Admits())
			for b.Loop() {
				r.Send("points", cloud)
			}
		})
	}
}
