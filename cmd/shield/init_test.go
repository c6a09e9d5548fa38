package main

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/shareddata"
	"motionshield/internal/testfile"
)

func TestInitWrapsTheBurgerAndHoldsItUntilFilledIn(t *testing.T) {
	status, stdout, hints := shieldSays("init", shareddata.Path(t, "ros/urdf/turtlebot3_burger.urdf"))
	require.Equal(t, exitSuccess, status, hints)
	assert.Contains(t, hints, "base.braking")
	draft, err := profile.Parse(config.File{Text: []byte(stdout)})
	require.NoError(t, err)
	assert.Equal(t, "base_footprint", draft.Frames.Base)
	assert.Len(t, draft.Unfilled(), 4)
	for _, corner := range []geom.Vec2{{X: -0.102, Y: 0.07}, {X: 0.038, Y: -0.07}, {X: 0.033, Y: 0.089}, {X: -0.033, Y: -0.089}} {
		distance := draft.Base.Outline.Distance(corner) // of the body's box, and of the wheels
		assert.True(t, distance <= 0 && distance > -0.002, "%v is %v from the footprint", corner, distance)
	}
	filled, err := profile.Parse(config.File{Text: regexp.MustCompile(`# FILL IN,.*`).ReplaceAll([]byte(stdout), []byte("0.5"))})
	require.NoError(t, err)
	assert.Empty(t, filled.Unfilled())
}

func TestInitSaysWhatIsWrong(t *testing.T) {
	shape := func(geometry string) string {
		return `<robot name="r"><link name="a"><collision><geometry>` + geometry + `</geometry></collision></link></robot>`
	}
	for text, want := range map[string]string{
		`<robot name="r"><link name="a"/></robot>`:         "no link has a <collision>",
		shape(`<mesh filename="package://absent/a.stl"/>`): "--package",
		shape(`<box size="300 200 100"/>`):                 "millimetres",
	} {
		status, stdout, stderr := shieldSays("init", testfile.Write(t, "robot.urdf", text))
		assert.Equal(t, exitBadInput, status)
		assert.Contains(t, stderr, want)
		assert.Empty(t, stdout)
	}
}
