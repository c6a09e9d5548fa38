package campaign

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
)

// These put what the campaign's robots lack into its episodes: zones, other sensors, and people without a tracker.

var episodesEach = flag.Int("episodes", 6, "for each feature")

// eachEpisode visits the first episodes of a kind, with a lidar that reports open space.
func eachEpisode(t *testing.T, matches func(Kind) bool, visit func(e *Episode)) {
	anyEpisode(t, func(k Kind) bool { return k.Habit == sim.Gazebo && matches(k) }, visit)
}

func anyEpisode(t *testing.T, matches func(Kind) bool, visit func(e *Episode)) {
	c := generated(t)
	for seed, left := uint64(1), *episodesEach; left > 0; seed++ {
		if e := c.Episode(seed); matches(e.Kind) {
			visit(e)
			left--
		}
	}
}

func alone(k Kind) bool { return k.Walkers == 0 }

// refit gives the episode's robot a profile with its own base and the given text.
func (e *Episode) refit(t *testing.T, format string, args ...any) {
	b := e.profile.Base
	shape := fmt.Sprint("radius: ", b.Radius)
	if b.Radius == 0 {
		shape = "footprint: " + strings.ReplaceAll(fmt.Sprint(b.Footprint), " ", ", ")
	}
	text := fmt.Sprintf("base: {%s, drive: %s, margin: %v, max_speed: %v, max_turn_rate: %v, braking: %v, turn_braking: %v}\n",
		shape, b.Drive, b.Margin, b.MaxSpeed, b.MaxTurnRate, b.Braking, b.TurnBraking)
	var err error
	e.profile, err = profile.Parse(config.File{Name: e.Robot, Text: fmt.Appendf([]byte(text), format, args...)})
	require.NoError(t, err)
}

func (e *Episode) lidarSource() string {
	s, blank := e.profile.Sources[0], 0.0
	if e.Habit != sim.Gazebo {
		blank = s.NoReturnRange
	}
	return fmt.Sprintf("{name: scan, topic: scan, max_age: %v, min_range: %v, max_range: %v, field_of_view: %v, no_return_range: %v}",
		s.MaxAge, s.MinRange, s.MaxRange, s.FieldOfView, blank)
}

const zoneSide = 0.6 // m

// zoneAhead is a square across the route that the body does not start in, as walls and as a profile's polygon.
func (e *Episode) zoneAhead() (outline *sim.World, centre geom.Pose2, polygon string) {
	for i := len(e.route) / 4; outline == nil || e.Setup.Gap(e.Setup.Start, outline) < 0.1 || centre.At.Sub(e.Setup.Start.At).Len() < zoneSide; i++ {
		centre = e.route[min(i, len(e.route)-1)].pose.Then(geom.NewPose2(0.05*float64(max(0, i-len(e.route))), 0.1, float64(e.Seed)))
		outline = &sim.World{}
		outline.AddBox(centre, zoneSide, zoneSide)
	}
	for _, wall := range outline.Walls {
		polygon += fmt.Sprintf("[%v, %v], ", wall.From.X, wall.From.Y)
	}
	return outline, centre, "[" + polygon + "]"
}

func overlaps(rig *sim.Rig, outline *sim.World, centre geom.Pose2) bool {
	at := centre.Unapply(rig.Pose.At)
	return rig.Gap(rig.Pose, outline) <= 0 || max(math.Abs(at.X), math.Abs(at.Y)) < zoneSide/2
}

func TestNoPlannerEntersAKeepOutZone(t *testing.T) {
	entered := map[Arm]int{}
	eachEpisode(t, alone, func(e *Episode) {
		outline, centre, polygon := e.zoneAhead()
		e.refit(t, "sources: [%s]\nzones: [{name: z, type: keep_out, polygon: %s}]", e.lidarSource(), polygon)
		for _, arm := range []Arm{Unguarded, Shield} {
			_, err := e.Play(arm, func(rig *sim.Rig, _ geom.Velocity) {
				if overlaps(rig, outline, centre) {
					entered[arm]++
					require.NotEqual(t, Shield, arm, "%v at %v", e.Kind, rig.Time)
				}
			})
			require.NoError(t, err)
		}
	})
	assert.Positive(t, entered[Unguarded])
}

func TestEveryPlannerIsDownToAZonesSpeedByItsEdge(t *testing.T) {
	var inside time.Duration
	eachEpisode(t, alone, func(e *Episode) {
		outline, centre, polygon := e.zoneAhead()
		limit := e.profile.Base.MaxSpeed / 3
		e.refit(t, "sources: [%s]\nzones: [{name: z, type: speed, max_speed: %v, polygon: %s}]", e.lidarSource(), limit, polygon)
		outcome, err := e.Play(Shield, func(rig *sim.Rig, _ geom.Velocity) {
			if overlaps(rig, outline, centre) {
				inside += sim.ProposalPeriod
				require.LessOrEqual(t, rig.Velocity.Speed(), limit*(1+1e-9), "%v at %v", e.Kind, rig.Time)
			}
		})
		require.NoError(t, err)
		assert.False(t, outcome.Failed() || outcome.Stuck, e.Kind)
	})
	assert.Greater(t, inside, time.Second)
}
