package sim_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

// next steps until a message arrives on the topic.
func next(t *testing.T, s *sim.Sim, topic string, message msgs.Message) {
	t.Helper()
	arrived := false
	s.Listener = func(on string, cdr []byte) {
		if on == topic {
			require.NoError(t, msgs.Unmarshal(cdr, message))
			arrived = true
		}
	}
	for end := s.Time + time.Second; !arrived; s.Step() {
		require.Less(t, s.Time, end)
	}
}

// march finds a beam's range by stepping along it as far as is clear.
func march(world *sim.World, from, direction geom.Vec2) float64 {
	point, distance := sim.Body{}, 0.0
	for {
		gap := point.Gap(geom.Pose2{At: from.Add(direction.Scale(distance)), Heading: direction}, world)
		if gap < 1e-7 {
			return distance
		}
		distance += gap
	}
}

func TestRangesAgreeWithRayMarching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 36 {
		setup := burger(t, sim.Room())
		setup.Seed, setup.Start = uint64(round), geom.NewPose2(random.Float64()*3-2.5, -random.Float64(), random.Float64()*7)
		lidar := &setup.Lidar
		lidar.Habit, lidar.FieldOfView = sim.Habit(round%3), []float64{2 * math.Pi, 1.5 * math.Pi, 1, 6.2}[round%4]
		lidar.Noise, lidar.MaxRange = 0, 10
		var scan msgs.LaserScan
		next(t, sim.New(setup), "scan", &scan)
		require.Greater(t, len(scan.Ranges), 340)
		for i, got := range scan.Ranges {
			beam := geom.Unit(float64(scan.AngleMin) + float64(i)*float64(scan.AngleIncrement)).Rotate(setup.Start.Heading)
			require.InDelta(t, march(setup.World, setup.Start.Apply(lidar.Mount), beam), got, 1e-3, "round %d, beam %d", round, i)
		}
	}
}

func TestHabits(t *testing.T) {
	world := &sim.World{
		Walls: []sim.Wall{{From: geom.Vec2{X: 0.07, Y: -0.01}, To: geom.Vec2{X: 0.07, Y: 0.01}}},
		Posts: []sim.Post{{At: geom.Vec2{X: -0.032, Y: 0.105}, Radius: 0.01}},
	}
	for habit, want := range map[sim.Habit][3]float64{ // the near wall, the near post, nothing
		sim.Gazebo: {math.Inf(-1), math.Inf(1), math.Inf(1)},
		sim.LDS01:  {0, 0, 0},
		sim.LDS02:  {math.NaN(), math.NaN(), math.NaN()},
	} {
		setup := burger(t, world)
		setup.Lidar.Habit = habit
		var scan msgs.LaserScan
		next(t, sim.New(setup), "scan", &scan)
		for quarter, value := range want {
			got := float64(scan.Ranges[quarter*len(scan.Ranges)/4])
			assert.True(t, got == value || math.IsNaN(got) && math.IsNaN(value), "%v, quarter %d: %v", habit, quarter, got)
		}
	}
}

func TestARealLidarMeasuresWhileItMoves(t *testing.T) {
	world := &sim.World{Walls: []sim.Wall{{From: geom.Vec2{X: 3, Y: -1}, To: geom.Vec2{X: 3, Y: 1}}}}
	for habit, want := range map[sim.Habit]float64{sim.Gazebo: 0, sim.LDS01: -0.095, sim.LDS02: 0.095} {
		setup := burger(t, world)
		setup.Lidar.Habit, setup.Lidar.Noise = habit, 0
		s := sim.New(setup)
		s.Command(forward(0.5))
		run(s, time.Second)
		var scan msgs.LaserScan
		next(t, s, "scan", &scan)
		assert.InDelta(t, want, scan.Ranges[0]-scan.Ranges[len(scan.Ranges)-1], 0.002, habit)
	}
}

func TestDelayAndOutage(t *testing.T) {
	setup := burger(t, sim.Room())
	setup.Lidar.Delay = 70 * time.Millisecond
	s := sim.New(setup)
	var scan msgs.LaserScan
	next(t, s, "scan", &scan)
	assert.Equal(t, setup.Lidar.Delay, s.Epoch+s.Time-scan.Header.Stamp.Duration())

	heard := map[string]int{}
	s.Outage.Lidar, s.Listener = true, func(topic string, _ []byte) { heard[topic]++ }
	run(s, 3*time.Second)
	assert.Equal(t, map[string]int{"odom": 100, "/tf": 100}, heard)
}

func BenchmarkOneSecond(b *testing.B) {
	s := sim.New(burger(b, sim.Room()))
	s.Listener = func(string, []byte) {}
	s.Command(geom.Velocity{Linear: geom.Vec2{X: 0.2}, Turn: 0.5})
	for b.Loop() {
		run(s, time.Second)
	}
}
