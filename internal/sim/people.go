package sim

import (
	"time"

	"motionshield/internal/geom"
)

// PersonRadius is the size of a person, for contact and for the lidar.
const PersonRadius = 0.22

// Person stands at From until Start, walks straight to To and leaves the world there.
// One whose way the robot blocks waits a moment, then walks back and leaves at From.
type Person struct {
	From, To geom.Vec2
	Start    time.Duration
	Speed    float64 // m/s
	Berth    float64 // how near they come to the robot; with zero they walk into it
}

type walker struct {
	Person
	at                     geom.Vec2
	gone, touching, pushed bool
	inView                 bool
	inViewSince            time.Duration
	velocityWhenWarned     geom.Velocity
}

// walk moves everyone by a step and records who touches the robot, which has just moved from before.
func (s *Sim) walk(before geom.Pose2) {
	s.Bodies = s.Bodies[:0]
	for i := range s.walkers {
		w := &s.walkers[i]
		if w.gone {
			continue
		}
		s.stride(w)
		if w.gone {
			w.inView = false
			continue
		}
		s.Bodies = append(s.Bodies, Post{w.at, PersonRadius})
		if s.isDue(s.Tracker.Stream) {
			s.look(w)
		}
		if w.inView && w.timeInView(s.Time) <= s.Tracker.Delay+s.Latency {
			w.velocityWhenWarned = s.Velocity
		}
		s.judge(w, before)
	}
}

// judge records the start of a touch, and also a robot that starts to push during one.
func (s *Sim) judge(w *walker, before geom.Pose2) {
	gap := s.gapToPerson(s.Pose, w.at)
	if gap > 0 {
		w.touching, w.pushed = false, false
		return
	}
	closing := (s.gapToPerson(before, w.at) - gap) / stepSeconds
	if !w.touching || closing > 0 && !w.pushed {
		s.Contacts = append(s.Contacts, Contact{
			Time: s.Time, Pose: s.Pose, Velocity: s.Velocity, Person: true,
			Closing: closing, InView: w.timeInView(s.Time), VelocityWhenWarned: w.velocityWhenWarned,
		})
	}
	w.touching, w.pushed = true, closing > 0
}

func (w *walker) timeInView(now time.Duration) time.Duration {
	if !w.inView {
		return 0
	}
	return now - w.inViewSince
}

// gapToPerson is exact within a metre, and a lower bound beyond.
func (s *Sim) gapToPerson(pose geom.Pose2, at geom.Vec2) float64 {
	if bound := at.Sub(pose.At).Len() - s.reach - PersonRadius; bound > 1 {
		return bound
	}
	return s.GapTo(pose, Post{at, PersonRadius})
}

func (s *Sim) stride(w *walker) {
	if s.Time < w.Start {
		return
	}
	way, length := w.To.Sub(w.at), w.Speed*stepSeconds
	if way.Len() <= length {
		w.gone = true
		return
	}
	next := w.at.Add(way.Scale(length / way.Len()))
	if gap := s.gapToPerson(s.Pose, w.at); gap > w.Berth || s.gapToPerson(s.Pose, next) >= gap {
		w.at = next
		return
	}
	const hesitation = 700 * time.Millisecond
	w.From, w.To, w.Start = w.To, w.From, s.Time+hesitation
}

func (s *Sim) look(w *walker) {
	eye := s.Pose.Apply(s.Lidar.Mount)
	inView := w.at.Sub(eye).Len() <= s.Tracker.Range && !s.sight.around(s.World, eye, s.Tracker.Range).Hides(eye, w.at)
	if inView && !w.inView {
		w.inViewSince = s.Time
	}
	w.inView = inView
}
