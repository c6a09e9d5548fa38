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
	p := path{tip: waypoint{pose: geom.Origin2()}}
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
		s.lay(m, how, 1, true)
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
	s.lay(m, promptly, 1, true)
	s.enclose()
	for _, p := range []geom.Vec2{{X: -0.11}, {X: 0.5, Y: 0.11}, {X: 0.5, Y: -0.11}, {X: -0.08, Y: 0.08}, {X: -0.08, Y: -0.08}, {X: 1.099, Y: 0.07}} {
		assert.True(t, s.fence.clearOf(p, 0), p)
		assert.False(t, s.fence.clearOf(p, 0.03), p)
	}
}

func TestTheFenceHoldsEachPathWithItsSlack(t *testing.T) {
	const slack = 0.05
	for _, m := range []*Motion{
		{Command: arcing(1, 0), Hold: 0.75},
		{Measured: arcing(1, 1.4), Command: arcing(1, 1), Lead: 0.5, Hold: 0.1},
		{Measured: arcing(1, -0.5), Command: arcing(-0.2, 0), Lead: 2, Hold: 0.1},
	} {
		s := disc(0.1)
		s.begin(m)
		s.lay(m, promptly, 1, true)
		s.paths[promptly].slack = slack
		s.enclose()
		for how, p := range s.paths {
			for _, a := range p.arcs {
				for share := 0.0; share <= 1; share += 0.125 {
					at := a.start.Then(a.velocity.After(share * a.seconds(a.length))).At
					for angle := 0.0; angle < 2*math.Pi; angle += math.Pi / 8 {
						edge := at.Add(geom.Unit(angle).Scale(0.0999 + p.slack))
						require.False(t, s.fence.clearOf(s.fence.frame.Unapply(edge), 0), "%+v, manner %d", m, how)
					}
				}
			}
		}
	}
}

// The lead ends off the chord of the stop, and the other paths bulge from there.
func TestTheFenceHoldsWhereTheLeadEnds(t *testing.T) {
	s, m := disc(0.1), &Motion{Measured: arcing(4, 0.7), Lead: 1}
	s.begin(m)
	s.suspect.how, s.paths[promptly].tip.pose = promptly, geom.NewPose2(0, 0, 0.7)
	s.enclose()
	assert.InDelta(t, s.fence.frame.Unapply(s.lead.At).Y, s.fence.y.low, 1e-9)
}

func TestAnUnevenPathThatIsNotLaidWidensTheOthers(t *testing.T) {
	m := &Motion{Measured: arcing(0.1, 0), Command: arcing(0.3, 0.002), Hold: 0.3}
	even, uneven := disc(0.5), disc(0.5)
	uneven.Actuation = ByWheel
	departure := uneven.departure(m, m.Command)
	require.True(t, departure > 1e-4 && departure < modelError, departure)
	for _, how := range []manner{promptly, slowly} {
		even.lay(m, how, 1, true)
		uneven.lay(m, how, 1, true)
		assert.InDelta(t, even.paths[how].slack+departure, uneven.paths[how].slack, 1e-12)
	}
}

func TestTheUnevenPathIsRoughUntilItComesNearSomething(t *testing.T) {
	s, m := disc(0.5), &Motion{Measured: arcing(1, 0), Command: arcing(1, 1), Hold: 0.3}
	s.Actuation = ByWheel
	s.Clear(m, 1, []Field{{Points: indexed(geom.Vec2{X: -0.6}), Pose: geom.Origin2()}})
	s.lay(m, unevenly, 1, false)
	roughSlack := s.paths[unevenly].slack
	s.suspect.how = unevenly
	s.avoid(m, 1, s.target(geom.Vec2{X: -0.6}, 0))
	s.lay(m, unevenly, 1, false)
	fine := &s.paths[unevenly]
	assert.Greater(t, roughSlack, 3*fine.slack)
	assert.Less(t, len(fine.arcs), 2*mostRampPieces, "it is cut no finer than its error needs")
	limit := s.Clear(m, 1, []Field{{Points: indexed(geom.Vec2{X: 1}), Pose: geom.Origin2()}})
	require.True(t, limit.Scale > 0 && limit.Scale < 1, limit)
	assert.Zero(t, s.roughness, "it stays fine while the base is capped")
}

