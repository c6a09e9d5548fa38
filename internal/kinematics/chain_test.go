package kinematics

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/urdf"
)

func planar(t *testing.T) *urdf.Robot {
	robot, err := urdf.Parse([]byte(`<robot name="planar"><link name="a"/><link name="b"/>
<link name="c"><inertial><origin xyz="1 0 0"/><mass value="2"/></inertial></link><link name="d"/>
<joint name="first" type="continuous"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/><limit velocity="3"/></joint>
<joint name="echo" type="revolute"><parent link="b"/><child link="c"/><origin xyz="1 0 0"/><axis xyz="0 0 1"/>
  <limit lower="-4" upper="1" velocity="2"/><mimic joint="first" multiplier="-2"/></joint>
<joint name="slide" type="prismatic"><parent link="c"/><child link="d"/><origin xyz="1 0 0"/><limit upper="1"/></joint></robot>`))
	require.NoError(t, err)
	return robot
}

func TestAMimicFollowsAndLimitsItsLeader(t *testing.T) {
	chain, err := NewChain(planar(t), []string{"slide", "first"})
	require.NoError(t, err)
	posture := chain.Place([]float64{0.5, math.Pi / 2}, nil)
	tip := chain.LinkPose(posture, 3).At
	assert.InDelta(t, 0, tip.Sub(geom.Vec3{Y: -0.5}).Len(), 1e-12)
	assert.InDelta(t, 0, chain.Masses().Centre(posture).Len(), 1e-12)
	assert.InDelta(t, 0, chain.Twists(posture, []float64{0, 1}, nil)[3].At(tip).Sub(geom.Vec3{X: -2.5}).Len(), 1e-12)
	slopes := make([]Twist, 2)
	chain.Jacobian(posture, 3, slopes)
	assert.InDelta(t, 0, slopes[0].At(tip).Sub(geom.Vec3{Y: -1}).Len(), 1e-12)
	assert.InDelta(t, 0, slopes[1].At(tip).Sub(geom.Vec3{X: -2.5}).Len(), 1e-12)
	first := chain.Joints[1]
	assert.Equal(t, []float64{-0.5, 2, 1}, []float64{first.Lower, first.Upper, first.Velocity})
}

func TestAChainThatCannotBeKeptClearIsAnError(t *testing.T) {
	for name, want := range map[string]string{"echo": "no independent moving joint", "absent": "no independent", "slide": `"echo" carries "slide"`} {
		_, err := NewChain(planar(t), []string{name})
		assert.ErrorContains(t, err, want)
	}
	chain, err := NewChain(planar(t), []string{"first"})
	require.NoError(t, err)
	_, err = NewBody(chain, urdf.Locator{}, nil)
	assert.ErrorContains(t, err, "has a <collision> shape")
}
