package route_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/machine"
	"motionshield/internal/route"
	"motionshield/pkg/msgs"
)

func numbersOf(p *msgs.Pose) []*float64 {
	return []*float64{&p.Position.X, &p.Position.Y, &p.Position.Z, &p.Orientation.X, &p.Orientation.Y, &p.Orientation.Z, &p.Orientation.W}
}

func extremes() []float64 {
	return []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 1e19, -1e19, 5e-324}
}

// requireHarmless holds that what is out with the follower is a halt, or is finite, in the room and clear of the crate.
func (l *live) requireHarmless(what string) {
	poses := l.latest()
	for i := range poses {
		for _, number := range numbersOf(&poses[i].Pose) {
			require.True(l.t, geom.Finite(*number), what)
		}
		from, to := geom.Vec3(poses[max(i-1, 0)].Pose.Position), geom.Vec3(poses[i].Pose.Position)
		require.True(l.t, math.Abs(to.X) < 4 && math.Abs(to.Y) < 2, what)
		for share := 0.0; share <= 1; share += 0.01 {
			at := from.Add(to.Sub(from).Scale(share))
			require.False(l.t, math.Abs(at.X-1.5) < 0.3 && math.Abs(at.Y) < 0.3, what)
		}
	}
}

func TestNoExtremeValueInAPathOrGoalSendsOutAHarmfulRoute(t *testing.T) {
	l := startLive(t, "")
	for field := range numbersOf(new(msgs.Pose)) {
		for _, value := range extremes() {
			for spoilt := range 5 {
				path, goal := pathOf("map", 0, 0, 0.8, 1, 2.5, 1, 2.5, 0), &pathOf("map", 2.5, 0).Poses[0]
				if spoilt < len(path.Poses) {
					*numbersOf(&path.Poses[spoilt].Pose)[field] = value
				} else {
					*numbersOf(&goal.Pose)[field] = value
				}
				l.Base.Send("goal_pose", goal)
				l.Base.Send("plan_in", path)
				what := fmt.Sprintf("number %d of pose %d is %g", field, spoilt, value)
				l.requireHarmless(what)
				require.True(t, geom.Finite(value) || len(l.latest()) == 0, what)
			}
		}
	}
	assert.Equal(t, l.propose(0, 0, 0.8, 1, 2.5, 1, 2.5, 0).Poses, l.latest())
}

func TestNoExtremeValueInAMapLetsARouteThroughTheCrate(t *testing.T) {
	var edits []func(*msgs.OccupancyGrid)
	for _, value := range extremes() {
		edits = append(edits, func(m *msgs.OccupancyGrid) { m.Info.Resolution = float32(value) })
		for field := range numbersOf(new(msgs.Pose)) {
			if field < 2 && value == 5e-324 || field > 2 && math.Abs(value) == 1e19 {
				continue // a true map of somewhere else
			}
			edits = append(edits, func(m *msgs.OccupancyGrid) { *numbersOf(&m.Info.Origin)[field] = value })
		}
	}
	for _, value := range []uint32{0, math.MaxUint32} {
		edits = append(edits, func(m *msgs.OccupancyGrid) { m.Info.Width = value }, func(m *msgs.OccupancyGrid) { m.Info.Height = value })
	}
	for _, value := range []int8{math.MinInt8, math.MaxInt8} {
		edits = append(edits, func(m *msgs.OccupancyGrid) { m.Data = slices.Repeat([]int8{value}, len(m.Data)) })
	}
	l := startLive(t, "")
	for i, edit := range edits {
		l.remap(edit)
		l.propose(0, 0, 2.5, 0)
		l.requireHarmless(fmt.Sprint("edit ", i))
	}
	l.remap(nil)
	l.propose(0, 0, 2.5, 0)
	assert.NotEmpty(t, l.latest())
}

func TestALiveCheckIsBounded(t *testing.T) {
	l := startLive(t, "")
	hall, err := gridmap.New(1000, 1000, 0.05, geom.NewPose2(-5, -5, 0))
	require.NoError(t, err)
	l.Base.Send("map", hall.OccupancyGrid("map"))
	laps := func(count int, side float64) int {
		l.propose(slices.Repeat([]float64{0, 0, side, side}, count)...)
		return len(l.latest())
	}
	assert.Equal(t, 10_000, laps(5000, 0.05))
	assert.Equal(t, 50, laps(25, 40))
	assert.Less(t, laps(5000, 40), 1000, "it is replaced")
	assert.Contains(t, l.violations, route.TooLong)
	for _, count := range []int{5001, 50_000} {
		l.violations = nil
		laps(count, 0.05)
		l.requireHalt(route.Malformed)
	}
}

func TestAStopWithdrawsARouteThatIsNotBeingWatched(t *testing.T) {
	l := startLive(t, "")
	stop := func() {
		desk := l.Core.Desk()
		l.Do(func(now machine.Now) { desk.Handle(now, desk.ByChannel("assistant"), desk.Read("stop", nil), nil) })
	}
	l.Base.Send("plan_in", pathOf("map", 0, 0, 0.9, 0))
	stop()
	l.goal(0.9, 0)
	assert.Empty(t, l.latest(), "it was waiting for its goal")

	l.propose(0, 0, 0.28, 0)
	l.Step(time.Second)
	require.NotEmpty(t, l.latest())
	stop()
	assert.Empty(t, l.latest(), "it was near its end")
}