func indexed(points ...geom.Vec2) *Points {
	t := &Points{All: points}
	t.Index()
	return t
}

func TestSpreadOfAWorkedExample(t *testing.T) {
	// The mean is 3 m/s straight ahead, so all of the turn leaves its line: 0.5 m/s at the edge. It stops in 1.5 s.
	const offLine, braking = 0.5 * (0.4 + 1.5) / 2, 3 * 1.5 / 2
	assert.InDelta(t, offLine*(1+braking/0.5), disc(0.5).spread(arcing(3, -0.5), arcing(0, 1), 0.4), 1e-12)
}

func TestStopsAreLaidOnlyWhereTheyAreNeeded(t *testing.T) {
	for name, c := range map[string]struct {
		how               manner
		measured, command geom.Velocity
		hold              float64
		all               bool
		stops             int
	}{
		"the latest alone":               {slowly, arcing(1, 0), arcing(1, 1), 0.3, false, 1},
		"speeding up in a straight line": {slowly, arcing(0.5, 0), arcing(1, 0), 0.3, true, 1},
		// A spread of 0.36 m: one at each end of the take-up, two in it and the latest; then two quicker starts and the prompt one.
		"a swerve":                             {slowly, arcing(1, 0), arcing(1, 1), 0.3, true, 8},
		"a steady turn":                        {unevenly, arcing(0.2, 1), arcing(0.2, 1), 0.3, true, 2},
		"one more for each quarter of a turn":  {unevenly, arcing(0.05, 4), arcing(0.05, 4), 1, true, 4},
		"a harder one for each in a long coil": {unevenly, arcing(1, 1), arcing(1, 1), 0.3, true, 4},
	} {
		s, m := disc(0.5), &Motion{Measured: c.measured, Command: c.command, Hold: c.hold}
		s.Actuation = ByWheel
		s.begin(m)
		s.lay(m, c.how, 1, c.all)
		stops := 1
		for _, a := range s.paths[c.how].arcs {
			if a.seconds(a.length) > 0.999 && a.seconds(a.length) < 1.001 { // a slide takes a second
				stops++
			}
		}
		assert.Equal(t, c.stops, stops, name)
	}
}

func TestAPhaseIsCutByHowFarItTurnsAndRuns(t *testing.T) {
	wheels, even := takeUp{sweeper: disc(0.5), actuation: ByWheel}, takeUp{sweeper: disc(0.5)}
	wheels.sweeper.Actuation, even.sweeper.Actuation = ByWheel, ByWheel
	assert.Equal(t, 5.0, wheels.cuts(arcing(0, 0), arcing(0, 4), 1), "8 rad at the most, its stop included")
	assert.Equal(t, 3.0, wheels.cuts(arcing(1.5, 0.7), arcing(1, 0), 0.8), "1.6 m is over three times its reach")
	assert.Zero(t, wheels.cuts(arcing(1.5, 0), arcing(1, 0), 0.8), "a straight stop does not spiral")
	assert.Zero(t, even.cuts(arcing(1.5, 0.7), arcing(1, 0), 0.8), "nor does an even one")
}

func TestErrorsAddUpAlongABranch(t *testing.T) {
	s, p := disc(0.5), &path{tip: waypoint{pose: geom.Origin2()}}
	s.glide(p, arcing(1, 0), arcing(0, 1), 0.25, modelError)
	once := p.slack
	s.glide(p, arcing(1, 0), arcing(0, 1), 0.25, modelError)
	assert.InEpsilon(t, 2*once, p.slack, 1e-12)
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
			assert.Equal(t, n.to-n.from <= leafPoints, n.second == 0)
			assert.Equal(t, float64(n.to-n.from-1)/2, n.radius)
		}
	}
}
