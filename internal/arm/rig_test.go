package arm_test

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/arm"
	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

const (
	pan = iota
	shoulder
	elbow
	roll
	pitch
	spin
)

// rig is the simulated arm, watched.
type rig struct {
	*armsim.Rig
	t       testing.TB
	profile *profile.Profile
	fresh   gate.Decision // on the latest proposal
	latest  gate.Decision
	// The most that the controller has commanded of any joint: speed, and share of the acceleration limit.
	topSpeed, topAcceleration float64
	onStep                    func()
	aim                       float64 // for a scene to tell its act
}

type change = func(*profile.Profile)

func start(t testing.TB, changes ...change) *rig { return startAt(t, armsim.Home(), changes...) }

func startAt(t testing.TB, pose []float64, changes ...change) *rig {
	if len(changes) > 0 {
		p, err := armsim.Profile()
		require.NoError(t, err)
		for _, change := range changes {
			change(p)
		}
		return watch(t, p, armsim.Description(), pose)
	}
	p, err := stockProfile()
	require.NoError(t, err)
	r := watch(t, p, "", pose)
	r.useStockModel()
	return r
}

func (r *rig) useStockModel() {
	model, err := stockModel()
	require.NoError(r.t, err)
	r.Core.Arm().UseModel(model)
	r.Run(seconds(0.1)) // objects cannot be placed until there is a model
}

// Reading the profile, fitting the body and compiling the policy take longer than most tests.
var (
	stockProfile = sync.OnceValues(armsim.Profile)
	stockModel   = sync.OnceValues(func() (*arm.Model, error) {
		p, err := stockProfile()
		if err != nil {
			return nil, err
		}
		return arm.LoadModel(p, armsim.Description())
	})
	stockPolicy = sync.OnceValues(func() (*policy.Policy, error) { return policy.Load("arm") })
)

func watch(t testing.TB, p *profile.Profile, urdf string, pose []float64) *rig {
	rules, err := stockPolicy()
	if p.PolicyName() != "arm" {
		rules, err = policy.Load(p.PolicyName())
	}
	require.NoError(t, err)
	r := &rig{t: t, profile: p}
	r.Rig, err = armsim.New(p, rules, urdf, pose)
	require.NoError(t, err)
	r.OnRecord = func(record *machine.Record) {
		if record.Decision.CopyTo(&r.latest); record.Fresh {
			record.Decision.CopyTo(&r.fresh)
		}
	}
	// Differences of commanded positions show a step, which commanded velocities would hide.
	before, velocity := slices.Clone(pose), make([]float64, len(pose))
	r.OnStep = func() {
		for j, position := range r.Controller.Position {
			v := (position - before[j]) / armsim.Step.Seconds()
			r.topSpeed = max(r.topSpeed, math.Abs(v))
			r.topAcceleration = max(r.topAcceleration, math.Abs(v-velocity[j])/armsim.Step.Seconds()/p.Arm.MaxAcceleration[j])
			before[j], velocity[j] = position, v
		}
		if r.onStep != nil {
			r.onStep()
		}
	}
	return r
}

// pose is the home pose with some joints changed: joint, position, joint, position.
func pose(changes ...float64) []float64 {
	positions := armsim.Home()
	for i := 0; i < len(changes); i += 2 {
		positions[int(changes[i])] = changes[i+1]
	}
	return positions
}

func seconds(s float64) time.Duration { return time.Duration(s * 1e9) }

func (r *rig) move(to []float64, duration float64) *armsim.Goal {
	return r.Follow(r.Move(to, seconds(duration)))
}

// swing turns the arm a quarter circle to its left, in three seconds.
func (r *rig) swing() *armsim.Goal { return r.move(pose(pan, math.Pi/2), 3) }

func (r *rig) tool() geom.Vec3 { return r.Core.Arm().ToolAt(r.Position).At }

// settle lets the sensors report what has been set.
func (r *rig) settle() { r.Run(seconds(0.4)) }

func (r *rig) status() machine.Status { return r.Core.Statuses(r.Now())[0] }

func (r *rig) still() bool {
	return !slices.ContainsFunc(r.Velocity, func(v float64) bool { return math.Abs(v) > 1e-6 })
}

func (r *rig) succeeds(goal *armsim.Goal) {
	r.t.Helper()
	require.Equal(r.t, msgs.GoalSucceeded, goal.Wait(), "%s\n%s", goal.Result.ErrorString, r.fresh.Reason())
}

// refused checks that a goal is denied under a rule, and that the arm and the fingers stay where they are.
func (r *rig) refused(goal *armsim.Goal, rule string) {
	r.t.Helper()
	joints, fingers := slices.Clone(r.Position), r.Fingers
	require.Equal(r.t, msgs.GoalAborted, goal.Wait(), r.fresh.Reason())
	require.Equal(r.t, policy.Deny, r.fresh.Verdict)
	require.Contains(r.t, r.fresh.Packet().Violations, rule, r.fresh.Reason())
	r.Run(seconds(0.2))
	require.Equal(r.t, joints, r.Position)
	require.Equal(r.t, fingers, r.Fingers)
}

// aborts checks that a goal fails for a reason, and leaves the arm at rest.
func (r *rig) aborts(goal *armsim.Goal, code int32, reason string) {
	r.t.Helper()
	require.Equal(r.t, msgs.GoalAborted, goal.Wait())
	require.Contains(r.t, goal.Result.ErrorString, reason)
	require.Equal(r.t, code, goal.Result.ErrorCode)
	require.True(r.t, r.still())
}

// fact is a number in the proof of the latest proposal.
func (r *rig) fact(name string) float64 {
	for _, step := range r.fresh.Packet().Proof {
		for _, fact := range step.Facts {
			if fact.Name == name {
				return fact.Value.(float64)
			}
		}
	}
	return math.NaN()
}

func (r *rig) smooth() {
	r.t.Helper()
	require.LessOrEqual(r.t, r.topAcceleration, 1.02)
}

func box(name string, centre geom.Vec3, half float64) profile.Volume {
	return profile.Volume{
		Name: name, Min: profile.Point{centre.X - half, centre.Y - half, centre.Z - half}, Max: profile.Point{centre.X + half, centre.Y + half, centre.Z + half},
	}
}

func object(class string, at geom.Vec3) msgs.Detection3D {
	return armsim.Detection(class, [3]float64{at.X, at.Y, at.Z}, [3]float64{0.04, 0.04, 0.04})
}

// onSwing is a point that the tool passes through, at an angle of the pan joint.
func onSwing(angle float64) geom.Vec3 {
	reach, height := 0.4*math.Sin(0.3)+0.35*math.Sin(1.8), 0.2+0.4*math.Cos(0.3)+0.35*math.Cos(1.8)-0.18
	return geom.Vec3{X: reach * math.Cos(angle), Y: reach * math.Sin(angle), Z: height}
}
