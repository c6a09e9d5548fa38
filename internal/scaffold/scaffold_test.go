package scaffold

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/urdf"
)

const casterRobot = `<robot name="x&#10;policy: none"><link name="root"/><link name="a: b"/><link name="mast"/>
<link name="caster"><collision><origin xyz="0.1 0 0"/><geometry><sphere radius="0.05"/></geometry></collision></link>
<joint name="offset" type="fixed"><parent link="root"/><child link="a: b"/><origin xyz="-0.5 0 0"/></joint>
<joint name="lift" type="prismatic"><parent link="root"/><child link="mast"/><limit upper="1"/></joint>
<joint name="swivel" type="continuous"><parent link="root"/><child link="caster"/><axis xyz="0 0 1"/></joint></robot>`

func TestCasterIsTurnedFullCircleInTheChosenFrame(t *testing.T) {
	robot, err := urdf.Parse([]byte(casterRobot))
	require.NoError(t, err)
	draft, err := Profile(robot, "a: b", urdf.Locator{})
	require.NoError(t, err)
	parsed, err := profile.Parse(config.File{Text: []byte(draft.Text)})
	require.NoError(t, err)
	for angle := 0.0; angle < 6.3; angle += 0.01 {
		distance := parsed.Base.Outline.Distance(geom.Unit(angle).Scale(0.15).Add(geom.Vec2{X: 0.5}))
		require.True(t, distance <= 0 && distance > -0.005, "%v at %v", distance, angle)
	}
	assert.Equal(t, "a: b", parsed.Frames.Base)
	assert.Equal(t, "drive", parsed.Policy, "the robot's name stays text")
	assert.Contains(t, draft.Text, `may reach further: ["lift"]`)

	_, err = Profile(robot, "absent", urdf.Locator{})
	assert.ErrorContains(t, err, `no link named "absent"`)
}
