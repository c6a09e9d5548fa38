package sweep

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

// randomMotion is of up to 2 m/s, which is more than the stepping oracle has time for.
func randomMotion(t *testing.T, r *rand.Rand) (*Sweeper, *Motion) {
	within := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	body := geom.Circle(within(0.05, 0.2))
	if box := [][3]float64{{}, {0.04, -0.1, 0.09}, {0.6, -0.2, 0.2}, {0.3, -0.3, 0.22}}[r.IntN(4)]; box[0] > 0 {
		var err error
		body, err = geom.Polygon([]geom.Vec2{{X: box[0], Y: box[2]}, {X: box[1], Y: box[2]}, {X: box[1], Y: -box[2]}, {X: box[0], Y: -box[2] / 2}})
		require.NoError(t, err)
	}
	top := []float64{0.2, 0.6, 1.2, 2}[r.IntN(4)]
	s := New(&body, within(0.7*top, 2.5), within(2, 12), 0.05)
	s.Actuation = []Actuation{ByWheel, ByWheel, ByAxis}[r.IntN(3)]
	velocity := func() geom.Velocity {
		v := arcing(max(-top, min(top, within(-2*top, 2*top))), within(-2, 2))
		if s.Actuation == ByAxis {
			v.Linear = v.Linear.Rotate(geom.Unit(within(0, 7)))
		}
		return v
	}
	m := &Motion{Measured: velocity(), Command: velocity(), Lead: within(0, 0.2), Hold: within(0.1, 0.6)}
	switch r.IntN(5) {
	case 0:
		m.Measured = m.Command.Add(m.Measured.Scale(0.2))
	case 1:
		if m.Measured = m.Command.Scale(max(0, within(-0.5, 2))).Add(m.Measured.Scale(0.001 * float64(r.IntN(2)))); r.IntN(2) == 0 {
			m.Measured.Turn, m.Command.Turn = 0.001*m.Measured.Turn, 0.001*m.Command.Turn
		}
	}
	s.begin(m)
	s.kept = []float64{0}
	return s, m
}

// beside is a point that is some way outside the body at a pose, most often off a corner.
func (s *Sweeper) beside(r *rand.Rand, pose geom.Pose2, distance float64) geom.Vec2 {
	boundary, outward := s.Body.Nearest(geom.Unit(7 * r.Float64()).Scale(s.Body.Reach * (1.01 + 2*r.Float64())))
	return pose.Apply(boundary.Add(outward.Scale(distance)))
}

func (s *Sweeper) finds(p geom.Vec2, margin float64) bool {
	s.kept[0] = margin
	return s.findSuspect(indexed(p))
}

func sample(count int) int {
	if testing.Short() {
		return count / 40
	}
	return count
}

func TestTheNetHoldsEveryPoseOfAFamily(t *testing.T) {
	const margin, mostOutside = 0.02, 0.001
	r, furthest := rand.New(rand.NewPCG(1, 2)), 0.0
	share := func() float64 { return max(0, min(1, 2*r.Float64()-0.5)) }
	for i := range sample(2000) {
		s, m := randomMotion(t, r)
		arcs := New(s.Body, s.braking, s.turnBraking, 0.05)
		arcs.Actuation, arcs.kept = s.Actuation, s.kept
		arcs.begin(m)
		arcs.lay(m, 1, false)
		s.lay(m, 1, true)
		for range 100 {
			c := s.courses[evenly+manner(min(1, r.IntN(3)))]
			c.takeUp(s.lead, m, m.Command)
			pick := choice{held * share(), share(), share(), atRest * min(1, 2*r.Float64())}
			p, outside := s.beside(r, c.at(pick), margin), 0.0
			for ; !s.finds(p, margin+outside+1e-5); outside += 0.0001 {
				require.Less(t, outside, mostOutside, "case %d: %+v of %+v", i, pick, m)
			}
			if furthest = max(furthest, outside); !arcs.finds(p, margin+1e-5) {
				t.Fatalf("case %d: the arcs alone miss %+v of %+v", i, pick, m)
			}
		}
	}
	t.Logf("at most %.1f mm outside", 1000*furthest)
}

func TestEachLinkIsTheCurveOfItsStepAndIsFoundAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for i := range sample(1200) {
		s, m := randomMotion(t, r)
		s.lay(m, 1, true)
		s.layRibs()
		var suspects []suspect
		for _, l := range s.links {
			c, end := &s.courses[l.how], s.knots[l.to]
			for back, k := range []knot{end, s.knots[l.from]} {
				if off := c.at(end.pick.back(l.step, float64(back))).Inverse().Then(k.pose); !(off.At.Len()+math.Abs(off.Heading.Y) < 1e-9) {
					t.Fatalf("case %d: %+v is not where %+v is", i, k, l)
				}
			}
			// Some rails bend both ways where a wheel reverses, and then need the links beside them.
			if l.step.along != progress || l.how < evenly || end.pick.progress > takenUp || end.pick.slowness > 0 && math.Mod(end.pick.braked, atRest) == 0 {
				suspects = append(suspects, suspect{how: l.how, end: end.pick, step: l.step})
			}
			if l.step.cuts == 0 && l.how >= evenly {
				mid := c.at(end.pick.back(l.step, 0.5))
				strayed := stray(s.knots[l.from].pose, mid, end.pose, s.core+end.pose.At.Sub(s.knots[l.from].pose.At).Len()/2)
				require.GreaterOrEqual(t, l.slack+modelError+1e-9, strayed, "case %d: %+v", i, l)
				require.False(t, l.step == slower && l.slack > strayed, "case %d: %+v", i, l)
			}
		}
		if m.Measured.Linear.Dot(m.Command.Linear) < 0 || m.Measured.Turn*m.Command.Turn < 0 {
			continue // any may
		}
		for range 200 {
			suspect, margin := suspects[r.IntN(len(suspects))], []float64{0.002, 0.02, 0.2}[r.IntN(3)]
			s.suspect = suspect
			require.True(t, s.laySuspect(m, 1))
			p := s.beside(r, s.courses[suspect.how].at(suspect.end.back(suspect.step, max(0, 1.2*r.Float64()-0.2))), margin)
			if !s.finds(p, margin+1e-6) {
				t.Fatalf("case %d: %+v of %+v misses %v", i, suspect, m, p)
			}
		}
	}
}

