package arm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
	"motionshield/pkg/msgs"
)

// impatient leaves time to resume after a pause that the next cloud ends.
func impatient(p *profile.Profile) { p.Arm.MaxHold = 1.2 }

// heed makes a move, and if the arm's shadow stops it, does as the refusal says. It reports whether the move arrived,
// and otherwise whether the advice could be followed.
func (r *rig) heed(to []float64) (arrived, followed bool) {
	began, goal := slices.Clone(r.Position), r.move(to, 1)
	if goal.Wait() == msgs.GoalSucceeded {
		return true, false
	}
	_, advice, _ := strings.Cut(goal.Result.ErrorString, "to uncover it, first move ")
	advice, returns := strings.CutPrefix(advice, "back to the start, then ")
	joint, position := "", 0.0
	if _, err := fmt.Sscanf(advice, "%s alone to %f and back", &joint, &position); err != nil {
		return false, false
	}
	if !returns {
		began = slices.Clone(r.Position)
	} else if r.move(began, 0.5).Wait() != msgs.GoalSucceeded {
		return false, false
	}
	peek := slices.Clone(began)
	peek[slices.Index(r.profile.Arm.Joints, joint)] = position
	return false, r.move(peek, 0.8).Wait() == msgs.GoalSucceeded && r.move(began, 0.8).Wait() == msgs.GoalSucceeded
}

func TestAStopAtTheArmsShadowNamesAMoveThatUncoversIt(t *testing.T) {
	eye, hand, to := geom.Vec3{X: 0.6, Y: -1.6, Z: 1.4}, onSwing(0).Add(geom.Vec3{Z: 0.18}), pose(pan, 0.8)
	behind := hand.Add(hand.Sub(eye).Scale(0.13))
	for _, lurking := range [][]solid.Box{nil, {solid.Between(behind, behind.Add(geom.Vec3{X: 0.025, Y: 0.025, Z: 0.025}))}} {
		r := start(t, withCloud, impatient)
		r.film(eye, lurking...)
		r.settle()
		arrived, followed := r.heed(to)
		require.False(t, arrived)
		require.True(t, followed, r.status().Message)
		if lurking == nil {
			r.succeeds(r.move(to, 1))
		} else {
			assert.Equal(t, msgs.GoalAborted, r.move(to, 1).Wait())
			assert.Less(t, r.tool().Y, behind.Y-0.03)
		}
	}
}

// This counts, and times nothing: of 30 first moves before cameras all round the cell, how many arrive at once, how many
// after one to three pieces of advice, and how many never.
func BenchmarkFirstMoves(b *testing.B) {
	random, counts := rand.New(rand.NewPCG(2, 2)), map[string]float64{"never": 0}
	for range 30 {
		r, eye := start(b, withCloud, impatient), geom.Unit(2*math.Pi*random.Float64()).Scale(1.6)
		r.film(geom.Vec3{X: eye.X + 0.2, Y: eye.Y, Z: 0.6 + random.Float64()})
		r.settle()
		to := pose(pan, math.Copysign(0.6+0.6*random.Float64(), random.NormFloat64()), shoulder, 0.5*random.Float64(), elbow, 1+0.5*random.Float64())
		outcome := "never"
		for peeks, followed := 0, true; peeks <= 3 && followed; peeks++ {
			var arrived bool
			if arrived, followed = r.heed(to); arrived {
				outcome = fmt.Sprint("after-", peeks)
			}
		}
		counts[outcome]++
	}
	for outcome, count := range counts {
		b.ReportMetric(count, outcome)
	}
}
