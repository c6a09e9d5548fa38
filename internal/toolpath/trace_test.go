package toolpath

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/geom"
)

func TestASwingOfManyTurnsKeepsToTheToolsSpeed(t *testing.T) {
	crank := Kinematics(func(q []float64) geom.Pose3 { return geom.Pose3{At: xyz(math.Cos(q[0]), math.Sin(q[0]), 0)} })
	for _, angle := range []float64{1, 2 * math.Pi, 30, LongestSwing} {
		fastest := 0.0
		for _, knot := range crank.Swing([]float64{0}, []float64{angle}, 0.1, 2) {
			fastest = max(fastest, knot.Velocity[0]) // the crank is a metre long
		}
		assert.InDelta(t, 0.0975, fastest, 0.0025, "%g rad", angle)
	}
}
