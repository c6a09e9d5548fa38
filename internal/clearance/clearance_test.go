package clearance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/solid"
	"motionshield/internal/spline"
	"motionshield/internal/urdf"
)

// oddArm has a slide, tilted axes, a continuous joint, a mimic and a finger that nobody commands. Its links are
// spheres, so the true gaps need no geometry.
const oddArm = `<robot name="odd">
<link name="a"><collision><geometry><sphere radius="0.1"/></geometry></collision></link><link name="b"/>
<link name="c"><collision><origin xyz="0.3 0 0"/><geometry><sphere radius="0.05"/></geometry></collision></link>
<link name="d"><collision><origin xyz="0 0.2 0.1"/><geometry><sphere radius="0.04"/></geometry></collision></link>
<link name="e"><collision><origin xyz="0.2 0 0"/><geometry><sphere radius="0.03"/></geometry></collision></link>
<link name="f"><collision><origin xyz="0 0.05 0"/><geometry><sphere radius="0.01"/></geometry></collision></link>
<joint name="turn" type="continuous"><parent link="a"/><child link="b"/><origin xyz="0 0 0.2" rpy="0.3 0 0"/><axis xyz="0 1 1"/></joint>
<joint name="slide" type="prismatic"><parent link="b"/><child link="c"/><axis xyz="1 0 0.2"/><limit lower="-0.3" upper="0.5"/></joint>
<joint name="bend" type="revolute"><parent link="c"/><child link="d"/><origin xyz="0.3 0 0" rpy="0 1 2"/><limit lower="-3" upper="3"/></joint>
<joint name="echo" type="continuous"><parent link="d"/><child link="e"/><origin xyz="0 0.2 0"/><axis xyz="0 0 -1"/>
  <mimic joint="bend" multiplier="-2" offset="0.4"/></joint>
<joint name="finger" type="revolute"><parent link="e"/><child link="f"/><origin xyz="0.2 0 0"/><limit lower="0" upper="1"/></joint>
</robot>`

type trial struct {
	body   *kinematics.Body
	curve  *spline.Curve
	finger float64
}

func trials(t *testing.T, count int, each func(*rand.Rand, trial)) {
	robot, err := urdf.Parse([]byte(oddArm))
	require.NoError(t, err)
	chain, err := kinematics.NewChain(robot, []string{"bend", "turn", "slide"})
	require.NoError(t, err)
	body, err := kinematics.NewBody(chain, urdf.Locator{}, nil)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 1))
	for range count {
		points := make([]spline.Point, 3)
		for i := range points {
			points[i] = spline.Point{
				Time: float64(i), Position: []float64{random.NormFloat64(), random.NormFloat64(), 0.6*random.Float64() - 0.2},
				Velocity: []float64{random.NormFloat64(), random.NormFloat64(), 0},
			}
		}
		each(random, trial{body, spline.New(points), random.Float64()})
	}
}

// spheres multiplies out the URDF's joints one by one, for each part.
func (c trial) spheres(t float64) []solid.Capsule {
	q := make([]float64, 3)
	c.curve.At(t, q, nil)
	positions := map[string]float64{"bend": q[0], "turn": q[1], "slide": q[2], "echo": 0.4 - 2*q[0], "finger": c.finger}
	pose, spheres := geom.Origin3(), []solid.Capsule{}
	for _, link := range c.body.Robot.Links {
		pose = pose.Then(link.Joint.At(positions[link.Joint.Name]))
		for _, shape := range link.Collisions {
			spheres = append(spheres, solid.Capsule{A: pose.Apply(shape.Origin.At), B: pose.Apply(shape.Origin.At), Radius: shape.Radius})
		}
	}
	return spheres
}

func (c trial) least(of func(t float64) float64) float64 {
	least := math.Inf(1)
	for t := 0.0; t <= 2; t += 0.002 {
		least = min(least, of(t))
	}
	return least
}

// The finger's whole range is covered, which can cost its 5 cm.
func bounded(t *testing.T, found Nearest, truth, horizon float64) {
	t.Helper()
	truth = max(0, min(truth, horizon))
	require.LessOrEqual(t, found.Gap, truth+1e-9)
	require.GreaterOrEqual(t, found.Gap, 0.9*truth-0.06)
}

