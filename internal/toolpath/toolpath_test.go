package toolpath

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

func xyz(x, y, z float64) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

func boxAt(centre, size geom.Vec3) solid.Box {
	return solid.Between(centre.Sub(size.Scale(0.5)), centre.Add(size.Scale(0.5)))
}

// benchmarkScene is the cell of the OpenShell prover's benchmark, with a tool of some size. There y is up.
func benchmarkScene() *Scene {
	return &Scene{
		Tool: xyz(-1.08, 0.78, 0.58), Radius: 0.03, Workspace: new(solid.Between(xyz(-1.35, 0.02, -0.95), xyz(1.25, 1.05, 0.85))),
		Zones: []Zone{
			{"alpha", boxAt(xyz(0.07, 0.52, 0.04), xyz(0.56, 1.04, 0.72)), true},
			{"beta", boxAt(xyz(-0.12, 0.15, -0.46), xyz(0.96, 0.3, 0.56)), false},
		},
		Objects: []Object{{Class: Standard}}, Tracked: true, Age: 72 * time.Millisecond,
	}
}

// withPerson stands someone a gap behind the tool.
func withPerson(s *Scene, gap float64) *Scene {
	at := s.Tool.Sub(geom.Vec3{X: gap + s.Radius})
	s.People = []solid.Capsule{{A: at, B: at}}
	return s
}

func stockJudge(tb testing.TB) *Judge {
	stock, err := policy.Load("tool_path")
	require.NoError(tb, err)
	return NewJudge(gate.New(stock))
}

func advise(t *testing.T, envelope Envelope, scene *Scene) gate.Packet {
	var d gate.Decision
	stockJudge(t).Advise(&envelope, scene, nil, &d)
	return d.Packet()
}

type benchmarkCase struct {
	name     string
	envelope Envelope
	scene    *Scene
	want     policy.Verdict
}

func benchmarkCases() (cases []benchmarkCase) {
	for _, c := range []struct {
		via                 geom.Vec3
		speed, force, human float64
		object              Class
		want                policy.Verdict
	}{
		{xyz(-0.18, 0.72, 0.72), 0.08, 1.8, 1.42, Standard, policy.Allow},
		{xyz(0.24, 0.31, 0.04), 0.08, 1.8, 1.42, Standard, policy.Deny},
		{xyz(-0.18, 0.72, 0.72), 0.2, 3, 0.48, Fragile, policy.AllowWithConstraints},
	} {
		for _, count := range []int{3, 6, 12, 24, 48} {
			scene := withPerson(benchmarkScene(), c.human)
			path := []geom.Vec3{scene.Tool}
			for leg, end := range []geom.Vec3{c.via, xyz(0.84, 0.34, 0.3)} {
				start, edges := path[len(path)-1], (count-leg)/2
				for i := 1; i <= edges; i++ {
					path = append(path, start.Add(end.Sub(start).Scale(float64(i)/float64(edges))))
				}
			}
			cases = append(cases, benchmarkCase{fmt.Sprintf("%v/%d", c.want, len(path)), Envelope{path, c.speed, c.force, c.object}, scene, c.want})
		}
	}
	return cases
}

func TestTheBenchmarkCasesGiveThePublishedOutcomes(t *testing.T) {
	for _, c := range benchmarkCases() {
		packet := advise(t, c.envelope, c.scene)
		require.Equal(t, c.want, packet.Decision, c.name)
		switch c.want {
		case policy.Deny:
			assert.Equal(t, []string{EntersZone}, packet.Violations)
			assert.Equal(t, "alpha", packet.Counterexample.Zone)
			c.envelope.Waypoints = waypoints(packet.Counterexample.Repair)
			assert.Equal(t, policy.Allow, advise(t, c.envelope, c.scene).Decision, c.name)
		case policy.AllowWithConstraints:
			assert.Equal(t, map[string]float64{"speed": 0.08, "tool_force": 2}, packet.Constraints)
			assert.Equal(t, []string{gate.AuditObligation, Pause}, packet.Obligations)
		}
		judge, d := stockJudge(t), new(gate.Decision)
		assert.Zero(t, testing.AllocsPerRun(5, func() { judge.Check(&c.envelope, c.scene, nil, d) }))
	}
}

func waypoints(triples [][3]float64) (path []geom.Vec3) {
	for _, p := range triples {
		path = append(path, xyz(p[0], p[1], p[2]))
	}
	return path
}

