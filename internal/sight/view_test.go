package sight

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/geom"
)

func TestOnlyNarrowHolesAreBridged(t *testing.T) {
	ray := func(column int, depth float64) geom.Vec3 {
		return geom.Vec3{X: (float64(column) + 0.5) * 2 / binsAcross, Y: 0.001, Z: 1}.Scale(depth)
	}
	for _, c := range []struct {
		name      string
		empty     int
		besideArm bool
		want      [3]sighting // before the nearer return, between the two, and beyond both
	}{
		{"between rays", 1, false, [3]sighting{seen, behindOther, behindOther}},
		{"a dark patch", 2, false, [3]sighting{blank, blank, blank}},
		{"the arm's outline", 3, true, [3]sighting{seen, behindArm, behindOther}},
		{"a dark patch beside the arm", 4, true, [3]sighting{blank, blank, blank}},
	} {
		view := new(View)
		view.Begin(geom.Origin3())
		view.Add(ray(0, 1), c.besideArm)
		view.Add(ray(c.empty+1, 2), false)
		view.bridge()
		assert.Equal(t, c.want, [3]sighting{view.along(ray(1, 0.5)), view.along(ray(1, 1.5)), view.along(ray(1, 2.5))}, c.name)
		assert.Equal(t, blank, view.along(ray(-1, 0.5)), "the view does not spread")

		view.Begin(geom.Origin3())
		assert.Equal(t, blank, view.along(ray(0, 0.5)), "nothing is left of the last cloud")
	}
}
