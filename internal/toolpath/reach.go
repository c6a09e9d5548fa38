package toolpath

import (
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
)

const (
	newtonSteps = 12
	// A joint that must move further than this between knots is near a singularity, where the line cannot be held.
	largestJointStep = 0.3
	damping          = 1e-6
)

// twist is a small move of the tool: a shift, then a weighted turn.
type twist [6]float64

// Jacobian is where the tool is for given joint positions. It also writes the tool's twist for each joint.
type Jacobian func(positions []float64, slopes []kinematics.Twist) geom.Pose3

// follower is an arm that is led from one pose of its tool to the next.
type follower struct {
	place     Jacobian
	positions []float64
	tool      geom.Pose3
	twists    []kinematics.Twist
	slopes    []twist
	factors   [len(twist{})]twist // of the damped normal matrix, by Cholesky, with the reciprocals on the diagonal
}

func newFollower(place Jacobian, from []float64) *follower {
	f := &follower{place: place, positions: slices.Clone(from), twists: make([]kinematics.Twist, len(from)), slopes: make([]twist, len(from))}
	f.measure()
	return f
}

// weighted drops the turn for an arm with too few joints to keep the tool's attitude.
func (f *follower) weighted(shift, turn geom.Vec3) twist {
	if turn = turn.Scale(attitudeWeight); len(f.positions) < len(twist{}) {
		turn = geom.Vec3{}
	}
	return twist{shift.X, shift.Y, shift.Z, turn.X, turn.Y, turn.Z}
}

func (f *follower) measure() {
	f.tool = f.place(f.positions, f.twists)
	for j := range f.twists {
		f.slopes[j] = f.weighted(f.twists[j].At(f.tool.At), f.twists[j].Turn)
	}
	for row := range f.factors {
		for column := range row + 1 {
			sum := 0.0
			for j := range f.slopes {
				sum += f.slopes[j][row] * f.slopes[j][column]
			}
			for k := range column {
				sum -= f.factors[row][k] * f.factors[column][k]
			}
			if f.factors[row][column] = sum * f.factors[column][column]; column == row {
				f.factors[row][row] = 1 / math.Sqrt(sum+damping)
			}
		}
	}
}

// reach moves the joints a little, so that the tool is at a pose.
func (f *follower) reach(target geom.Pose3) bool {
	near := append(make([]float64, 0, 8), f.positions...)
	for range newtonSteps {
		a, b := &f.tool.Axes, &target.Axes
		miss := f.weighted(target.At.Sub(f.tool.At), a.X.Cross(b.X).Add(a.Y.Cross(b.Y)).Add(a.Z.Cross(b.Z)).Scale(0.5))
		if largest(miss[:]) < reachTolerance {
			for j := range near {
				near[j] -= f.positions[j]
			}
			return largest(near) <= largestJointStep
		}
		f.addLeastChange(f.positions, miss)
		f.measure()
	}
	return false
}

// addLeastChange adds the smallest joint motion that gives a twist, by damped least squares.
func (f *follower) addLeastChange(to []float64, wanted twist) {
	for row := range wanted {
		for k := range row {
			wanted[row] -= f.factors[row][k] * wanted[k]
		}
		wanted[row] *= f.factors[row][row]
	}
	for row := len(wanted) - 1; row >= 0; row-- {
		wanted[row] *= f.factors[row][row]
		for k := range row {
			wanted[k] -= f.factors[row][k] * wanted[row]
		}
		for j := range to {
			to[j] += f.slopes[j][row] * wanted[row]
		}
	}
}
