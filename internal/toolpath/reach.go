package toolpath

import (
	"slices"

	"motionshield/internal/geom"
)

const (
	newtonSteps = 12
	// A joint that must move further than this between knots is near a singularity, where the line cannot be held.
	largestJointStep = 0.3
	damping          = 1e-6
)

// twist is a small move of the tool: a shift, then a weighted turn.
type twist [6]float64

func difference(from, to geom.Pose3, joints int) twist {
	shift, turn := to.At.Sub(from.At), geom.Vec3{}
	if joints >= len(twist{}) {
		a, b := from.Axes, to.Axes
		turn = a.X.Cross(b.X).Add(a.Y.Cross(b.Y)).Add(a.Z.Cross(b.Z)).Scale(attitudeWeight / 2)
	}
	return twist{shift.X, shift.Y, shift.Z, turn.X, turn.Y, turn.Z}
}

// reach finds joint positions near the given ones that put the tool at a pose, and the tool's twist for each joint there.
func (k Kinematics) reach(near []float64, target geom.Pose3) (positions []float64, slopes []twist, reached bool) {
	const nudge = 1e-6
	positions, slopes = slices.Clone(near), make([]twist, len(near))
	for range newtonSteps {
		pose := k(positions)
		for j, own := range positions {
			positions[j] = own + nudge
			slopes[j], positions[j] = difference(pose, k(positions), len(near)), own
			for axis := range slopes[j] {
				slopes[j][axis] /= nudge
			}
		}
		miss := difference(pose, target, len(near))
		if largest(miss[:]) < reachTolerance {
			return positions, slopes, largest(mixed(positions, 1, near, -1)) <= largestJointStep
		}
		positions = mixed(positions, 1, leastChange(slopes, miss), 1)
	}
	return nil, nil, false
}

// leastChange is the smallest joint motion that gives a twist, by damped least squares.
func leastChange(slopes []twist, wanted twist) []float64 {
	var normal [len(wanted)]twist
	for row := range normal {
		normal[row][row] = damping
		for _, slope := range slopes {
			for column := range slope {
				normal[row][column] += slope[row] * slope[column]
			}
		}
	}
	for pivot := range normal { // the matrix is positive definite, so Gauss-Jordan needs no row swaps
		for row := range normal {
			if factor := normal[row][pivot] / normal[pivot][pivot]; row != pivot {
				wanted[row] -= factor * wanted[pivot]
				for column := range normal[row] {
					normal[row][column] -= factor * normal[pivot][column]
				}
			}
		}
	}
	change := make([]float64, len(slopes))
	for j, slope := range slopes {
		for row := range slope {
			change[j] += slope[row] * wanted[row] / normal[row][row]
		}
	}
	return change
}