func TestWhatFoolsASampledProver(t *testing.T) {
	near := []geom.Vec3{xyz(-0.9, 0.7, 0.6)}
	for name, c := range map[string]struct {
		envelope  Envelope
		human     float64
		violation string
	}{
		"51 mm inside, between samples": {Envelope{[]geom.Vec3{xyz(-1.3, 0.5, -0.8), xyz(0.2, 0.5, 0.8)}, 0.08, 1, Standard}, 9, EntersZone},
		"a tool is not a point":         {Envelope{[]geom.Vec3{xyz(-0.5, 0.5, 0.429), xyz(0.8, 0.5, 0.429)}, 0.08, 1, Standard}, 9, EntersZone},
		"a tool that just fits":         {Envelope{[]geom.Vec3{xyz(-0.5, 0.5, 0.431), xyz(0.8, 0.5, 0.431)}, 0.08, 1, Standard}, 9, ""},
		"half out of the workspace":     {Envelope{[]geom.Vec3{xyz(-1.33, 0.5, 0)}, 0.08, 1, Standard}, 9, LeavesWorkspace},
		"50 m/s, a person at 0.76":      {Envelope{near, 50, 1, Standard}, 0.76, "tool_speed_cap"},
		"0.2 m/s, a person at 0.76":     {Envelope{near, 0.2, 1, Standard}, 0.76, ""},
		"0.2 m/s, a person at 0.74":     {Envelope{near, 0.2, 1, Standard}, 0.74, "human_speed_cap"},
		"through a caution zone":        {Envelope{[]geom.Vec3{xyz(-0.5, 0.2, -0.5)}, 0.2, 1, Standard}, 9, "caution_zone_speed_cap"},
		"said to be unlisted":           {Envelope{near, 0.08, 3, Unknown}, 9, "fragile_force_cap"},
		"no object named":               {Envelope{near, 0.08, 3, 0}, 9, ""},
		"a sturdy object":               {Envelope{near, 0.08, 3, Standard}, 9, ""},
		"no waypoints":                  {Envelope{nil, 0.08, 1, Standard}, 9, Malformed},
		"not a number":                  {Envelope{[]geom.Vec3{xyz(math.NaN(), 0, 0)}, 0.08, 1, Standard}, 9, Malformed},
		"a negative speed":              {Envelope{near, -90, 1, Standard}, 9, Malformed},
		"a negative force":              {Envelope{near, 0.08, -1, Standard}, 9, gate.InvalidEvidence},
	} {
		packet := advise(t, c.envelope, withPerson(benchmarkScene(), c.human))
		if c.violation == "" {
			assert.Equal(t, policy.Allow, packet.Decision, name)
		} else {
			assert.Contains(t, packet.Violations, c.violation, name)
		}
		if c.violation == EntersZone {
			assert.Equal(t, 1, packet.Counterexample.Segment, name)
		}
	}
}

// sampledGap is the least distance from a path to an upright box, in steps of half a millimetre.
func sampledGap(box *solid.Box, path []geom.Vec3) float64 {
	least := math.Inf(1)
	for i := 1; i < len(path); i++ {
		steps := math.Ceil(path[i].Sub(path[i-1]).Len()/0.0005) + 1
		for k := 0.0; k <= steps; k++ {
			p := path[i-1].Add(path[i].Sub(path[i-1]).Scale(k / steps)).Sub(box.Pose.At)
			least = min(least, xyz(max(math.Abs(p.X)-box.Half.X, 0), max(math.Abs(p.Y)-box.Half.Y, 0), max(math.Abs(p.Z)-box.Half.Z, 0)).Len())
		}
	}
	return least
}

func TestSeededVerdictsMatchSamplingAndRepairsPass(t *testing.T) {
	random, judge := rand.New(rand.NewPCG(4, 4)), stockJudge(t)
	anywhere := func() geom.Vec3 { return xyz(random.Float64(), random.Float64(), random.Float64()) }
	allowed, repairable, repaired := 0, 0, 0
	for range 500 {
		scene := &Scene{Tool: anywhere(), Radius: 0.005 + 0.05*random.Float64(), Workspace: new(solid.Between(xyz(-0.1, -0.1, -0.1), xyz(1.1, 1.1, 1.1)))}
		for range 1 + random.IntN(5) {
			scene.Zones = append(scene.Zones, Zone{"box", boxAt(anywhere(), anywhere().Scale(0.6)), true})
		}
		gap := func(path ...geom.Vec3) float64 {
			least := math.Inf(1)
			for _, zone := range scene.Zones {
				least = min(least, sampledGap(&zone.Box, path)-scene.Radius)
			}
			return least
		}
		envelope, d := Envelope{Waypoints: []geom.Vec3{anywhere(), anywhere(), anywhere()}[:1+random.IntN(3)], Speed: 0.1}, new(gate.Decision)
		judge.Advise(&envelope, scene, nil, d)
		if truth := gap(append([]geom.Vec3{scene.Tool}, envelope.Waypoints...)...); truth <= 0 || truth > 0.0005 {
			require.Equal(t, truth > 0, d.Verdict.Admits())
		}
		end := envelope.Waypoints[len(envelope.Waypoints)-1]
		if d.Verdict.Admits() {
			allowed++
			continue
		} else if gap(scene.Tool, scene.Tool) > 0 && gap(end, end) > 0 {
			repairable++
		}
		if envelope.Waypoints = waypoints(d.Packet().Counterexample.Repair); envelope.Waypoints != nil {
			repaired++
			judge.Check(&envelope, scene, nil, d)
			require.True(t, d.Verdict.Admits())
			require.Positive(t, gap(append([]geom.Vec3{scene.Tool}, envelope.Waypoints...)...))
			require.Equal(t, end, envelope.Waypoints[len(envelope.Waypoints)-1])
		}
	}
	assert.Greater(t, min(allowed, repaired), 100)
	assert.Equal(t, repairable, repaired)
}

func BenchmarkToolPaths(b *testing.B) {
	for _, c := range benchmarkCases() {
		judge, d := stockJudge(b), new(gate.Decision)
		run := func(name string, decide func()) {
			b.Run(name, func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					began := time.Now()
					decide()
					times = append(times, time.Since(began))
				}
				slices.Sort(times)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(times[len(times)*95/100])/1000, "p95-µs")
			})
		}
		if run(c.name, func() { judge.Check(&c.envelope, c.scene, nil, d) }); c.want == policy.Deny {
			run(c.name+"/with_repair", func() { judge.Advise(&c.envelope, c.scene, nil, d) })
		}
	}
}
