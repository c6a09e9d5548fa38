package sweep

import (
	"math"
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

func indexed(points ...geom.Vec2) []Field {
	t := &Points{All: points}
	t.Index()
	return []Field{{Points: t, Pose: geom.Origin2()}}
}

func TestARootIsFoundAtEitherEndAndWithoutCancelling(t *testing.T) {
	assert.Zero(t, falling(0, -1, 0))
	assert.Equal(t, 1.0, falling(0, -1, 1))
	assert.Equal(t, 0.5, falling(-2, 1, 1e-20))
}

func TestTheFastestPointIsOnTheRim(t *testing.T) {
	assert.InDelta(t, 1+2*0.3, disc(0.3).Fastest(arcing(-1, -2)), 1e-12)
}

func TestOnlyRetimingThatDoesNotReverseIsFree(t *testing.T) {
	after := func(speed, turn float64) geom.Pose2 { // the arc whose own velocity is this
		return arcing(speed, turn).After(2 * math.Atan(turn/2) / turn)
	}
	// At a lever of 0.5 m, (0.06, 0.16) and (0.008, -0.012) are at right angles. The halfway pose is half as far off.
	for along, want := range map[float64]float64{0.25: 0.014, 0.6: 0.014, 0.75: 0.014, 1.25: 0.068 + 0.148/2, -0.25: 0.052 + 0.172/2} {
		halfway := after(0.06*along+0.004, 0.16*along-0.006)
		assert.InDelta(t, want, stray(geom.Origin2(), halfway, after(0.06, 0.16), 0.5), 1e-12, along)
	}
}

func TestWhatALinkLeavesOutOfAWorkedExample(t *testing.T) {
	// A turn of 60° moves a heading by 1, and its tangents meet within 2·bend of the chord.
	const chord, core, bend = 2, 0.5, 1.25 / 8
	end, halfway := geom.NewPose2(chord, 0, math.Pi/3), geom.NewPose2(1, 0.3, 0.5)
	onArc := geom.NewPose2(1, -math.Tan(math.Pi/12), math.Pi/6)
	for _, c := range []struct {
		how     manner
		step    step
		halfway *geom.Pose2
		slack   float64
	}{
		{unevenly, later, nil, 0},
		{evenly, gentler, nil, 0},
		{evenly, later, &onArc, 0},
		{unevenly, gentler, nil, 2*chord*bend - modelError},
		{evenly, later, &halfway, stray(geom.Origin2(), halfway, end, core+chord/2) - modelError},
	} {
		n := net{core: core}
		n.restart(geom.Origin2())
		n.tie(&course{how: c.how, slack: 0.01}, afterLead, n.knot(choice{}, end), c.step, c.halfway)
		assert.InDelta(t, c.slack, n.links[0].slack, 1e-12)
		for _, k := range n.knots[afterLead:] {
			assert.InDelta(t, c.slack+0.01+(chord+core)*bend, k.loose, 1e-12)
		}
	}
}

// The bounds are too generous for a stepped path to show each of their terms.
func TestSpreadsOfAWorkedExample(t *testing.T) {
	body, err := geom.Polygon([]geom.Vec2{{X: 0.5}, {Y: 0.1}, {Y: -0.1}})
	require.NoError(t, err)
	s, m := New(&body, 2, 4, 0.05), &Motion{Measured: arcing(3, 0.5), Command: arcing(2, 4), Hold: 0.3}
	s.Actuation = ByWheel
	s.begin(m)
	const (
		along                = (3*2 + 0.25*0.5*4) / (2*2 + 0.25*4*4)
		offSpeed, offTurn    = 3 - 2*along, 4*along - 0.5
		stopping, takingUp   = 3.0/2 + 2.0/4, 2.0/2 + 1.5/4
		stopLever, holdLever = 0.5 + 3*stopping/2, 0.5 + 3*stopping/2 + 3*0.3
	)
	got := s.spreads(m, 0.5)
	assert.InDelta(t, (offSpeed+offTurn*holdLever)*(takingUp+stopping)/2+(3+2*stopLever)*(offSpeed/2+offTurn/4), got.even, 1e-12)
	assert.InDelta(t, 2*1.5*(holdLever/2+1.0/4)/2+3*2*(stopLever/2+1.0/4)/2, got.uneven, 1e-12)
	require.False(t, s.lay(m, 0.5, false))
	assert.InDelta(t, got.even+got.uneven+familySlack, s.courses[promptly].slack, 1e-12)
}

func TestAFamilyThatIsNotLaidWidensTheRest(t *testing.T) {
	s, m := disc(0.5), &Motion{Command: arcing(1, 1), Hold: 0.3}
	for _, c := range []struct {
		spreads spreads
		how     manner
		slack   float64
	}{
		{spreads{1e-4, 2e-4}, promptly, 3e-4},
		{spreads{1e-4, 1}, unevenly, 1e-4 + 0.0005},
		{spreads{1, 2e-4}, evenly, 2e-4 + 0.0005},
		{spreads{1e-4, 2e-4}, stopsFirst, 0},
	} {
		require.True(t, s.aim(m, 1, c.how, c.spreads))
		assert.InDelta(t, c.slack, s.courses[c.how].slack, 1e-12)
	}
	assert.False(t, s.aim(m, 1, evenly, spreads{1e-4, 1}) || s.aim(m, 1, unevenly, spreads{1, 1e-4}))
}

func TestAFamilyThatMayTurnALapIsLaidInPieces(t *testing.T) {
	// Its headings span 5 rad/s for Hold and a stop of 2/2 + 5/4 s. Three quarters of a lap is 4.71 rad.
	for hold, cuts := range map[float64]uint8{1.5: 2, 1.53: 3} {
		c := &disc(0.5).courses[evenly]
		c.takeUp(geom.Origin2(), &Motion{Measured: arcing(1, -2), Hold: hold}, arcing(2, 3))
		assert.Equal(t, cuts, c.leastCuts)
	}
}

func TestASweepThatIsTooLargeToLayIsAStop(t *testing.T) {
	for _, turn := range []float64{1e4, 1e300} {
		s, m := disc(0.1), &Motion{Measured: arcing(1, turn), Command: arcing(1, 0), Hold: 0.3}
		assert.Zero(t, s.Clear(m, 1, indexed(geom.Vec2{X: -0.3})).Scale)
		assert.Less(t, len(s.knots), 2*mostKnots)
	}
}

func TestEachSideOfTheFenceRulesPointsOut(t *testing.T) {
	s, m := disc(0.1), &Motion{Command: arcing(1, 0), Hold: 0.75}
	s.begin(m)
	s.lay(m, 1, true)
	s.enclose()
	for _, p := range []geom.Vec2{{X: -0.11}, {X: 0.5, Y: 0.11}, {X: 0.5, Y: -0.11}, {X: -0.08, Y: 0.08}, {X: -0.08, Y: -0.08}} {
		assert.True(t, s.fence.clearOf(p, 0.1), p)
		assert.False(t, s.fence.clearOf(p, 0.13), p)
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
			assert.Equal(t, n.to-n.from <= leafPoints, n.second == 0)
			assert.Equal(t, float64(n.to-n.from-1)/2, n.radius)
		}
	}
}