func TestGapsAreBoundedFromBelowAndClosely(t *testing.T) {
	var search Search
	clear := 0
	trials(t, 80, func(random *rand.Rand, c trial) {
		at := geom.Vec3{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}.Scale(0.15).Add(c.spheres(1)[2].A)
		things := NewOutside(c.body)
		things.Things = []Thing{point(at)}
		toPoint := c.least(func(t float64) float64 {
			gap := math.Inf(1)
			for _, sphere := range c.spheres(t)[1:] {
				gap = min(gap, sphere.A.Sub(at).Len()-sphere.Radius)
			}
			return gap
		})
		query, pairs := Query{Body: c.body, Curve: c.curve, Horizon: 0.3}, slices.Concat(c.body.Pairs, c.body.ClosePairs)
		found := search.Nearest(things, query)
		if bounded(t, found, toPoint, 0.3); found.Gap > 0 {
			clear++
		}
		bounded(t, search.Nearest(Cloud(c.body, "cloud", solid.NewPoints([]geom.Vec3{at}, 0)), query), toPoint, 0.3)
		bounded(t, search.Nearest(Itself(c.body, pairs), query), c.least(func(t float64) float64 {
			gap, spheres := math.Inf(1), c.spheres(t)
			for _, pair := range pairs {
				a, b := spheres[pair.A], spheres[pair.B]
				gap = min(gap, a.A.Sub(b.A).Len()-a.Radius-b.Radius)
			}
			return gap
		}), 0.3)
	})
	assert.True(t, clear > 20 && clear < 76, "%d were clear", clear)
}

func point(at geom.Vec3) Thing { return Thing{Name: "point", Box: solid.Between(at, at)} }

// A sweep's bound is tried on its own, since a search would hide one that is too high behind its other bounds.
func TestASweepNeverOverstatesAGap(t *testing.T) {
	tried := 0
	trials(t, 150, func(random *rand.Rand, c trial) {
		var of samples
		of.use(c.body, c.curve)
		links := Itself(c.body, c.body.Pairs).(*itself)
		from := 1.5 * random.Float64()
		to := from + 0.5*random.Float64()
		for i, between := range c.body.Pairs {
			truth := math.Inf(1)
			for k := range 41 {
				spheres := c.spheres(from + (to-from)*float64(k)/40)
				a, b := spheres[between.A], spheres[between.B]
				truth = min(truth, a.A.Sub(b.A).Len()-a.Radius-b.Radius)
			}
			p, line := pair{mover: int32(i)}, of.placed(of.chord(stretch{from: from, to: to}, from))
			if bound := links.swept(p, line, 10, false) - links.sag(p, line); bound > 0 {
				require.LessOrEqual(t, bound, truth+1e-9)
				tried++
			}
		}
	})
	assert.Greater(t, tried, 300)
}

func TestARetreatLeavesOutOnlyLinksThatNeverComeNearer(t *testing.T) {
	var search Search
	excused, counted := 0, 0
	trials(t, 150, func(random *rand.Rand, c trial) {
		link := 1 + random.IntN(3)
		start, way := c.spheres(0)[link], geom.Vec3{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}
		at := start.A.Add(way.Scale((start.Radius + 0.005) / way.Len()))
		things := NewOutside(c.body)
		things.Things = []Thing{point(at)}
		things.Things[0].Spares = func(part *kinematics.Part) bool { return part != &c.body.Parts[link] }
		truth := c.least(func(t float64) float64 { return c.spheres(t)[link].ToPoint(at) })
		found := search.Nearest(things, Query{Body: c.body, Curve: c.curve, Horizon: 0.1, Retreat: true})
		if found.Gap > 0.005 {
			require.GreaterOrEqual(t, truth, 0.005-rounding)
			excused++
		} else if truth < 0.005-1e-9 {
			counted++
		}
	})
	assert.Greater(t, excused, 50)
	assert.Greater(t, counted, 50)
	assert.Greater(t, excused+counted, 145, "nearly every true retreat is proved")
}

// A chord's bound is tried on its own too. Half of the planes start square to a joint.
func TestAHeightOverAPlaneIsNeverOverstated(t *testing.T) {
	tight := 0
	trials(t, 300, func(random *rand.Rand, c trial) {
		search, things := Search{Query: Query{Body: c.body}}, NewOutside(c.body)
		search.samples.use(c.body, c.curve)
		normal, from := geom.Vec3{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}, 1.5*random.Float64()
		if random.IntN(2) == 0 {
			normal = search.samples.at(0).posture[1+random.IntN(3)].Axes.Z
			from = 0
		}
		plane, to := solid.Plane{Normal: normal.Scale(1 / normal.Len())}, from+0.5*random.Float64()
		for link := 1; link < len(c.body.Parts); link++ {
			truth := math.Inf(1)
			for k := range 41 {
				sphere := c.spheres(from + (to-from)*float64(k)/40)[link]
				truth = min(truth, sphere.A.Dot(plane.Normal)-sphere.Radius)
			}
			for _, p := range []pair{{mover: int32(link)}, things.byHulls(pair{mover: int32(link)})} {
				bound := search.over(things, p, &plane, search.samples.chord(stretch{from: from, to: to}, from), 10)
				if require.LessOrEqual(t, bound, truth+1e-9); bound > truth-0.01 {
					tight++
				}
			}
		}
	})
	assert.Greater(t, tight, 500)
}

