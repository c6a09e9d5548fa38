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
	"motionshield/internal/profile"
	"motionshield/internal/shareddata"
	"motionshield/pkg/msgs"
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
		for j, by := range []float64{1.2, 0.9, 0.3, 0.5, -0.3, 0.5, 1} {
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

// cluttered is a Panda among 20 detected boxes, all within its reach and none in the way of pandaMove.
func cluttered(b *testing.B, people ...msgs.Detection3D) (*rig, *msgs.JointTrajectory) {
	p, random := pandaProfile(b), rand.New(rand.NewPCG(1, 1))
	tracked, err := armsim.Profile()
	require.NoError(b, err)
	p.People, p.Arm.Objects, p.Arm.Classes = tracked.People, tracked.Arm.Objects, tracked.Arm.Classes
	r, move := watch(b, p, "", pandaReady()), pandaMove(p)
	for r.People = people; len(r.Objects) < 20; {
		at := geom.Unit(2 * math.Pi * random.Float64()).Scale(0.2 + 0.6*random.Float64())
		r.Objects = append(r.Objects, armsim.Detection("shelf", [3]float64{at.X, at.Y, random.Float64()}, [3]float64{0.1, 0.1, 0.1}))
		if r.settle(); !r.Core.Arm().Propose(r.Now(), "", move, true).Verdict.Admits() {
			r.Objects = r.Objects[:len(r.Objects)-1]
		}
	}
	r.OnRecord = nil
	return r, move
}

func BenchmarkAdmitPanda(b *testing.B) {
	r, move := cluttered(b)
	for b.Loop() {
		r.Core.Arm().Propose(r.Now(), "", move, true)
	}
}

// The step is timed at the start of the move, when all of it is left to check.
func BenchmarkMonitorPanda(b *testing.B) {
	for _, people := range [][]msgs.Detection3D{nil, {armsim.Person(2, 2)}} {
		b.Run(fmt.Sprint(len(people), " people"), func(b *testing.B) {
			r, move := cluttered(b, people...)
			require.True(b, r.Core.Arm().Propose(r.Now(), "", move, false).Verdict.Admits())
			for b.Loop() {
				r.Core.Arm().Redecide(r.Now())
			}
		})
	}
}

func BenchmarkAdmitUR10Bag(b *testing.B) {
	recording, err := bag.Open(shareddata.Path(b, "ros/bags/ur10_joint_trajectory"))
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

func BenchmarkCloud(b *testing.B) {
	for _, size := range []int{30_000, 300_000} {
		b.Run(fmt.Sprint(size, " points"), func(b *testing.B) {
			r, random := start(b, withCloud), rand.New(rand.NewPCG(1, 1))
			points := make([]geom.Vec3, size)
			for i := range points {
				points[i] = geom.Vec3{X: 2*random.Float64() - 1, Y: 2*random.Float64() - 1, Z: -0.01}
			}
			cloud := cloudOf(r.Header(), points)
			b.Run("reduce", func(b *testing.B) {
				for b.Loop() {
					r.Send("points", cloud)
				}
			})
			b.Run("monitor", func(b *testing.B) {
				r.Send("points", cloud)
				require.True(b, r.Core.Arm().Propose(r.Now(), "", &r.Move(pose(pan, 1.5), seconds(3)).Trajectory, false).Verdict.Admits())
				for b.Loop() {
					r.Core.Arm().Redecide(r.Now())
				}
			})
		})
	}
}
