// Package scaffold writes a first profile for a mobile base from its URDF.
package scaffold

import (
	"errors"
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/urdf"
)

const (
	sides        = 16
	turnsSampled = 72
	// roundingRoom lets each coordinate be rounded to a millimetre without cutting into the body.
	roundingRoom = 0.00051
)

// Footprint is a convex polygon around every collision shape, seen from above in one link's frame.
// Wheels and casters are turned full circle; any other joint stands at zero.
func Footprint(robot *urdf.Robot, base int, meshes urdf.Locator) ([]geom.Vec2, error) {
	var normals [sides]geom.Vec2
	var extents [sides]float64
	for i := range normals {
		normals[i], extents[i] = geom.Unit(2*math.Pi*float64(i)/sides), math.Inf(-1)
	}
	toBase := poses(robot, base)[0].Inverse()
	for link := range robot.Links {
		surface, err := robot.Links[link].Surface(meshes)
		if err != nil {
			return nil, err
		}
		for _, pose := range poses(robot, link) {
			pose = toBase.Then(pose)
			for _, facet := range surface {
				for _, corner := range facet.Moved(pose).Corners {
					for i, normal := range normals {
						extents[i] = max(extents[i], corner.XY().Dot(normal)+facet.Radius)
					}
				}
			}
		}
	}
	if math.IsInf(extents[0], -1) {
		return nil, errors.New("no link has a <collision> shape, so there is no footprint to take")
	}
	for i, normal := range normals {
		extents[i] += roundingRoom * (math.Abs(normal.X) + math.Abs(normal.Y))
	}
	var corners []geom.Vec2
	for i, a := range normals {
		next := (i + 1) % sides
		corner := a.Left().Scale(extents[next]).Sub(normals[next].Left().Scale(extents[i])).Scale(1 / a.Cross(normals[next]))
		corner = geom.Vec2{X: math.Round(corner.X*1000) / 1000, Y: math.Round(corner.Y*1000) / 1000}
		if !slices.Contains(corners, corner) {
			corners = append(corners, corner)
		}
	}
	return corners, nil
}

// poses samples where a link can be in the root's frame, starting with every joint at zero.
func poses(robot *urdf.Robot, link int) []geom.Pose3 {
	var sampled []geom.Pose3
	for turn := range turnsSampled {
		pose, angle, spins := geom.Origin3(), 2*math.Pi*float64(turn)/turnsSampled, false
		for i := link; i > 0; i = robot.Links[i].Parent {
			joint, position := &robot.Links[i].Joint, 0.0
			if joint.Kind == urdf.Continuous {
				// Each spins at its own pace, so that a caster's wheel and swivel meet at many angles.
				position, angle, spins = angle, math.Mod(7*angle, 2*math.Pi), true
			}
			pose = joint.At(position).Then(pose)
		}
		if sampled = append(sampled, pose); !spins {
			break
		}
	}
	return sampled
}
