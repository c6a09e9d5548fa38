package perception

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

const mostPeople = 1024

// Class says how wide a berth a person gets.
type Class uint8

// Classes. Whoever is not confidently an adult or a child is unknown.
const (
	UnknownPerson Class = iota
	Adult
	Child
)

// Person is someone to keep away from.
type Person struct {
	At         geom.Vec3 // the middle of the body, in the world frame
	Height     float64   // zero if unknown
	Class      Class
	Confidence float64
	Stamp      time.Duration
	seenBy     *Source // of a moving return
}

// ReadPoses takes a tracker's list of people. It gives no class, so each is an unknown.
func (w *WorldState) ReadPoses(m *msgs.PoseArray) {
	w.track(m.Header, len(m.Poses), func(i int) (Person, bool) {
		return Person{At: geom.Vec3(m.Poses[i].Position), Confidence: 1}, true
	})
}

// ReadDetections takes a detector's list. Only what it confidently calls an ignored class is not a person.
func (w *WorldState) ReadDetections(m *msgs.Detection3DArray) {
	header, settings := m.Header, w.profile.People
	if header.FrameID == "" && len(m.Detections) > 0 {
		header.FrameID = m.Detections[0].Header.FrameID
	}
	for i := range m.Detections {
		if frame := m.Detections[i].Header.FrameID; frame != "" && frameName(frame) != frameName(header.FrameID) {
			w.Tracker.Break(InvalidRule, "mixes the frames %q and %q", header.FrameID, frame)
			return
		}
	}
	w.track(header, len(m.Detections), func(i int) (Person, bool) {
		d := &m.Detections[i]
		person := Person{At: geom.Vec3(d.Bbox.Center.Position), Height: d.Bbox.Size.Z}
		if len(d.Results) == 0 {
			return person, true
		}
		best := slices.MaxFunc(d.Results, func(a, b msgs.ObjectHypothesisWithPose) int {
			return cmp.Compare(a.Hypothesis.Score, b.Hypothesis.Score)
		})
		if person.At == (geom.Vec3{}) { // some detectors fill in only the hypothesis
			person.At = geom.Vec3(best.Pose.Pose.Position)
		}
		if score := best.Hypothesis.Score; score >= 0 && score <= 1 {
			person.Confidence = score
		}
		among := func(names []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, best.Hypothesis.ClassID) })
		}
		sure := person.Confidence >= settings.MinConfidence
		switch {
		case among(settings.Children):
			person.Class = Child
		case sure && among(settings.Adults):
			person.Class = Adult
		case sure && among(settings.Ignore):
			return person, false
		}
		return person, true
	})
}

func (w *WorldState) track(header msgs.Header, count int, read func(i int) (Person, bool)) {
	if count == 0 { // an empty room needs no frame
		header.FrameID = w.profile.Frames.Base
	}
	frame, ok := w.position(&w.Tracker, &header)
	if !ok {
		return
	}
	if count > mostPeople {
		w.Tracker.Break(InvalidRule, "lists %d people; the limit is %d", count, mostPeople)
		return
	}
	w.People = w.People[:0]
	for i := range count {
		person, counts := read(i)
		if plausible := person.At.Len() < furthest && person.Height >= 0 && person.Height < furthest; !plausible {
			w.Tracker.Break(InvalidRule, "holds a position or size that is not finite")
			return
		}
		if counts {
			person.At, person.Stamp = frame.Apply(person.At), header.Stamp.Duration()
			w.People = append(w.People, person)
		}
	}
	w.Tracker.Accept(header.Stamp.Duration())
}
