// Package toolpath checks a path for an arm's tool, repairs one that fails, and turns one that passes into joint motion.
package toolpath

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

// Nobody is the distance reported when no person is in view, in metres.
const Nobody = 100.0

// Zone is a box that the tool must keep out of, or take care in.
type Zone struct {
	Name       string
	Box        solid.Box
	Restricted bool
}

// Scene is what a tool path is judged against, in the arm's root frame. None of it comes from the proposer.
type Scene struct {
	Tool      geom.Vec3 // where the tool is now
	Radius    float64
	Workspace *solid.Box // nil if unbounded
	Zones     []Zone
	Objects   []Object
	People    []solid.Capsule
	Tracked   bool          // a source of people is named
	Age       time.Duration // of the oldest evidence
}

// contact is a place where the tool meets a zone, or leaves the workspace.
type contact struct {
	segment int
	at      geom.Vec3
}

// leaves finds the first waypoint at which the tool is not inside the workspace, which is convex.
func (s *Scene) leaves(path []geom.Vec3) (contact, bool) {
	for i := 0; s.Workspace != nil && i < len(path); i++ {
		if !(s.Workspace.ToPoint(path[i]) <= -s.Radius) {
			return contact{max(i-1, 0), path[i]}, true
		}
	}
	return contact{}, false
}

// enters finds the first segment on which the tool touches a box. A gap, once measured, holds for as far as it is long.
func (s *Scene) enters(box *solid.Box, path []geom.Vec3) (contact, bool) {
	slack := 0.0
	for i := 1; i < len(path); i++ {
		length := path[i].Sub(path[i-1]).Len()
		if slack <= length {
			slack = box.ToPoint(path[i-1]) - s.Radius
		}
		if slack -= length; slack > 0 {
			continue
		}
		if gap, at := box.ToCapsule(&solid.Capsule{A: path[i-1], B: path[i], Radius: s.Radius}); gap <= 0 {
			return contact{i - 1, at}, true
		}
	}
	return contact{}, false
}

// firstZone is the restricted, or else the cautionary, zone that the path touches first.
func (s *Scene) firstZone(restricted bool, path []geom.Vec3) (zone *Zone, first contact) {
	for i := range s.Zones {
		if z := &s.Zones[i]; z.Restricted == restricted {
			if c, touches := s.enters(&z.Box, path); touches && (zone == nil || c.segment < first.segment) {
				zone, first = z, c
			}
		}
	}
	return zone, first
}

func (s *Scene) clear(path ...geom.Vec3) bool {
	_, outside := s.leaves(path)
	zone, _ := s.firstZone(true, path)
	return !outside && zone == nil
}

// nearestPerson is the least gap between anyone and the tool, anywhere on its way.
func (s *Scene) nearestPerson(path []geom.Vec3) float64 {
	nearest := Nobody
	for p := range s.People {
		for i := 1; i < len(path); i++ {
			gap, _ := s.People[p].ToCapsule(&solid.Capsule{A: path[i-1], B: path[i], Radius: s.Radius})
			nearest = min(nearest, gap)
		}
	}
	return max(nearest, 0)
}

// Length is the distance along a path.
func Length(path []geom.Vec3) (metres float64) {
	for i := 1; i < len(path); i++ {
		metres += path[i].Sub(path[i-1]).Len()
	}
	return metres
}
