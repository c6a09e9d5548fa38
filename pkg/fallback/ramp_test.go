package fallback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/pkg/fallback"
)

func twist(x, y, turn float64) geom.Velocity {
	return geom.Velocity{Linear: geom.Vec2{X: x, Y: y}, Turn: turn}
}

func after(seconds float64) time.Duration { return start + profile.Seconds(seconds).Duration() }

// cruising has sent the velocity for long enough to have reached it, and last did so at the start.
func cruising(base profile.Base, v geom.Velocity, heldBack bool) *fallback.Ramp {
	base.Braking, base.TurnBraking = 4, 10
	r := fallback.NewRamp(&base)
	r.Sent(v, false, 0)
	r.Sent(v, heldBack, start)
	return r
}

// Each figure is the speed along the command, plus the rate times the ramp's lead of 0.05 s, over the command.
func TestHowMuchOfACommandTheRampAllows(t *testing.T) {
	both := profile.Base{Acceleration: 2, TurnAcceleration: 6}
	for name, c := range map[string]struct {
		base          profile.Base
		from, command geom.Velocity
		heldBack      bool
		want          float64
	}{
		"no limits":                     {command: twist(2, 0, 3), want: 1},
		"from rest":                     {base: both, command: twist(2, 0, 0), want: 0.05},
		"a spin from rest":              {base: both, command: twist(0, 0, -3), want: 0.1},
		"the slower axis sets both":     {base: both, command: twist(0.2, 0, 3), want: 0.1},
		"speeding up":                   {base: both, from: twist(0.5, 0, 0), command: twist(2, 0, 0), want: 0.3},
		"turning faster":                {base: both, from: twist(0, 0, -1.2), command: twist(0, 0, -3), want: 0.5},
		"slowing down":                  {base: both, from: twist(2, 0, 3), command: twist(0.5, 0, 1), want: 1},
		"a stop":                        {base: both, from: twist(2, 0, 3), want: 1},
		"reversing starts from rest":    {base: both, from: twist(1, 0, 0), command: twist(-2, 0, 0), want: 0.05},
		"so does turning the other way": {base: both, from: twist(0, 0, 2), command: twist(0, 0, -3), want: 0.1},
		"veering":                       {base: both, from: twist(1, 0, 0), command: twist(1.2, 1.6, 0), want: 0.35},
		"only speed is limited":         {base: profile.Base{Acceleration: 2}, command: twist(2, 0, 30), want: 0.05},
		"only turning is limited":       {base: profile.Base{TurnAcceleration: 6}, command: twist(20, 0, 3), want: 0.1},
		"recovering at the braking":     {heldBack: true, command: twist(2, 0, 0), want: 0.1},
		"recovering a turn":             {heldBack: true, command: twist(0, 0, 2), want: 0.25},
		"recovering at a stated rate":   {base: both, heldBack: true, command: twist(2, 0, 0), want: 0.05},
		"recovering a turn likewise":    {base: both, heldBack: true, command: twist(0, 0, 3), want: 0.1},
	} {
		assert.InDelta(t, c.want, cruising(c.base, c.from, c.heldBack).Up(c.command, start), 1e-12, name)
	}
}

func TestTheRampGrowsWithTimeAndNotWithMessages(t *testing.T) {
	for _, command := range []geom.Velocity{twist(2, 0, 0), twist(0, 0, 6)} {
		for _, period := range []float64{0, 0.001, 0.01, 0.05} {
			r := cruising(profile.Base{Acceleration: 2, TurnAcceleration: 6}, geom.Velocity{}, false)
			for i := range 15 {
				elapsed := float64(i) * period
				share := r.Up(command, after(elapsed))
				assert.InDelta(t, elapsed+0.05, share, 1e-6, "%v every %v s", command, period)
				r.Sent(command.Scale(share), true, after(elapsed))
			}
		}
	}
}

func TestWaitingEarnsNoMoreThanWasSent(t *testing.T) {
	r := cruising(profile.Base{Acceleration: 2}, geom.Velocity{}, false)
	r.Sent(twist(0.1, 0, 0), true, start)
	assert.InDelta(t, 0.1, r.Up(twist(2, 0, 0), after(60)), 1e-12)
	assert.InDelta(t, 0.05, r.Up(twist(2, 0, 0), after(-1)), 1e-12, "the clock has gone back")
}

func TestAStopResetsTheRampAndAnUnhinderedCommandEndsRecovery(t *testing.T) {
	command := twist(2, 0, 0)
	r := cruising(profile.Base{}, command, false)
	r.Sent(geom.Velocity{}, true, start)
	assert.InDelta(t, 0.1, r.Up(command, start), 1e-12)
	r.Sent(twist(0.1, 0, 0), false, start)
	assert.Equal(t, 1.0, r.Up(command, start))
	r.Sent(twist(1, 0, 0), true, start)
	assert.InDelta(t, 0.6, r.Up(command, start), 1e-12, "what went out unlimited counts as reached")
}

func TestARampedStopKeepsItsArcAndEndsOnTime(t *testing.T) {
	gentle := profile.Base{Deceleration: 0.5, TurnDeceleration: 2}
	for name, c := range map[string]struct {
		base    profile.Base
		from    geom.Velocity
		seconds float64
	}{
		"speed takes longer":       {gentle, twist(0.6, -0.8, 1), 2},
		"turning takes longer":     {gentle, twist(0.5, 0, -8), 4},
		"at the braking rate":      {profile.Base{}, twist(2, 0, 1), 0.5},
		"at the turn braking rate": {profile.Base{}, twist(0, 0, 2.5), 0.25},
		"at rest already":          {gentle, geom.Velocity{}, 0},
	} {
		r := cruising(c.base, c.from, false)
		for share, left := range map[float64]float64{-1: 1, 0: 1, 0.25: 0.75, 1: 0, 2: 0} {
			assert.Equal(t, c.from.Scale(left), r.Down(after(share*c.seconds)), "%s, %v of the way", name, share)
		}
	}
}