// The quick tests may only rule out what the exact one does, be it for one point or for a cluster.
func TestNoShortCutChangesWhatIsFound(t *testing.T) {
	r, found := rand.New(rand.NewPCG(5, 6)), 0
	for i := range sample(800) {
		s, m := randomMotion(t, r)
		s.lay(m, 1, true)
		for range 20 {
			l, margin := s.links[r.Int32N(s.layers[0].endLink)], []float64{0.02, 0.2}[r.IntN(2)]
			centre := s.beside(r, s.courses[l.how].at(s.knots[l.to].pick.back(l.step, r.Float64())), margin+0.02*r.Float64())
			points, met := []geom.Vec2{}, false
			for range 1 + r.IntN(2)*r.IntN(12) {
				points = append(points, centre.Add(geom.Unit(7*r.Float64()).Scale(0.01*r.Float64())))
				for index := range s.layers[0].endLink {
					met = met || s.meets(index, &target{at: points[len(points)-1], pad: margin})
				}
			}
			if s.kept[0] = margin; met {
				found++
				require.True(t, s.findSuspect(indexed(points...)), "case %d: %+v", i, m)
			}
		}
	}
	assert.Greater(t, found, sample(4000))
}

func TestLinksAreLaidOnlyWhereTheyAreNeeded(t *testing.T) {
	for name, c := range map[string]struct {
		measured, command geom.Velocity
		hold              float64
		links             []int32 // in each layer
	}{
		"slowing in a straight line":      {arcing(1, 0), arcing(0.5, 0), 0.3, []int32{2, 0}},
		"a steady turn":                   {arcing(0.5, 0.5), arcing(0.5, 0.5), 0.3, []int32{12, 17}},
		"a swerve":                        {arcing(0.5, 0), arcing(0.3, 0.6), 0.3, []int32{32, 63, 70}},
		"one that takes longer than Hold": {arcing(0.5, 0), arcing(0.3, 0.6), 0.1, []int32{44, 76, 90}},
	} {
		s, m := disc(0.5), &Motion{Measured: c.measured, Command: c.command, Hold: c.hold}
		s.Actuation = ByWheel
		s.begin(m)
		s.lay(m, 1, true)
		var links []int32
		for i := range c.links {
			links = append(links, s.layers[i].endLink-s.layers[i].firstLink)
			s.layRibs()
		}
		assert.Equal(t, c.links, links, name)
	}
}

func TestAFoldIsAShareOfTravelTimesTurning(t *testing.T) {
	s, m := disc(0.5), &Motion{Measured: arcing(1, 0), Command: arcing(1, 1), Lead: 0.2, Hold: 0.3}
	s.begin(m)
	s.lay(m, 1, true)
	// The quickest base turns furthest. It holds for 0.3 s and stops in 0.75, and the slowest keeps a straighter line.
	travel, turn := s.courses[evenly].at(choice{held, 1, 1, atRest}).At.Sub(s.lead.At).Len(), 2*math.Sin((0.3+0.75/2)/2)
	assert.InDelta(t, 0.04*travel*turn-modelError, s.fold, 1e-12)
}

func TestALoopWindsRoundWhatIsInsideItsArcs(t *testing.T) {
	// A quarter of the unit circle, and the two radii to its ends.
	for turn := 0.0; turn < 6; turn += 0.7 {
		for _, side := range []float64{1, -1} {
			s, frame := disc(0.001), geom.NewPose2(0, 0, turn)
			s.restart(frame)
			end := s.knot(choice{}, frame.Then(arcing(1, side).After(1.5)))
			hub := s.knot(choice{}, frame.Then(geom.NewPose2(0, side, 0)))
			rim := s.knot(choice{}, geom.Pose2{At: s.knots[end].pose.At, Heading: frame.Heading})
			c := &s.courses[promptly]
			s.tie(c, s.tie(c, s.tie(c, afterLead, hub, later, nil), rim, later, nil), end, later, nil)
			s.tie(c, afterLead, end, later, nil)
			s.close()
			s.enclose()
			for radius, inside := range map[float64]bool{0.3: true, 0.95: true, 1.05: false, -0.1: false} {
				p := geom.Vec2{X: radius * math.Sin(0.7), Y: side * (1 - radius*math.Cos(0.7))}
				assert.Equal(t, inside, s.surrounds(&target{at: frame.Apply(p), pad: 0.01}), "%v m out, turned by %v", radius, turn)
			}
		}
	}
}
