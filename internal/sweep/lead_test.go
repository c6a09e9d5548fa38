package sweep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tail swings on for a moment after the lead, towards a point that the lead has brought close.
func TestAnUnevenPathIsSweptFromWhereTheBodyStands(t *testing.T) {
	o := &oracle{
		corners: bodies()[3], braking: 0.5, turnBraking: 11.95, lead: 0.27, hold: 0.057, axes: true,
		measured: twist{-0.039 - 0.0323i, 0.397}, command: twist{-0.106 - 0.006i, -1.466}, points: []complex128{-1.009 + 0.6463i},
	}
	for i := range o.corners {
		o.corners[i] *= 3
	}
	require.Less(t, o.unevenClearance(1, o.hold), margin)
	s, motion, fields := o.product(t)
	assert.Less(t, s.Clear(motion, 1, fields).Scale, 1.0)
}