// One search is asked again and again, so that it goes by what it has kept, while a wall shifts and turns.
func TestAKeptProofExcusesNoLinkThatComesNearer(t *testing.T) {
	var search Search
	excused, counted := 0, 0
	trials(t, 20, func(random *rand.Rand, c trial) {
		things, link := NewOutside(c.body), 1+random.IntN(3)
		ways := [2]geom.Vec3{}
		for i := range ways {
			ways[i] = c.spheres(2)[link].A.Sub(c.spheres(random.Float64())[link].A)
		}
		for range 40 {
			from, way := 2*random.Float64(), ways[random.IntN(8)/7]
			start, wall := c.spheres(from)[link], solid.Box{Half: geom.Vec3{X: 9, Y: 9, Z: 1}}
			way, gap := way.Scale(1/way.Len()), 0.004+0.002*random.Float64()
			wall.Pose = geom.Pose3{At: start.A.Sub(way.Scale(1 + start.Radius + gap)), Axes: solid.Facing(way)}
			things.Things = []Thing{{Name: "wall", Box: wall, Spares: func(part *kinematics.Part) bool { return part != &c.body.Parts[link] }}}
			query := Query{Body: c.body, Curve: c.curve, From: from, Horizon: 0.1, Retreat: true}
			if search.Nearest(things, query).Gap <= gap {
				counted++
				continue
			}
			excused++
			for at := from; at < 2; at += 0.01 {
				require.GreaterOrEqual(t, c.spheres(at)[link].A.Sub(start.A).Dot(way), -rounding)
			}
		}
	})
	assert.Greater(t, min(excused, counted), 150)
}

func TestAMemoAnswersLikeASearchWhileThingsShift(t *testing.T) {
	var search Search
	trials(t, 4, func(random *rand.Rand, c trial) {
		var memo Memo
		near := func() Thing {
			return point(c.spheres(2 * random.Float64())[3].A.Add(geom.Vec3{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}.Scale(0.4)))
		}
		things := NewOutside(c.body)
		things.Things = []Thing{near(), near(), near(), near()}
		for step := range 150 {
			things.Things[random.IntN(4)] = near()
			things.Things[random.IntN(4)].Pose.At.X += 0.0005
			query := Query{Body: c.body, Curve: c.curve, From: float64(step/50) * 0.6, Horizon: 0.3}
			found, fresh := memo.Nearest(&search, things, query, time.Duration(step/50)*time.Second), new(Search).Nearest(things, query)
			require.LessOrEqual(t, found.Gap, (fresh.Gap+precision)/(1-relativePrecision)+1e-9)
			require.GreaterOrEqual(t, found.Gap, fresh.Gap-2*precisionAt(fresh.Gap))
		}
	})
}

func TestSpeedIsBoundedFromAbove(t *testing.T) {
	trials(t, 40, func(_ *rand.Rand, c trial) {
		truth := -c.least(func(t float64) float64 {
			speed, before := 0.0, c.spheres(t-1e-6)
			for i, sphere := range c.spheres(t) {
				speed = max(speed, sphere.A.Sub(before[i].A).Len()/1e-6)
			}
			return -speed
		})
		found := TopSpeed(c.body, c.curve).Speed
		require.GreaterOrEqual(t, found, truth)
		dense := make([]spline.Point, 401)
		for i := range dense {
			dense[i] = spline.Point{Time: float64(i) / 200, Position: make([]float64, 3), Velocity: make([]float64, 3)}
			c.curve.At(dense[i].Time, dense[i].Position, dense[i].Velocity)
		}
		require.InEpsilon(t, found, TopSpeed(c.body, spline.New(dense)).Speed, speedPrecision, "the same curve in many segments")
		require.Less(t, found, 1.6*truth, "the truth counts only the spheres' centres")
	})
}

func TestAMemoNeverOverstatesAGapThatCreepsShut(t *testing.T) {
	var search Search
	trials(t, 3, func(_ *rand.Rand, c trial) {
		var memo Memo
		things, goal := NewOutside(c.body), c.spheres(1)[2].A
		for height := 0.6; height > 0; height -= 0.0007 {
			at := goal.Add(geom.Vec3{Z: height})
			things.Things = []Thing{point(at)}
			found := memo.Nearest(&search, things, Query{Body: c.body, Curve: c.curve, Horizon: 0.3}, time.Second)
			require.LessOrEqual(t, found.Gap, max(0, height-0.04)+1e-9)
		}
	})
}
