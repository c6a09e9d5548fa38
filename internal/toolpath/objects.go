package toolpath

import (
	"cmp"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

// handlingRange, in metres, is how near the tool must come to an object to count as handling it.
const handlingRange = 0.05

// Class is how much care an object needs. A higher one needs more; zero is no object.
type Class uint8

// The values of the fact object_class.
const (
	Standard Class = iota + 1
	Unknown
	Fragile
	Hazardous
)

func (c Class) String() string {
	return [...]string{"", "standard", "unknown", "fragile", "hazardous"}[c]
}

// Object is something that the robot sees or holds.
type Object struct {
	Class Class
	Box   *solid.Box // nil for what is in the hand
}

// handled is the class that needs most care among what the tool holds or comes near. With none of those it is Unknown,
// since whatever the tool then meets has not been seen.
func (s *Scene) handled(path []geom.Vec3) (class Class) {
	for _, o := range s.Objects {
		if o.Class > class && (o.Box == nil || s.nears(*o.Box, path)) {
			class = o.Class
		}
	}
	return cmp.Or(class, Unknown)
}

func (s *Scene) nears(box solid.Box, path []geom.Vec3) bool {
	box.Radius += handlingRange
	_, touches := s.enters(&box, path)
	return touches
}
