package sweep

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

// chain adds a layer of straight links, each a metre long, from the origin along x.
func (s *Sweeper) chain(links int) layer {
	s.open()
	from := s.knot(choice{}, geom.Origin2())
	for x := range links {
		from = s.tie(&s.courses[promptly], from, s.knot(choice{}, geom.NewPose2(float64(x+1), 0, 0)), later, nil)
	}
	s.close()
	return s.layers[len(s.layers)-1]
}

func TestEachLinkOfALargeLayerIsSifted(t *testing.T) {
	s := disc(0.1)
	s.chain(5)
	in := s.chain(100)
	for _, closest := range []int32{in.firstKnot, in.endKnot - 1} {
		for link, p := range map[int32]geom.Vec2{3: {X: 3.5, Y: 0.11}, 70: {X: 70.5, Y: 0.11}, 99: {X: 100.11}} {
			s.closest = int(closest)
			index, near, _ := s.sift(in, &target{at: p, pad: 0.02}, 0)
			assert.True(t, near && index == in.firstLink+link, "link %d, not %d", link, index-in.firstLink)
			_, near, _ = s.sift(in, &target{at: p, pad: 0.005}, 0)
			assert.False(t, near)
		}
	}
}

func TestOnlyALinkBeyondTheWholeFoldSparesACluster(t *testing.T) {
	s := disc(0.1)
	in := s.chain(2)
	s.fold = 0.04
	for fold, spared := range map[float64]uint64{0.04: 1, 0.01: 0} {
		s.closest = 2
		cluster := target{at: geom.Vec2{X: 1.5, Y: 0.15}, pad: 0.02, radius: 0.01}
		s.sift(in, &cluster, fold)
		assert.Equal(t, spared, cluster.spared)
	}
}

func TestATargetsArcsBulgeFurtherThanTheCorners(t *testing.T) {
	body, err := geom.Polygon([]geom.Vec2{{X: 0.3, Y: 0.4}, {X: -0.3, Y: 0.4}, {X: -0.3, Y: -0.4}, {X: 0.3, Y: -0.4}})
	require.NoError(t, err)
	s := New(&body, 2, 4, 0.05)
	in := s.chain(1)
	s.closest, s.knots[1].loose = 1, 0.1
	// The target is 0.2 + 0.05 m further out than corners at 0.5 m, so it strays 0.15 m.
	for beyond, links := range map[float64]uint64{0.149: 1, 0.151: 0} {
		doubted, further := s.doubted(in, &target{at: geom.Vec2{X: 1.3 + 0.25 + beyond}, pad: 0.2}, 0.05)
		assert.Equal(t, links, doubted)
		assert.InDelta(t, 1.5, further, 1e-12)
	}
}

func TestCrossingsFollowTheAngleThatALinkSweepsOut(t *testing.T) {
	r, crossed := rand.New(rand.NewPCG(7, 8)), 0
	for i := range 400 {
		s, v := disc(0.1), arcing(1, 3*r.Float64()-1.5)
		s.restart(geom.NewPose2(0, 0, 7*r.Float64()))
		c := &s.courses[promptly]
		c.steer(s.knots[afterLead].pose, v, 1)
		s.layOne(promptly, choice{progress: 1}, later)
		if s.close(); i%2 == 0 {
			s.cut(c, 0)
		}
		p := c.at(choice{progress: r.Float64()}).Apply(geom.Vec2{Y: math.Copysign(0.02+0.2*r.Float64(), r.Float64()-0.5)})
		last := p.Scale(-1)
		angle := last.Angle()
		for step := 1.0; step <= 100; step++ {
			next := c.at(choice{progress: step / 100}).At.Sub(p)
			angle, last = angle+next.Unrotate(last).Angle(), next
		}
		want := int(math.Round((angle - last.Angle()) / (2 * math.Pi)))
		require.Equal(t, want, s.crossings(&s.links[0], p), "case %d", i)
		crossed += want * want
	}
	assert.Greater(t, crossed, 50)
}
