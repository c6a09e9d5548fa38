package arm

import (
	"cmp"
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

const (
	maxObjects = 256
	// speedBaseline is how long an object is watched for one measure of its speed, so that jitter does not count.
	speedBaseline = 200 * time.Millisecond
	// trustedConfidence is what a detection needs before its class can make it less of a risk than an unknown.
	trustedConfidence = 0.6
)

// object is one detection, in the root link's frame.
type object struct {
	solid.Box
	profile.ObjectClass
	id, class     string
	known         bool
	confidence    float64
	positionError float64
	speed         float64 // NaN until it has been watched long enough
	from          geom.Vec3
	since         time.Duration
}

func (o *object) risky() bool {
	return o.Hot || o.Sharp || !o.Graspable && !o.Fixture || o.confidence < trustedConfidence
}

func (o *object) spills() bool { return o.Fall == "hazardous" }

type objects struct {
	perception.Feed
	list    []object
	byX     []*object // scratch memory
	message msgs.Detection3DArray
}

func (s *objects) read(world *perception.WorldState, root string, classes map[string]profile.ObjectClass, cdr []byte) {
	m := &s.message
	if err := msgs.Unmarshal(cdr, m); err != nil {
		s.Break(perception.InvalidRule, "cannot be read: %v", err)
		return
	}
	stamp := m.Header.Stamp.Duration()
	if len(m.Detections) > maxObjects {
		s.Break(perception.InvalidRule, "lists %d objects; the limit is %d", len(m.Detections), maxObjects)
		return
	} else if !world.Timely(&s.Feed, stamp) {
		return
	}
	s.byX = s.byX[:0]
	for i := range s.list {
		s.byX = append(s.byX, &s.list[i])
	}
	slices.SortFunc(s.byX, func(a, b *object) int { return cmp.Compare(a.Pose.At.X, b.Pose.At.X) })
	list := make([]object, len(m.Detections))
	for i := range m.Detections {
		detection := &m.Detections[i]
		frame, err := world.Locate(root, cmp.Or(detection.Header.FrameID, m.Header.FrameID))
		if err != nil {
			s.Break(perception.NoTransformRule, "cannot be placed: %v", err)
			return
		}
		if !list[i].read(detection, frame.Pose, classes) {
			s.Break(perception.InvalidRule, "holds a pose or size that is not finite")
			return
		}
		list[i].follow(s.byX, stamp)
	}
	s.list = list
	s.Accept(stamp)
}

func (o *object) read(d *msgs.Detection3D, frame geom.Pose3, classes map[string]profile.ObjectClass) bool {
	o.id, o.class = d.ID, "unknown object"
	centre := d.Bbox.Center
	if len(d.Results) > 0 {
		best := slices.MaxFunc(d.Results, func(a, b msgs.ObjectHypothesisWithPose) int {
			return cmp.Compare(a.Hypothesis.Score, b.Hypothesis.Score)
		})
		if o.class = best.Hypothesis.ClassID; centre.Position == (msgs.Point{}) { // some detectors fill in only the hypothesis
			centre = best.Pose.Pose
		}
		if o.ObjectClass, o.known = classes[o.class]; best.Hypothesis.Score >= 0 && best.Hypothesis.Score <= 1 {
			o.confidence = best.Hypothesis.Score
		}
		covariance := &best.Pose.Covariance
		o.positionError = math.Sqrt(max(covariance[0], covariance[7], covariance[14]))
	}
	pose, ok := perception.PoseOf(centre)
	o.Pose, o.Half = frame.Then(pose), geom.Vec3(d.Bbox.Size).Scale(0.5)
	return ok && o.Half.Len() < largestValue && min(o.Half.X, o.Half.Y, o.Half.Z) >= 0
}

// follow measures the speed from the nearest of the earlier detections with the same ID and class, which are in order of x.
func (o *object) follow(earlier []*object, stamp time.Duration) {
	o.speed, o.from, o.since = math.NaN(), o.Pose.At, stamp
	nearest := math.Inf(1)
	next, _ := slices.BinarySearchFunc(earlier, o.Pose.At.X, func(e *object, x float64) int { return cmp.Compare(e.Pose.At.X, x) })
	for step, i := range [2]int{next - 1, next} {
		for ; i >= 0 && i < len(earlier); i += 2*step - 1 {
			e := earlier[i]
			if to := e.Pose.At.Sub(o.Pose.At); to.X*to.X >= nearest {
				break
			} else if to.Dot(to) < nearest && e.id == o.id && e.class == o.class && e.since <= stamp {
				nearest, o.speed, o.from, o.since = to.Dot(to), e.speed, e.from, e.since
			}
		}
	}
	if watched := stamp - o.since; watched >= speedBaseline {
		o.speed, o.from, o.since = o.Pose.At.Sub(o.from).Len()/watched.Seconds(), o.Pose.At, stamp
	}
}

// nearest is the object, of those that pass a test, whose box is nearest to a point and within a distance. It may be nil.
func (s *objects) nearest(point geom.Vec3, within float64, counts func(*object) bool) (*object, float64) {
	var found *object
	for i := range s.list {
		if distance := s.list[i].ToPoint(point); distance <= within && counts(&s.list[i]) {
			found, within = &s.list[i], distance
		}
	}
	return found, within
}
