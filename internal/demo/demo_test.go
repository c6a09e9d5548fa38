package demo

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/profile"
	"motionshield/internal/sim"
)

func TestAShieldThatPassesEverythingFailsTheDemo(t *testing.T) {
	p, err := profile.Load(Profile)
	require.NoError(t, err)
	result, err := Play(func(shielded bool) (*Show, error) {
		world := sim.New(Stage(p))
		show := NewShow(world, shielded, io.Discard)
		for ; !show.Stepped(); world.Step() {
			world.Command(Plan(show.Clock()))
			show.Sent(Plan(show.Clock()))
		}
		return show, nil
	}, "", io.Discard)
	require.NoError(t, err)
	assert.Contains(t, result.Faults, "the shielded robot made contact")
	assert.Len(t, result.Faults, 2)
}
