package arm

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
)

// A cloud is filtered by the pose that the arm had when it was taken, from about this much history.
const posesKept, poseSpacing = 128, 10 * time.Millisecond

// sighting is what a cloud may show at one time without its being an obstacle.
type sighting struct {
	stamp   time.Duration
	body    *kinematics.Body
	posture kinematics.Posture
	objects []object // detected, and so judged by their class
}

// sightings passes the recent ones from the deciding thread to the one that reduces clouds.
type sightings struct {
	lock  sync.Mutex
	known []sighting // oldest first
}

func (s *sightings) remember(stamp time.Duration, body *kinematics.Body, positions []float64, objects []object) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if n := len(s.known); n == 0 || (stamp-s.known[n-1].stamp).Abs() >= poseSpacing {
		s.known = append(s.known[max(0, n-posesKept):], sighting{stamp, body, body.Place(positions, nil), objects})
	}
}

func (s *sightings) recall(stamp time.Duration) (sighting, bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if len(s.known) == 0 {
		return sighting{}, false
	}
	return slices.MinFunc(s.known, func(a, b sighting) int { return cmp.Compare((a.stamp - stamp).Abs(), (b.stamp - stamp).Abs()) }), true
}

// onArm reports whether a point is within a distance of the arm or its load.
func (s *sighting) onArm(p geom.Vec3, within float64) bool {
	for i := range s.body.Parts {
		if part := &s.body.Parts[i]; part.ToPoint(&s.posture[part.Frame], p, within) < within {
			return true
		}
	}
	return false
}

func (s *sighting) carries(o *object) bool {
	last := &s.body.Parts[len(s.body.Parts)-1]
	return last.Load && last.ToPoint(&s.posture[last.Frame], o.Pose.At, 0) < 0
}

func (s *sighting) onObject(p geom.Vec3, within float64) bool {
	for i := range s.objects {
		if s.objects[i].ToPoint(p) < within {
			return true
		}
	}
	return false
}
