package sweep

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

// These check the error bounds one at a time. From outside, one bound's slack hides a fault in another.

func disc(radius float64) *Sweeper {
	body := geom.Circle(radius)
	return New(&body, 2, 4, 0.05)
}

func arcing(speed, turn float64) geom.Velocity {
	return geom.Velocity{Linear: geom.Vec2{X: speed}, Turn: turn}
}

func TestARootIsFoundAtEitherEndAndWithoutCancelling(t *testing.T) {
	assert.Zero(t, falling(0, -1, 0, 1))
	assert.Equal(t, 1.0, falling(0, -1, 1, 1))
	assert.Equal(t, 1.0, falling(-1, 1, 1e-20, 2))
}

func TestArcsKnowHowFarTheyRunAndBulge(t *testing.T) {
	p := path{end: geom.Origin2()}
	disc(0.5).follow(&p, arcing(1.5, 0.5), 7.2) // 3.6 rad on a radius of 3 m
	require.Len(t, p.arcs, 3)
	assert.InDelta(t, 3.5*3.6, p.arcs[2].travel, 1e-9)
	for radius, bound := range map[float64]float64{3: p.wander, 3.5: p.bulge} {
		sagitta := radius * (1 - math.Cos(0.6))
		assert.True(t, bound >= sagitta && bound < 1.1*sagitta, "%v for %v", bound, sagitta)
	}
}

func TestStrayBoundsTheDriftOfATighteningTurn(t *testing.T) {
	const speed, turning, steps = 1.5, 0.1, 1000 // the turn rate rises from 0 to turning
	for _, seconds := range []float64{0.5, 2} {
		var reached complex128
		for i := 0.5; i < steps; i++ {
			reached += cmplx.Rect(speed*seconds/steps, turning*seconds*(i/steps)*(i/steps)/2)
		}
		drift := cmplx.Abs(reached - speed*(cmplx.Rect(1, turning*seconds/2)-1)/complex(0, turning/2))
		bound := disc(0).stray(arcing(speed, 0), arcing(0, turning), seconds, 1)
		assert.True(t, bound >= drift && bound < 1.1*drift, "%v for %v", bound, drift)
	}
}

func TestOnlyRetimingThatDoesNotReverseIsFree(t *testing.T) {
	// At a reach of 0.5 m these two are at right angles.
	s, mean, across := disc(0.5), arcing(0.6, 1.6), arcing(0.08, -0.12)
	for along, want := range map[float64]float64{0: 0.14, 1.5: 0.14, -2: 0.14, 3: 0.68 + 1.48/2} {
		assert.InDelta(t, want, s.bend(across.Add(mean.Scale(along)), mean), 1e-12, along)
	}
	assert.InDelta(t, 0.14, s.bend(across, geom.Velocity{}), 1e-12)
}

func TestWhatTheArcsLeaveOutIsAddedToTheMargin(t *testing.T) {
	lay := func(how manner, measured, command geom.Velocity, hold float64) *path {
		s, m := disc(0.5), &Motion{Measured: measured, Command: command, Hold: hold}
		s.begin(m)
		s.lay(m, how, 1)
		return &s.paths[how]
	}
	slight := lay(promptly, arcing(1, 0), arcing(0.97, 0), 0.3)
	assert.InDelta(t, 0.03*0.03/2/2, slight.slack, 1e-12, "the lag of slowing by 0.03 m/s at 2 m/s²")
	gentle := lay(slowly, arcing(0.5, 0), arcing(0.5, 0.5), 0.3)
	assert.True(t, gentle.slack > 0 && gentle.slack <= modelError, gentle.slack)
	assert.Less(t, len(gentle.arcs), mostRampPieces)
	assert.Greater(t, lay(slowly, arcing(5, -3), arcing(1, 9), 9).slack, modelError, "the pieces have run out")
}

// The estimate is too generous for a stepped path to show each of its terms, so this is a worked example.
func TestDepartureOfAWorkedExample(t *testing.T) {
	const (
		lever    = 0.5 + 3*1.5/2 // the reach and the braking distance
		takingUp = 2 * 2 * ((lever+3*0.3)/2 + 1.0/4) / 2
		braking  = 3 * 2 * (lever/2 + 1.0/4) / 2
	)
	s := disc(0.5)
	s.Actuation = ByWheel
	assert.InDelta(t, takingUp+braking, s.departure(&Motion{Measured: arcing(3, 0), Hold: 0.3}, arcing(1, 2)), 1e-12)
}

func TestEachSideOfTheFenceRulesPointsOut(t *testing.T) {
	s, m := disc(0.1), &Motion{Command: arcing(1, 0), Hold: 0.75}
	s.begin(m)
	s.lay(m, promptly, 1)
	s.enclose()
	for _, p := range []geom.Vec2{{X: -0.11}, {X: 0.5, Y: 0.11}, {X: 0.5, Y: -0.11}, {X: -0.08, Y: 0.08}, {X: -0.08, Y: -0.08}, {X: 1.099, Y: 0.07}} {
		assert.True(t, s.fence.clearOf(p, 0), p)
		assert.False(t, s.fence.clearOf(p, 0.03), p)
	}
}

func TestAWallIsIndexedIntoSmallLeaves(t *testing.T) {
	for _, along := range []geom.Vec2{{X: 1}, {Y: 1}} {
		var wall Points
		for i := range 64 {
			wall.All = append(wall.All, along.Scale(float64(i*27%64)))
		}
		wall.Index()
		require.Len(t, wall.nodes, 31)
		for _, n := range wall.nodes {
			assert.Equal(t, float64(n.to-n.from-1)/2, n.radius)
		}
	}
}
